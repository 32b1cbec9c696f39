from django.urls import path

from evaluation.api import cases, data_sets, runs

urlpatterns = [
    path("evaluation/data-sets/", data_sets.DataSetList.as_view()),
    path("evaluation/data-sets/<uuid:id>/", data_sets.DataSetDetail.as_view()),
    path("evaluation/schedule/", data_sets.Schedule.as_view()),
    path("evaluation/cases/", cases.CaseList.as_view()),
    path("evaluation/cases/<uuid:id>/", cases.CaseDetail.as_view()),
    path("evaluation/runs/", runs.RunList.as_view()),
    path("evaluation/runs/<uuid:id>/", runs.RunDetail.as_view()),
    path("evaluation/runs/<uuid:id>/failures/", runs.RunFailures.as_view()),
    path("evaluation/runs/<uuid:id>/compare/<uuid:baseline>/", runs.RunComparison.as_view()),
]
