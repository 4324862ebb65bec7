from django.apps import AppConfig
from django.conf import settings
from django.db.models.signals import post_save


class TogetherConfig(AppConfig):
    name = "together"

    def ready(self) -> None:
        from together.forgetting import withdraw_on_opting_out

        post_save.connect(withdraw_on_opting_out, settings.AUTH_USER_MODEL)
