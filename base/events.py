"""How a lower package tells those above it of a change. `config/wiring.py` lists who listens to what."""

from collections.abc import Callable


class Event[**P]:
    """Listeners run at once, in the announcer's transaction, so that a change and what it leads to commit together."""

    def __init__(self) -> None:
        self.listeners: list[Callable[P, object]] = []

    def announce(self, *args: P.args, **kwargs: P.kwargs) -> None:
        for listener in self.listeners:
            listener(*args, **kwargs)
