from django.urls import path

from compliance.api import erasures, exports

urlpatterns = [
    path("erasures/", erasures.ErasureList.as_view()),
    path("erasures/preview/", erasures.ErasurePreview.as_view()),
    path("erasures/<uuid:id>/", erasures.ErasureDetail.as_view()),
    path("erasures/<uuid:id>/scan/", erasures.ErasureScan.as_view()),
    path("exports/", exports.ExportList.as_view()),
    path("exports/<uuid:id>/", exports.ExportDetail.as_view()),
    path("exports/<uuid:id>/download/", exports.ExportDownload.as_view(), name="export-download"),
]
