"""Readers: a file of any supported format in, batches of points out. No Django."""

from ingest.formats.files import read_file

__all__ = ["read_file"]
