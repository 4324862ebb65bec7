from django import template

from together.models import Link
from together.shares import shared_by

register = template.Library()
register.filter(shared_by)
register.filter(Link.friend_of)
