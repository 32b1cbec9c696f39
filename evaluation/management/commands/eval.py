import hashlib
import json
import math
from argparse import ArgumentTypeError
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any
from uuid import UUID

from django.core.management.base import BaseCommand, CommandError, CommandParser

from compliance.running import command_line_actor, run_here
from evaluation.conversations import BUNDLED_SUITE
from evaluation.datasets import read_data_set, read_file
from evaluation.fields import BadDataSet
from evaluation.measuring.checks import DEFAULT_CONTEXT_TOKENS, RunFailed, RunSettings
from evaluation.measuring.running import evaluate
from evaluation.metrics import METRICS, failures, missed_thresholds
from evaluation.models import Origin
from evaluation.printing import as_text
from evaluation.services.access import compare_runs, failures_of, get_run
from evaluation.services.data_sets import upload_data_set
from evaluation.services.runs import start_run
from memories.retrieval.request import FAST, THOROUGH
from tenants.actors import Actor
from tenants.errors import Refusal, WrongState
from tenants.scope import tenant_scope


class Command(BaseCommand):
    help = "Measure memory on a data set, in a scratch tenant that is removed afterwards."

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("file", type=Path, nargs="?", help="JSON Lines, one user on each line; by default the bundled suite")
        add("--mode", choices=[FAST, THOROUGH], default=FAST)
        add("--limit", type=_count, metavar="USERS", help="use only the first users")
        add("--context-tokens", type=_count, metavar="N", help="also measure a context of this size")
        for option, side in (("--fail-under", "below"), ("--fail-over", "above")):
            explained = f"exit with 1 if the metric is {side} the value; may be repeated"
            add(option, type=_threshold, action="append", default=[], metavar="METRIC=VALUE", help=explained)
        add("--failures", action="store_true", help="list the failed cases")
        add("--json", action="store_true", help="print one JSON object")
        add("--tenant", metavar="SLUG", help="store the run in this tenant")
        add("--data-set", metavar="NAME", help="with --tenant: one of its data sets, such as 'saved'")
        add("--baseline", type=UUID, metavar="RUN_ID", help="with --tenant: compare with this run")

    def handle(self, *args: Any, file: Path | None, **options: Any) -> None:
        if (options["data_set"] or options["baseline"]) and not options["tenant"]:
            raise CommandError("--data-set and --baseline need --tenant.")
        if file and options["data_set"]:
            raise CommandError("Give a file or --data-set, not both.")
        tokens = options["context_tokens"] or (None if file else DEFAULT_CONTEXT_TOKENS)
        settings = RunSettings(mode=options["mode"], limit=options["limit"], context_tokens=tokens)
        try:
            report = _stored(file, settings, options) if options["tenant"] else self._unstored(file, settings)
        except BadDataSet as error:
            raise CommandError(str(error)) from None
        except Refusal as refusal:
            raise CommandError(refusal.detail) from None
        if not options["failures"]:
            del report["failures"]
        metrics = report.pop("metrics")
        report |= {"mode": settings.mode, **metrics}
        text, encoding = json.dumps(report) if options["json"] else as_text(report), self.stdout.encoding or "utf-8"
        self.stdout.write(text.encode(encoding, "backslashreplace").decode(encoding))  # A CI log may be ASCII.
        if missed := missed_thresholds(metrics, least=dict(options["fail_under"]), most=dict(options["fail_over"])):
            raise CommandError(f"{'; '.join(missed)}.")

    def _unstored(self, file: Path | None, settings: RunSettings) -> dict[str, Any]:
        conversations = read_data_set(file or BUNDLED_SUITE)[: settings.limit]
        try:
            findings = evaluate(
                conversations=conversations,
                settings=settings,
                on_progress=lambda done: self.stderr.write(f"{done} of {len(conversations)} users done", str),
            )
        except RunFailed as error:
            raise CommandError(f"{file or BUNDLED_SUITE}, {error}") from None
        failed = [{**asdict(check), "failed": names} for check in findings.checks if (names := failures(check.scores))]
        return {**findings.report(), "failures": failed}


def _stored(file: Path | None, settings: RunSettings, options: dict[str, Any]) -> dict[str, Any]:
    actor = command_line_actor(options["tenant"])
    with tenant_scope(actor.tenant_id):
        baseline = options["baseline"] and get_run(actor, options["baseline"])
    name = _uploaded(actor, file) if file else options["data_set"] or Origin.BUNDLED
    run = start_run(actor=actor, data_set=name, settings=settings, wake_worker=False)
    try:
        run_here(run)
    except CommandError as error:
        raise CommandError(run.problem or str(error)) from None
    with tenant_scope(actor.tenant_id):
        failed = [{**each.details, "scores": each.scores, "failed": each.failed} for each in failures_of(actor, run)]
        report = {"id": str(run.id), **run.report, "failures": failed}
        if baseline:
            report["comparison"] = [asdict(each) for each in compare_runs(run=run, baseline=baseline)]
    return report


def _uploaded(actor: Actor, file: Path) -> str:
    """The name follows the content, so the same file is stored once and a changed one anew."""
    data = read_file(file)
    name = f"{file.stem[:100]}-{hashlib.sha256(data).hexdigest()[:8]}"
    with suppress(WrongState):
        upload_data_set(actor=actor, name=name, data=data)
    return name


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError("must be a whole number above 0")
    return int(text)


def _threshold(text: str) -> tuple[str, float]:
    name, _, value = text.partition("=")
    if name not in METRICS:
        raise ArgumentTypeError(f"'{name}' is no metric. Choose from: {', '.join(METRICS)}")
    with suppress(ValueError):
        if math.isfinite(float(value)):
            return name, float(value)
    raise ArgumentTypeError(f"give a number, as in {name}=0.8")
