"""What admins see: counts, times and codes. Nothing here reads a position, a place, a file's name or a message."""
