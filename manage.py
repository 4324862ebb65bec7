#!/usr/bin/env python
import os
import signal
import sys

from django.core.management import execute_from_command_line


def interrupt_once(*_: object) -> None:
    """Ctrl-C arrives twice, from the terminal and from the launcher. The second must not cut the tidying up short."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    raise KeyboardInterrupt


if __name__ == "__main__":
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
    signal.signal(signal.SIGINT, interrupt_once)
    try:
        execute_from_command_line(sys.argv)
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
