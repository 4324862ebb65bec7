import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any


def select(database: Path, sql: str, *parameters: float) -> list[Any]:
    """Query a built file. Opening one takes microseconds, and a connection per query suits threads and forks."""
    with closing(sqlite3.connect(f"{database.absolute().as_uri()}?immutable=1", uri=True)) as connection:
        return connection.execute(sql, parameters).fetchall()
