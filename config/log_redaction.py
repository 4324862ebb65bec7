"""Log lines that say what happened and where in the code, but never to whom or at which position.

Paths hold tokens and tile numbers, and exception texts quote rows and files. No pattern finds all of those, so
the rule is the reverse: a line keeps its fixed wording, whole numbers and names from the code, and loses the rest.
"""

import logging
import re
import traceback
from collections.abc import Iterator, Mapping

HIDDEN = "…"
TASK_FIELDS = {"name", "description"}  # Celery's words for a task and for what became of it.

# A second line of defence, against libraries that put values into the wording itself.
PATH_OR_QUERY = r"(?<![\w/])/\S+|\S+://\S+|\?\S+"
DECIMAL = r"-?\d+[.,]\d+"
TOKEN = r"(?=[\w-]*[A-Z\d])[\w-]{24,}"
PLACEHOLDER = re.compile(r"%(\(\w+\))?[-#0 +\d.]*[a-zA-Z]")
FRAME_OR_KIND = re.compile(r'^  File ".+", line \d+, in \S+$|^[\w.]+Error(?=:|$)', re.MULTILINE)
SUSPECT = re.compile("|".join([PATH_OR_QUERY, DECIMAL, TOKEN]))


class RedactingFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        head = f"{self.formatTime(record, '%Y-%m-%dT%H:%M:%S%z')} {record.levelname} {record.name}:"
        error = record.exc_info[1] if record.exc_info else None
        return "\n".join([f"{head} {_request_line(record) or _message(record)}", *_stacks(error)])


def _request_line(record: logging.LogRecord) -> str:
    """Name a request by the pattern of its route, as in `POST /ingest/osmand/<token> 503`."""
    if not hasattr(record, "request"):
        return ""
    match = getattr(record.request, "resolver_match", None)
    where = f"{record.request.method} /{match.route}" if match else "unrouted request"
    return f"{where} {getattr(record, 'status_code', '')}".rstrip()


def _message(record: logging.LogRecord) -> str:
    if not isinstance(record.msg, str):
        return _shown(record.msg)
    first_line, _, rest = record.msg.strip().partition("\n")
    if "Traceback" in rest:  # The web server writes an exception, with its text, into the message itself.
        return "\n".join([SUSPECT.sub(HIDDEN, first_line), *FRAME_OR_KIND.findall(rest)])
    wording = SUSPECT.sub(HIDDEN, PLACEHOLDER.sub(r"%\1s", record.msg) if record.args else record.msg)
    try:
        return wording % _shown_arguments(record) if record.args else wording
    except (TypeError, ValueError, KeyError):
        return wording


def _shown_arguments(record: logging.LogRecord) -> dict[str, object] | tuple[str, ...]:
    if not isinstance(record.args, Mapping):
        return tuple(_shown(value) for value in record.args or ())
    plain = TASK_FIELDS if record.name.startswith("celery.") and "%(" in record.msg else set()
    shown = {key: value if key in plain else _shown(value) for key, value in record.args.items()}
    return shown if "%(" in record.msg else (HIDDEN,)


def _shown(value: object) -> str:
    if isinstance(value, BaseException):
        return _kind(value)
    return str(value) if isinstance(value, int) else HIDDEN


def _kind(error: BaseException) -> str:
    """The exception's class, with the system's or the database's code for it."""
    name = f"{type(error).__module__}.{type(error).__qualname__}".removeprefix("builtins.")
    code = error.errno if isinstance(error, OSError) else getattr(error, "sqlstate", None)
    return f"{name} ({code})" if code else name


def _stacks(error: BaseException | None) -> Iterator[str]:
    seen: set[int] = set()
    while error is not None and id(error) not in seen:
        yield f"{'Caused by ' if seen else ''}{_kind(error)}"
        for frame, line in traceback.walk_tb(error.__traceback__):
            yield f'  File "{frame.f_code.co_filename}", line {line}, in {frame.f_code.co_name}'
        seen.add(id(error))
        error = error.__cause__ or error.__context__
