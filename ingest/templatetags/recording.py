from django import template

from accounts.devices import paused_since
from ingest.quota import points_usage

register = template.Library()
register.filter(paused_since)
register.filter(points_usage)
