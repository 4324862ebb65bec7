from typing import Any

from django.core.management import BaseCommand, CommandError, call_command
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor

from base.locks import BACKUP_LOCK, session_lock
from operations.backups import database, shelf


class Command(BaseCommand):
    help = "Apply any migrations, after taking a backup. Refuses a database from a newer release."
    requires_system_checks = ()

    def handle(self, **options: Any) -> None:
        try:
            connection.ensure_connection()
        except OperationalError as error:
            raise CommandError(f"Could not reach the database: {error}") from error
        if not _is_up_to_date():
            with session_lock(BACKUP_LOCK, wait=True):
                if not _is_up_to_date():  # Another machine may have been first.
                    self.migrate()

    def migrate(self) -> None:
        if database.applied_migrations():
            self.stdout.write("Taking a backup before upgrading the database...")
            try:
                backup = shelf.take_backup("before-upgrade")
            except OSError as error:
                raise CommandError(f"The backup failed, so nothing was upgraded: {error.strerror}.") from error
            self.stdout.write(f"To go back, restore {backup.name} from the backups with the earlier release.")
        call_command("migrate", interactive=False, verbosity=0)


def _is_up_to_date() -> bool:
    if unknown := database.unknown_migrations(database.applied_migrations()):
        raise CommandError(
            f"This database comes from a newer release of Sojourn (it has {unknown[0]}). Nothing was changed. Run "
            "that release, or go back by restoring a backup from before the upgrade into an empty data folder."
        )
    executor = MigrationExecutor(connection)
    return not executor.migration_plan(executor.loader.graph.leaf_nodes())
