"""Routes on the roads of map squares. A network is put together in memory for each trip, and is never stored."""
