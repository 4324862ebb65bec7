from django.urls import include, path

# Each part spells out its whole paths, pages and API alike, so that a search for a path finds its view.
urlpatterns = [
    path("", include(part))
    for part in (
        "ingest.urls",  # First, as a phone's post is short enough for the search to count.
        "accounts.urls",
        "jobs.urls",
        "roads.urls",
        "analysis.urls",
        "together.urls",
        "operations.urls",
        "dashboard.urls",
    )
]

handler400 = "operations.errors.bad_request"
handler404 = "operations.errors.not_found"
handler500 = "operations.errors.server_error"
