from django.urls import path

from compliance.api import erasures

urlpatterns = [
    path("erasures/", erasures.ErasureList.as_view()),
    path("erasures/preview/", erasures.ErasurePreview.as_view()),
    path("erasures/<uuid:id>/", erasures.ErasureDetail.as_view()),
    path("erasures/<uuid:id>/scan/", erasures.ErasureScan.as_view()),
]
