"""Tokens are shown once and stored only as digests."""

import hashlib
import secrets


def new_token() -> str:
    # Letters and digits only, so that it survives URLs, Basic passwords and typing on a phone.
    return secrets.token_hex(20)


def digest_of(token: str) -> str:
    """A fast hash is enough: unlike a password, 160 random bits cannot be guessed."""
    return hashlib.sha256(token.encode()).hexdigest()
