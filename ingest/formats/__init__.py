"""Readers: a file of any supported format in, batches of points out. No Django."""
