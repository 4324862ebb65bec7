from accounts.models.devices import Device, Pause
from accounts.models.people import ApiToken, Person

__all__ = ["ApiToken", "Device", "Pause", "Person"]
