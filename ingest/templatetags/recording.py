from django import template

from accounts.devices import paused_since

register = template.Library()
register.filter(paused_since)
