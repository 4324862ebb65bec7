"""Pages, the read API, map tiles, exports and deletion."""
