from django.urls import include, path

FEATURES = [
    "frame",
    "basemap",
    "home",
    "day",
    "corrections",
    "commutes",
    "flights",
    "overview",
    "places",
    "travel",
    "history",
    "exports",
    "deletion",
]

urlpatterns = [path("", include(f"dashboard.{feature}.urls")) for feature in FEATURES]
