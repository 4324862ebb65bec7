from django.db import transaction
from django.utils import timezone

from accounts.models import Person
from accounts.security_log import Kind, record
from base.events import Event

opted_out = Event[int]()  # The person's id.


@transaction.atomic
def set_consent(person: Person, history: bool) -> None:
    """Opting out stops storage and deletes nothing: that is a separate, deliberate step."""
    if history == person.has_opted_in:
        return
    person.opted_in_at = timezone.now() if history else None
    person.save(update_fields=["opted_in_at"])
    record(person, Kind.OPTED_IN if history else Kind.OPTED_OUT)
    if not history:
        opted_out.announce(person.pk)
