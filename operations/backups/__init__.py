"""Backups: the archive's format, the shelf on which scheduled ones are kept, and the upgrade that takes one."""

from operations.backups.shelf import Backup, last_backup

__all__ = ["Backup", "last_backup"]
