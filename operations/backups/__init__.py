"""Backups: the archive's format, the shelf on which scheduled ones are kept, and the upgrade that takes one."""
