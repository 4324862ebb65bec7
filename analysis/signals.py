from django.dispatch import Signal

# Sent with owner_id, start and end, in the transaction that changed the visits or trips starting in that span.
timeline_changed = Signal()
