from typing import NamedTuple


class Scale(NamedTuple):
    """How much of everything a run takes."""

    sizes: tuple[int, int, int]  # Of the histories, in points: each ten times the last.
    other_accounts: int
    repeats: int  # Of a request that has a target.
    posts: int
    pairs: int


FULL = Scale((50_000, 500_000, 5_000_000), other_accounts=100, repeats=30, posts=1000, pairs=200)
QUICK = Scale((5_000, 50_000, 500_000), other_accounts=10, repeats=8, posts=200, pairs=20)
