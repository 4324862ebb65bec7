"""Filling an empty server with simulated people, so that every page has something to show."""
