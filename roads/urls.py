from django.urls import path

from roads.views import lookups, regions

urlpatterns = [
    path("regions/", regions.regions_page, name="regions"),
    path("api/v1/regions/", regions.RegionList.as_view(), name="api-regions"),
    path("api/v1/regions/<int:pk>/", regions.RegionDetail.as_view(), name="api-region"),
    path("api/v1/regions/<int:pk>/extract/", regions.RegionExtract.as_view(), name="api-region-extract"),
    path("api/v1/names/", lookups.NearbyNames.as_view(), name="api-names"),
    path("api/v1/street-map/", lookups.StreetMap.as_view(), name="api-street-map"),
    path(
        "api/v1/street-map/<int:pk>/<int:z>/<int:x>/<int:y>.mvt", lookups.StreetTile.as_view(), name="api-street-tile"
    ),
]
