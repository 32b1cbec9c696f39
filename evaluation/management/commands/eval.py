import json
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from evaluation.datasets import BadDataSet, read_data_set
from evaluation.metrics import Answer, summarise
from evaluation.running import RunFailed, evaluate


class Command(BaseCommand):
    help = "Measure search on a data set, in a scratch tenant that is removed afterwards."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="JSON Lines: one user's messages and questions on each line")
        parser.add_argument("--context-tokens", type=int, help="also see whether a context of this size holds evidence")
        parser.add_argument("--mode", choices=["fast", "thorough"], default="fast")
        parser.add_argument("--limit", type=int, help="use only the first users")
        parser.add_argument("--json", action="store_true", help="print one JSON object")

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        try:
            conversations = read_data_set(file)[: options["limit"]]
            run = evaluate(
                conversations=conversations,
                mode=options["mode"],
                context_tokens=options["context_tokens"],
                on_progress=lambda done: self.stderr.write(f"{done} of {len(conversations)} users done", str),
            )
        except BadDataSet as error:
            raise CommandError(str(error)) from None
        except RunFailed as error:
            raise CommandError(f"{file}, {error}") from None
        report = {
            "users": len(conversations),
            "messages": sum(len(conversation.turns) for conversation in conversations),
            **_figures(run.answers),
            "categories": {name: _figures(answers) for name, answers in sorted(run.by_category.items()) if name},
            "warnings": sorted(run.warnings),
        }
        self.stdout.write(json.dumps(report) if options["json"] else _as_text(report))


def _figures(answers: list[Answer]) -> dict[str, float]:
    return {"questions": len(answers)} | {name: round(value, 4) for name, value in summarise(answers).items()}


def _as_text(report: dict[str, Any]) -> str:
    metrics = [name for name in report if "@" in name]
    lines = [f"Users: {report['users']:,}. Messages: {report['messages']:,}.", ""]
    lines.append("".join(f"{name:>12}" for name in ("questions", *metrics)))
    for label, row in (("all", report), *report["categories"].items()):
        lines.append(f"{row['questions']:>12,}" + "".join(f"{row[name]:>12.3f}" for name in metrics) + f"  {label}")
    return "\n".join([*lines, *(f"Warning: {warning}" for warning in report["warnings"])])
