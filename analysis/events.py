from datetime import datetime

from base.events import Event

# The owner's id, and a span in which the visits or trips that start there have changed.
timeline_changed = Event[int, datetime, datetime]()
