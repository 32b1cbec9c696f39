from compliance.inventory import declare
from evaluation.models import Case, DataSet, Result, Run, Sample

declare(
    DataSet,
    "evaluation_data_sets",
    owner=None,
    exported=False,
    plain="name origin created_at every_hours next_run_at scheduled_settings",
)
declare(Sample, "evaluation_samples", personal="content", plain="user data_set line")
declare(
    Case,
    "evaluation_cases",
    personal="question answer",
    plain="user trace_id expected_ids related_ids namespace_ids removals created_at",
)
declare(
    Run,
    "evaluation_runs",
    owner=None,
    exported=False,
    plain="job requested_by created_at finished_at data_set settings environment done total report problem",
)
declare(Result, "evaluation_results", personal="key details", plain="user run case scores failed")
