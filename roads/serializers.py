import math
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.urls import reverse
from django.utils.translation import gettext as _
from rest_framework import serializers

from roads.download import checked_url
from roads.extracts import SIGNATURE_BYTES, UnusableExtract, format_of
from roads.models import MAX_NAME_LENGTH, MAX_URL_LENGTH, Region


class RegionSerializer(serializers.ModelSerializer[Region]):
    state = serializers.CharField(help_text="Of the latest extract: queued, running, done or failed.")
    in_use = serializers.SerializerMethodField(help_text="Also true while a replacement is built, or if it failed.")
    bounds = serializers.ListField(
        child=serializers.FloatField(), allow_null=True, help_text="West, south, east, north."
    )

    class Meta:
        model = Region
        fields = [
            "id",
            "name",
            "in_use",
            "built_at",
            "size_bytes",
            "bounds",
            "url",
            "state",
            "step",
            "progress",
            "message",
        ]

    def get_in_use(self, region: Region) -> bool:
        return region.build is not None


class ExtractSerializer(serializers.Serializer[Any]):
    file = serializers.FileField(required=False, help_text="An .osm.pbf file, or .osm XML (plain, .gz or .bz2).")
    url = serializers.CharField(required=False, allow_blank=True, max_length=MAX_URL_LENGTH)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        upload: UploadedFile | None = attrs.get("file")
        if bool(upload) == bool(attrs.get("url")):
            raise serializers.ValidationError(_("Give either a file or an address."))
        try:
            if upload:
                format_of(upload.read(SIGNATURE_BYTES))
                upload.seek(0)
            else:
                checked_url(attrs["url"])
        except UnusableExtract as error:
            raise serializers.ValidationError({"file" if upload else "url": str(error)}) from error
        return attrs


class NewRegionSerializer(ExtractSerializer):
    name = serializers.CharField(
        required=False, allow_blank=True, max_length=MAX_NAME_LENGTH, help_text="By default, from the file's name."
    )


class StreetMapRegionSerializer(serializers.Serializer[Region]):
    bounds = serializers.ListField(child=serializers.FloatField(), help_text="West, south, east, north.")
    tiles = serializers.SerializerMethodField(help_text="The tiles' address, with {z}, {x} and {y}.")

    def get_tiles(self, region: Region) -> str:
        first_tile = reverse("api-street-tile", args=[region.pk, 0, 0, 0])
        return first_tile.replace("0/0/0.mvt", f"{{z}}/{{x}}/{{y}}.mvt?build={region.build}")


class StreetMapSerializer(serializers.Serializer[Any]):
    regions = StreetMapRegionSerializer(many=True)


class PositionQuerySerializer(serializers.Serializer[Any]):
    lat = serializers.FloatField(min_value=-90, max_value=90)
    lon = serializers.FloatField(min_value=-180, max_value=180)
    radius_m = serializers.FloatField(min_value=1, max_value=500, default=150)

    def validate(self, attrs: dict[str, float]) -> dict[str, float]:
        if not all(map(math.isfinite, attrs.values())):
            raise serializers.ValidationError(_("A valid number is required."))
        return attrs


class NearbyNameSerializer(serializers.Serializer[Any]):
    text = serializers.CharField()
    category = serializers.CharField(help_text="Empty for addresses, streets and plain buildings.")
    distance_m = serializers.FloatField()


class NearbyNamesSerializer(serializers.Serializer[Any]):
    names = NearbyNameSerializer(many=True, help_text="Best first.")
