from django.urls import include, path

from accounts import pages
from accounts.api import own as own_api
from accounts.api import people as people_api
from config.api.replies import SchemaView

urlpatterns = [
    path("join/", pages.join, name="join"),
    path("enter/", pages.sign_in_by_link, name="sign-in-link"),
    path("accounts/", include("allauth.account.urls")),
    path("accounts/", include("allauth.socialaccount.providers.openid_connect.urls")),
    path("accounts/two-factor/", include("allauth.mfa.urls")),
    path("accounts/provider/", include("allauth.socialaccount.urls")),
    path("consent/", pages.consent, name="consent"),
    path("settings/", pages.preferences, name="settings"),
    path("settings/logins/", pages.logins, name="logins"),
    path("settings/tokens/", pages.tokens, name="tokens"),
    path("settings/security-log/", pages.security_log, name="security-log"),
    path("people/", pages.people, name="people"),
    path("api/docs/", pages.api_docs, name="api-docs"),
    path("api/v1/schema/", SchemaView.as_view(), name="api-schema"),
    path("api/v1/consent/", own_api.ConsentView.as_view(), name="api-consent"),
    path("api/v1/settings/", own_api.SettingsView.as_view(), name="api-settings"),
    path("api/v1/tokens/", own_api.ApiTokenList.as_view(), name="api-tokens"),
    path("api/v1/tokens/<int:pk>/", own_api.ApiTokenDetail.as_view(), name="api-token"),
    path("api/v1/logins/", own_api.LoginList.as_view(), name="api-logins"),
    path("api/v1/logins/<int:pk>/", own_api.LoginDetail.as_view(), name="api-login"),
    path("api/v1/security-log/", own_api.SecurityLog.as_view(), name="api-security-log"),
    path("api/v1/people/", people_api.PersonList.as_view(), name="api-people"),
    path("api/v1/people/<int:pk>/", people_api.PersonDetail.as_view(), name="api-person"),
    path("api/v1/invitations/", people_api.InvitationList.as_view(), name="api-invitations"),
    path("api/v1/invitations/<int:pk>/", people_api.InvitationDetail.as_view(), name="api-invitation"),
]
