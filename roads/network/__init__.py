"""Routes and matches on the roads around one trip. Its network is put together in memory, and is never stored."""
