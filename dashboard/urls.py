from django.urls import include, path

FEATURES = [
    "frame",
    "basemap",
    "home",
    "day",
    "corrections",
    "commutes",
    "flights",
]

urlpatterns = [path("", include(f"dashboard.{feature}.urls")) for feature in FEATURES]
