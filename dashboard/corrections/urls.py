from django.urls import path

from dashboard.corrections import views

urlpatterns = [
    path("corrections/", views.corrections, name="corrections"),
    path("corrections/<int:pk>/undo/", views.undo, name="undo-correction"),
]
