from django.apps import AppConfig
from django.conf import settings
from django.db.models import Model
from django.db.models.signals import pre_delete


class AnalysisConfig(AppConfig):
    name = "analysis"

    def ready(self) -> None:
        pre_delete.connect(_drop_results, sender=settings.AUTH_USER_MODEL)


def _drop_results(instance: Model, **_: object) -> None:
    from analysis.rebuild import drop_results

    drop_results(instance.pk)
