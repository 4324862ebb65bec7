from django.urls import include, path

FEATURES = [
    "frame",
]

urlpatterns = [path("", include(f"dashboard.{feature}.urls")) for feature in FEATURES]
