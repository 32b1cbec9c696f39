from django.urls import path

from compliance.api import erasures, exports, imports, people

urlpatterns = [
    path("erasures/", erasures.ErasureList.as_view()),
    path("erasures/preview/", erasures.ErasurePreview.as_view()),
    path("erasures/<uuid:id>/", erasures.ErasureDetail.as_view()),
    path("erasures/<uuid:id>/scan/", erasures.ErasureScan.as_view()),
    path("exports/", exports.ExportList.as_view()),
    path("exports/<uuid:id>/", exports.ExportDetail.as_view()),
    path("exports/<uuid:id>/download/", exports.ExportDownload.as_view(), name="export-download"),
    path("imports/", imports.ImportList.as_view()),
    path("imports/preview/", imports.ImportPreview.as_view()),
    path("imports/<uuid:id>/", imports.ImportDetail.as_view()),
    path("imports/<uuid:id>/problems/", imports.ImportProblems.as_view()),
    path("people/opt-out/", people.PersonOptOut.as_view()),
    path("people/legal-hold/", people.PersonHold.as_view()),
    path("tenant/legal-hold/", people.TenantHold.as_view()),
]
