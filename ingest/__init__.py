"""The points table, its one writer, and everything that feeds it."""
