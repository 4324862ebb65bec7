"""Everything is reached through its owner. A stranger's object is a 404, for admins too."""

from typing import Any

from django.core.exceptions import PermissionDenied
from django.db.models import Model, QuerySet
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from rest_framework.permissions import SAFE_METHODS, BasePermission
from rest_framework.request import Request
from rest_framework.views import APIView

from accounts.models import Person


def person_of(request: HttpRequest | Request) -> Person:
    if not isinstance(request.user, Person):
        raise PermissionDenied
    return request.user


def admin_of(request: HttpRequest | Request) -> Person:
    person = person_of(request)
    if not person.is_staff:
        raise PermissionDenied
    return person


def owned[M: Model](model: type[M], request: HttpRequest | Request) -> QuerySet[M]:
    return model._default_manager.filter(owner=person_of(request))


def owned_or_404[M: Model](model: type[M], request: HttpRequest | Request, **lookup: Any) -> M:
    return get_object_or_404(owned(model, request), **lookup)


class StoresOnlyAfterOptIn(BasePermission):
    message = "Location history is off for this account. Opt in first."

    def has_permission(self, request: Request, view: APIView) -> bool:
        if not isinstance(request.user, Person):
            return False
        return request.method in (*SAFE_METHODS, "DELETE") or request.user.has_opted_in
