from django.apps import AppConfig

from analysis.signals import timeline_changed


class DashboardConfig(AppConfig):
    name = "dashboard"

    def ready(self) -> None:
        from dashboard.history.indexing import follow_change

        timeline_changed.connect(follow_change)
