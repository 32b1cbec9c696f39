from django.urls import path

from webhooks.api import deliveries, endpoints

urlpatterns = [
    path("webhooks/", endpoints.WebhookList.as_view()),
    path("webhooks/<uuid:id>/", endpoints.WebhookDetail.as_view()),
    path("webhooks/<uuid:id>/deliveries/", deliveries.DeliveryList.as_view()),
    path("webhooks/<uuid:id>/test/", deliveries.WebhookTest.as_view()),
]
