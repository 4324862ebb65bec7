"""The runtime and the embedded services, for `./run` and the installed `sojourn`.

This package runs on whatever Python the machine has, 3.10 or newer, with the standard library alone. Its own imports
are relative because the wheel nests it, with the app beside it, under `sojourn`.
"""

import sys
from pathlib import Path

# An installed wheel has only `sojourn` on the path, and the launcher shares `base` with the app.
if (_app_dir := str(Path(__file__).resolve().parents[1])) not in sys.path:
    sys.path.append(_app_dir)


class Refusal(Exception):
    """Why a command cannot go on, in words for the operator."""


def say(progress: str) -> None:
    print(progress, file=sys.stderr, flush=True)
