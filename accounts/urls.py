from django.urls import include, path
from drf_spectacular.views import SpectacularAPIView

from accounts.api import own, people
from accounts.pages import entry

urlpatterns = [
    path("join/", entry.join, name="join"),
    path("enter/", entry.sign_in_by_link, name="sign-in-link"),
    path("accounts/", include("allauth.urls")),
    path("api/v1/schema/", SpectacularAPIView.as_view(), name="api-schema"),
    path("api/v1/consent/", own.ConsentView.as_view(), name="api-consent"),
    path("api/v1/settings/", own.SettingsView.as_view(), name="api-settings"),
    path("api/v1/tokens/", own.ApiTokenList.as_view(), name="api-tokens"),
    path("api/v1/tokens/<int:pk>/", own.ApiTokenDetail.as_view(), name="api-token"),
    path("api/v1/logins/", own.LoginList.as_view(), name="api-logins"),
    path("api/v1/logins/<int:pk>/", own.LoginDetail.as_view(), name="api-login"),
    path("api/v1/security-log/", own.SecurityLog.as_view(), name="api-security-log"),
    path("api/v1/people/", people.PersonList.as_view(), name="api-people"),
    path("api/v1/people/<int:pk>/", people.PersonDetail.as_view(), name="api-person"),
    path("api/v1/invitations/", people.InvitationList.as_view(), name="api-invitations"),
    path("api/v1/invitations/<int:pk>/", people.InvitationDetail.as_view(), name="api-invitation"),
]
