"""Stored points as files that import again."""
