from accounts.models.devices import Device, Pause, SilenceMail
from accounts.models.entry import Invitation, SecurityEvent, SignInLink
from accounts.models.people import ApiToken, Deletion, Person, Restorable, RestoredPreference

__all__ = [
    "ApiToken",
    "Deletion",
    "Device",
    "Invitation",
    "Pause",
    "Person",
    "Restorable",
    "RestoredPreference",
    "SecurityEvent",
    "SignInLink",
    "SilenceMail",
]
