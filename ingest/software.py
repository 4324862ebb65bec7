"""What is known of the programs that collect points."""

from datetime import UTC, datetime

from base.times import to_ms

LAUNCH_YEARS = {"google": 2009, "osmand": 2010, "gpslogger": 2010, "traccar": 2010, "owntracks": 2013, "overland": 2015}
FIRST_RECEIVERS_YEAR = 1989  # Hand-held GPS went on sale. Unset clocks say 1970, or 1980 in a GPS chip.
RECORDERS = {"gpslogger", "traccar", "owntracks", "overland"}  # The others also pass on older tracks and entries.


def launch_ms(software: str) -> int:
    return to_ms(datetime(LAUNCH_YEARS.get(software, FIRST_RECEIVERS_YEAR), 1, 1, tzinfo=UTC))
