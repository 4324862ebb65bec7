"""A download keeps one of a web process's eight threads for as long as its client takes. Half must stay for phones."""

from collections.abc import Iterable, Iterator

from django.utils.translation import gettext as _
from rest_framework.exceptions import Throttled

MOST_DOWNLOADS = 4
MOST_DOWNLOADS_OF_ONE_PERSON = 3
RETRY_AFTER_S = 30

_downloaders: list[int] = []


def require_a_turn(person_id: int) -> None:
    if len(_downloaders) >= MOST_DOWNLOADS or _downloaders.count(person_id) >= MOST_DOWNLOADS_OF_ONE_PERSON:
        raise Throttled(RETRY_AFTER_S, _("Too many downloads are under way. Let one finish, or cancel it."))


def taking_a_turn(person_id: int, chunks: Iterable[bytes]) -> Iterator[bytes]:
    """The turn lasts from the first chunk until the reply is closed, so one that is never sent takes none."""
    _downloaders.append(person_id)
    try:
        yield from chunks
    finally:
        _downloaders.remove(person_id)
