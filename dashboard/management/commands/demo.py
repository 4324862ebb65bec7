from typing import Any

from django.core.management import BaseCommand, CommandError

from accounts.credentials import new_password
from accounts.invitations import sign_in_link
from accounts.models import Person
from roads.models import Region


class Command(BaseCommand):
    help = "Fill an empty server with simulated people, and print a link that signs you in."

    def handle(self, *args: Any, **options: Any) -> str:
        if Person.objects.exists() or Region.objects.exists():
            raise CommandError("This server is in use, and the demo needs an empty one. `./run demo` starts its own.")
        from dashboard.demo.staging import stage_demo  # It takes seconds to load, which a refusal need not wait for.

        password = new_password()
        stories = stage_demo(password, say=lambda step: self.stderr.write(step, style_func=str))
        lead = next(iter(stories))
        return "\n".join(
            [
                "These people, and their town, are simulated:",
                *(f"  {person.username:<6}{story}" for person, story in stories.items()),
                f"Each has the password {password}",
                f"Sign in as {lead.username}, who is also the admin:",
                sign_in_link(lead),
            ]
        )
