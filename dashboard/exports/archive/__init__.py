"""A whole account in one zip. docs/your-data.md describes the format."""

from dashboard.exports.archive.reading import read_archive
from dashboard.exports.archive.writing import write_archive

__all__ = ["read_archive", "write_archive"]
