import os

from django.core.wsgi import get_wsgi_application
from django.db.backends.signals import connection_created
from django.urls import get_resolver

from config.web.threads import close_with_its_thread, limit_waits_for_locks

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")

application = get_wsgi_application()
connection_created.connect(close_with_its_thread)
connection_created.connect(limit_waits_for_locks)

# Load the views now, so that a broken one stops the start and the first visitor does not wait.
get_resolver().check()
