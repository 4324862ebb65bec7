"""An upload on its way in: refused before it is read where possible, and otherwise spooled to disk."""

import shutil
import tempfile
from typing import Any

from django.conf import settings
from django.core.files.uploadedfile import UploadedFile
from django.core.files.uploadhandler import FileUploadHandler
from django.http import HttpRequest
from django.utils.translation import gettext, gettext_lazy
from rest_framework.exceptions import APIException

FORM_OVERHEAD_BYTES = 2**16
KEPT_FREE_BYTES = 2**28  # For the database, which usually shares the disk.


class TooLarge(APIException):
    status_code = 413


class LengthRequired(APIException):
    status_code = 411
    default_detail = gettext_lazy("An upload needs a Content-Length header.")


class NoRoom(APIException):
    status_code = 503
    default_detail = gettext_lazy("The server's disk has no room for this file. Ask its admin to free some space.")


class SpoolingHandler(FileUploadHandler):
    """Spool beside the data, as /tmp may be memory, and without a name, so that even a kill leaves nothing."""

    chunk_size = 2**20

    def new_file(self, *args: Any, **kwargs: Any) -> None:
        super().new_file(*args, **kwargs)
        self.file = tempfile.TemporaryFile(dir=settings.DATA_DIR)  # noqa: SIM115 - The request closes it.

    def receive_data_chunk(self, raw_data: bytes, start: int) -> None:
        self.file.write(raw_data)

    def file_complete(self, file_size: int) -> UploadedFile:
        self.file.seek(0)
        return UploadedFile(self.file, self.file_name, self.content_type, file_size)


def too_large_message() -> str:
    message = gettext("The file is larger than the limit of %(size)d GB. Zip it, or split it.")
    return message % {"size": settings.MAX_UPLOAD_BYTES // 10**9}


def prepare_for_upload(request: HttpRequest) -> None:
    """Judge an upload by its headers. Call this before anything reads the body."""
    length = request.headers.get("Content-Length", "")
    if not length.isdecimal():
        raise LengthRequired
    if int(length) > settings.MAX_UPLOAD_BYTES + FORM_OVERHEAD_BYTES:
        raise TooLarge(too_large_message())
    settings.DATA_DIR.mkdir(parents=True, exist_ok=True)
    # The spooled file and the stored one exist side by side for a moment.
    if shutil.disk_usage(settings.DATA_DIR).free < 2 * int(length) + KEPT_FREE_BYTES:
        raise NoRoom
    request.upload_handlers = [SpoolingHandler(request)]
