"""The runtime and the embedded services, for `./run` and the installed `sojourn`.

This package runs on whatever Python the machine has, 3.10 or newer, with the standard library alone. Its imports
are relative because the wheel nests it, with the app beside it, under `sojourn`.
"""

import sys

VERSION = "0.1.0"


class Refusal(Exception):
    """Why a command cannot go on, in words for the operator."""


def say(progress: str) -> None:
    print(progress, file=sys.stderr, flush=True)
