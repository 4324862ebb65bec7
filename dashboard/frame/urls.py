from django.contrib.auth.decorators import login_not_required
from django.urls import path
from django.views.decorators.cache import cache_control
from django.views.i18n import JavaScriptCatalog

from dashboard.frame.progress import progress

catalog = cache_control(private=True, max_age=3600)(JavaScriptCatalog.as_view())

urlpatterns = [
    path("translations.js", login_not_required(catalog), name="javascript-catalog"),
    path("api/v1/progress/", progress, name="api-progress"),
]
