"""The web server ends its idle threads. This gives back what they held."""

import ctypes
import threading
import weakref

from django.db.backends.base.base import BaseDatabaseWrapper


class _Lifetime:
    """Only its thread refers to this, so it goes when the thread does."""


_thread = threading.local()


def close_with_its_thread(connection: BaseDatabaseWrapper, **_: object) -> None:
    """Django would leave the connection open, at 10 to 20 MB in PostgreSQL."""
    if not hasattr(_thread, "lifetime"):
        _thread.lifetime = _Lifetime()
        if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):  # glibc keeps what a large reply has freed.
            weakref.finalize(_thread.lifetime, trim, 0)
    weakref.finalize(_thread.lifetime, connection.connection.close)
