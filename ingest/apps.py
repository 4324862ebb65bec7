from django.apps import AppConfig
from django.conf import settings
from django.db.models.signals import pre_delete


class IngestConfig(AppConfig):
    name = "ingest"

    def ready(self) -> None:
        from ingest.account_deletion import forget_person

        pre_delete.connect(forget_person, settings.AUTH_USER_MODEL)
