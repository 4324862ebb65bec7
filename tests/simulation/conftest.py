from datetime import date

import pytest

from simulation import LISBON, Holiday, Person, Town, live


@pytest.fixture(scope="package")
def town():
    return Town(seed=1)


@pytest.fixture(scope="package")
def monday():
    return date(2026, 3, 2)


@pytest.fixture(scope="package")
def life(town, monday):
    """Six weeks across a clock change, with a holiday, a weekend away, a move and a new job."""
    holidays = (Holiday(9, 4, LISBON), Holiday(33, 1))
    return live(town, Person(5, moves_on_day=19, changes_job_on_day=28, holidays=holidays), monday, days=42)
