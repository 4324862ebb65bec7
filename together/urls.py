from django.urls import path

from together import pages
from together.api import comparisons, links, sharing, studies

urlpatterns = [
    path("together/", pages.together, name="together"),
    path("together/invitations/<str:token>/", pages.invitation, name="link-invitation"),
    path("together/links/<int:pk>/", pages.link, name="link"),
    path("together/comparisons/<int:pk>/", pages.comparison, name="comparison"),
    path("studies/", pages.studies, name="studies"),
    path("studies/<int:pk>/", pages.study, name="study"),
    path("api/v1/link-invitations/", links.InvitationList.as_view(), name="api-link-invitations"),
    path("api/v1/link-invitations/<int:pk>/", links.InvitationDetail.as_view(), name="api-link-invitation"),
    path("api/v1/links/", links.LinkList.as_view(), name="api-links"),
    path("api/v1/links/<int:pk>/", links.LinkDetail.as_view(), name="api-link"),
    path("api/v1/links/<int:link>/share/", sharing.OwnShare.as_view(), name="api-share"),
    path("api/v1/friends/", sharing.FriendList.as_view(), name="api-friends"),
    path("api/v1/comparisons/", comparisons.ComparisonList.as_view(), name="api-comparisons"),
    path("api/v1/comparisons/<int:pk>/", comparisons.ComparisonDetail.as_view(), name="api-comparison"),
    path("api/v1/comparisons/<int:pk>/approval/", comparisons.Approval.as_view(), name="api-approval"),
    path("api/v1/comparisons/<int:pk>/preview/", comparisons.MeetingsPreview.as_view(), name="api-preview"),
    path("api/v1/comparisons/<int:pk>/agreement/", comparisons.Agreement.as_view(), name="api-agreement"),
    path("api/v1/studies/", studies.StudyList.as_view(), name="api-studies"),
    path("api/v1/studies/<int:pk>/", studies.StudyDetail.as_view(), name="api-study"),
    path("api/v1/studies/<int:pk>/pairs.csv", studies.StudyCsv.as_view(), name="api-study-csv"),
]
