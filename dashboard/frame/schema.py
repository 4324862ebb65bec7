from collections.abc import Callable
from typing import Any

from drf_spectacular.plumbing import resolve_type_hint
from drf_spectacular.utils import extend_schema


def replies_with[F: Callable[..., Any]](shape: Any, **options: Any) -> Callable[[F], F]:
    """Describe a reply by its type, such as a TypedDict. Pages and the API then share one value, unserialized."""
    return extend_schema(responses={200: resolve_type_hint(shape)}, **options)
