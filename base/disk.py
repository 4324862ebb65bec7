import errno

from django.db import OperationalError
from psycopg.errors import DiskFull


def is_disk_full(error: BaseException | None) -> bool:
    if isinstance(error, OSError):
        return error.errno in (errno.ENOSPC, errno.EDQUOT)
    return isinstance(error, OperationalError) and isinstance(error.__cause__, DiskFull)
