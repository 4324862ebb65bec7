from django.urls import URLPattern, path

from ingest import pages
from ingest.api import devices, imports
from ingest.protocols import apps
from ingest.protocols.views import receive


def for_phones(route: str, protocol: apps.Protocol) -> list[URLPattern]:
    """With and without a final slash, since a redirect would lose the point."""
    options = {"protocol": protocol}
    return [path(route, receive, options, name=f"ingest-{protocol.name}"), path(f"{route}/", receive, options)]


urlpatterns = [
    *for_phones("ingest/owntracks", apps.OWNTRACKS),
    *for_phones("ingest/overland", apps.OVERLAND),
    *for_phones("ingest/traccar/<token>", apps.TRACCAR),
    *for_phones("ingest/osmand/<token>", apps.OSMAND),
    *for_phones("ingest/gpslogger/<token>", apps.GPSLOGGER),
    *for_phones("ingest/batch", apps.BATCH),
    path("imports/", pages.imports_page, name="imports"),
    path("devices/", pages.devices_page, name="devices"),
    path("devices/<int:pk>/setup/", pages.device_setup, name="device-setup"),
    path("devices/<int:pk>/arrival/<int:known_points>/", pages.device_arrival, name="device-arrival"),
    path("api/v1/imports/", imports.ImportList.as_view(), name="api-imports"),
    path("api/v1/imports/<int:pk>/", imports.ImportDetail.as_view(), name="api-import"),
    path("api/v1/imports/<int:pk>/cancel/", imports.CancelImport.as_view(), name="api-import-cancel"),
    path("api/v1/imports/<int:pk>/undo/", imports.UndoImport.as_view(), name="api-import-undo"),
    path("api/v1/imports/<int:pk>/retry/", imports.RetryImport.as_view(), name="api-import-retry"),
    path("api/v1/quota/", imports.Quota.as_view(), name="api-quota"),
    path("api/v1/devices/", devices.DeviceList.as_view(), name="api-devices"),
    path("api/v1/devices/<int:pk>/", devices.DeviceDetail.as_view(), name="api-device"),
    path("api/v1/devices/<int:pk>/token/", devices.DeviceToken.as_view(), name="api-device-token"),
    path("api/v1/recording/", devices.Recording.as_view(), name="api-recording"),
]
