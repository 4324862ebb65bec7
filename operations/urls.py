from django.urls import path

from operations.health import healthz
from operations.monitoring import api, metrics, page

urlpatterns = [
    path("healthz", healthz, name="healthz"),
    path("metrics", metrics.metrics, name="metrics"),
    path("monitoring/", page.monitoring, name="monitoring"),
    path("api/v1/monitoring/", api.MonitoringView.as_view(), name="api-monitoring"),
    path("api/v1/monitoring/imports/<int:pk>/retry/", api.RetryImportView.as_view(), name="api-monitoring-retry"),
    path("api/v1/monitoring/jobs/<int:pk>/retry/", api.RetryJobView.as_view(), name="api-monitoring-job-retry"),
]
