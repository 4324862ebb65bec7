from datetime import datetime

from analysis.models import LastSeen
from base.events import Event

# The owner's id, and a span in which the visits or trips that start there have changed.
timeline_changed = Event[int, datetime, datetime]()

# The owner's id, and where they are now. It can go back in time, or be None, when a point is rejected or taken back.
last_seen_changed = Event[int, LastSeen | None]()
