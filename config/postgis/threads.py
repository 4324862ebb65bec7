"""The web server ends idle threads. Django would leave their connections open, at 10 to 20 MB each."""

import threading
import weakref

from django.db.backends.base.base import BaseDatabaseWrapper


class _Lifetime:
    """Only its thread refers to this, so it goes when the thread does."""


_thread = threading.local()


def close_with_its_thread(connection: BaseDatabaseWrapper, **_: object) -> None:
    if not hasattr(_thread, "lifetime"):
        _thread.lifetime = _Lifetime()
    weakref.finalize(_thread.lifetime, connection.connection.close)
