from django.urls import path

from jobs import views

urlpatterns = [
    path("failed-jobs/", views.failed_jobs_page, name="failed-jobs"),
    path("api/v1/failed-jobs/", views.failed_jobs, name="api-failed-jobs"),
    path("api/v1/failed-jobs/<int:pk>/retry/", views.retry_job, name="api-job-retry"),
]
