from functools import cache as once

from django.conf import settings
from django.core.cache import cache
from redis import Redis

REDIS_TIMEOUT_S = 2


@once
def redis_client() -> Redis:
    """For what Django's cache cannot do, such as finding keys."""
    location = settings.CACHES["default"]["LOCATION"]
    return Redis.from_url(str(location), socket_timeout=REDIS_TIMEOUT_S, socket_connect_timeout=REDIS_TIMEOUT_S)


def forget_person(person_id: int) -> None:
    """Only allauth caches anything about a person: their rate limits, and the two-factor codes they have used."""
    for pattern in (f"allauth:rl:*:user:{person_id}", f"allauth.mfa.totp.used?user={person_id}&*"):
        for key in redis_client().scan_iter(cache.make_key(pattern), count=1000):
            redis_client().unlink(key)
