def storable(text: str, max_length: int | None = None) -> str:
    """PostgreSQL refuses NUL and half of a surrogate pair, both of which JSON can spell."""
    return text[:max_length].replace("\0", "").encode(errors="replace").decode()
