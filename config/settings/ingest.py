"""What `ingest` needs from the apps above it, by name."""

ON_HISTORY_CHANGED_TASK = "analysis.tasks.refresh"  # Given the owner's id.
OWNTRACKS_FRIENDS = "together.sharing.owntracks_friends"  # Given the owner's id; returns OwnTracks messages.
