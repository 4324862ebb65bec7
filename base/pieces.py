"""Long work as a generator that yields between short pieces, so that whoever runs it can let others have a turn."""

from collections.abc import Generator

type Pieces[T] = Generator[None, None, T]


def finish[T](pieces: Pieces[T]) -> T:
    """Run every piece at once."""
    try:
        while True:
            next(pieces)
    except StopIteration as end:
        return end.value
