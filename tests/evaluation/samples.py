"""Small data sets, and a finished run that costs no time."""

import json

from django.utils import timezone

from evaluation.measuring.checks import Check, Findings
from evaluation.models import Result, Run
from evaluation.services.data_sets import upload_data_set
from tenants.actors import system_actor
from tenants.scope import tenant_scope


def jsonl(*users):
    return "\n".join(json.dumps(user) for user in users).encode()


def data_set_file(text):
    messages, questions = [{"id": "m1", "text": text}], [{"question": "What was said?", "evidence": ["m1"]}]
    return jsonl({"user": "someone", "messages": messages, "questions": questions})


def finished_run(tenant, *, name, text):
    data_set = upload_data_set(actor=system_actor(tenant.id), name=name, data=data_set_file(text))
    check = Check(kind="question", user="someone", label="", subject=text, scores={"hit@5": 0.0})
    with tenant_scope(tenant.id):
        report = Findings(checks=[check]).report()
        run = Run.objects.create(
            data_set=data_set, settings={"mode": "fast"}, report=report, finished_at=timezone.now()
        )
        details = {"subject": text, "found": [text]}
        Result.objects.create(run=run, key=check.key, scores=check.scores, failed=["hit@5"], details=details)
    return run
