from analysis.models.commutes import Commute, Route
from analysis.models.corrections import Correction
from analysis.models.places import Period, Place, PlaceKey
from analysis.models.progress import Progress
from analysis.models.timeline import Day, KnownRegion, LastSeen, Rejection, Stay, Trip, Visit

__all__ = [
    "Commute",
    "Correction",
    "Day",
    "KnownRegion",
    "LastSeen",
    "Period",
    "Place",
    "PlaceKey",
    "Progress",
    "Rejection",
    "Route",
    "Stay",
    "Trip",
    "Visit",
]
