from typing import Any

from django import template

from accounts.access import person_of
from accounts.silence import unexpectedly_silent_phones

register = template.Library()


@register.inclusion_tag("accounts/silent_phones_banner.html", takes_context=True)
def silent_phones_banner(context: template.RequestContext) -> dict[str, Any]:
    return {"phones": unexpectedly_silent_phones().filter(owner=person_of(context.request)).order_by("name")}
