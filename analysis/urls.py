from django.urls import path

from analysis.corrections import api

urlpatterns = [
    path("api/v1/corrections/", api.Corrections.as_view(), name="api-corrections"),
    path("api/v1/corrections/<int:pk>/", api.OneCorrection.as_view(), name="api-correction"),
    path("api/v1/corrections/<int:pk>/way/", api.WayOffer.as_view(), name="api-way-offer"),
    path("api/v1/home/", api.Home.as_view(), name="api-home"),
    path("api/v1/work/", api.Work.as_view(), name="api-work"),
]
