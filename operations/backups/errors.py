from django.core.management import CommandError


class BackupError(CommandError):
    """Why a backup, a restore or an upgrade cannot go on, in words for the operator."""
