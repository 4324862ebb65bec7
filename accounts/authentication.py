from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed

from accounts.models import ApiToken, Person
from accounts.tokens import digest_of


class ApiTokenAuthentication(TokenAuthentication):
    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> tuple[Person, ApiToken]:
        token = ApiToken.objects.select_related("owner").filter(digest=digest_of(key), owner__is_active=True).first()
        if token is None:
            raise AuthenticationFailed("This API token is not valid.")
        return token.owner, token
