"""Making and undoing corrections, and the API for that."""
