"""Why a file cannot be read."""

from enum import StrEnum

from base.text import Sentence


class Cause(StrEnum):
    EMPTY = "empty"
    UNKNOWN_FORMAT = "unknown_format"
    MISSING_COLUMNS = "missing_columns"
    AMBIGUOUS_DATE = "ambiguous_date"
    DAMAGED = "damaged"
    UNSUPPORTED = "unsupported"
    TOO_LARGE = "too_large"
    TOO_DEEP = "too_deep"


class UnreadableFile(Exception):
    """`cause` is for programs and counters; the message is a sentence for the person."""

    def __init__(self, cause: Cause, message: Sentence) -> None:
        super().__init__(cause, message)
        self.cause = cause
        self.message = message

    def __str__(self) -> str:
        return self.message


class OversizedArchive(UnreadableFile):
    """A limit on the whole upload is passed, so no further member is tried."""

    def __init__(self, message: Sentence) -> None:
        super().__init__(Cause.TOO_LARGE, message)


def nothing_readable() -> UnreadableFile:
    return UnreadableFile(
        Cause.DAMAGED, Sentence("The file is cut short or damaged, and nothing could be read from it.")
    )
