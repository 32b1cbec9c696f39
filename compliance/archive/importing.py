"""Import the product's own archive. It is safe to run again, and that is also how an interrupted one resumes."""

from collections.abc import Callable, Iterator
from typing import IO

from compliance.archive import conversations, provenance
from compliance.archive.batches import Adder, read_batches, store_named, store_owned
from compliance.archive.finishing import finish_memories, finish_messages
from compliance.archive.lineage import lineage
from compliance.archive.owners import add_namespace, add_person
from compliance.archive.reading import Archive, open_archive
from compliance.archive.records import add_memory
from compliance.archive.report import ArchivePreview, ArchiveReport, RowError
from compliance.archive.run import Run
from tenants.actors import Actor
from tenants.rights import Scope

__all__ = ["ArchivePreview", "ArchiveReport", "RowError", "import_archive", "inspect_archive"]

CONVERSATIONS: dict[str, Adder] = {
    "sessions": conversations.add_session,
    "messages": conversations.add_message,
    "state": conversations.add_state,
}
AFTER_MEMORIES: dict[str, Adder] = {
    "revisions": provenance.add_revision,
    "evidence": provenance.add_evidence,
    "derivations": provenance.add_derivation,
    "fingerprints": provenance.add_fingerprint,
    "conflicts": provenance.add_conflict,
    "summary_lines": conversations.add_summary_line,
}
IMPORTED = ("namespaces", "people", *CONVERSATIONS, "memories", *AFTER_MEMORIES)


def inspect_archive(file: IO[bytes]) -> ArchivePreview:
    """Verify a seekable file and say what it holds. Raises Invalid. It touches no database."""
    return _preview(open_archive(file))


def import_archive(
    *, actor: Actor, file: IO[bytes], on_progress: Callable[[int, int], None] | None = None
) -> ArchiveReport:
    """Call it outside any transaction. `on_progress(done, total)` is called between batches, and may raise to stop.

    A file that is unsound as a whole raises Invalid before anything is stored. A bad row goes into the report.
    """
    if not actor.can(Scope.SHARED_WRITE, shared=True):
        actor.require(Scope.WRITE)
    archive = open_archive(file)
    run = Run(actor, archive, ArchiveReport(total=sum(_preview(archive).counts.values())))
    for _ in _steps(run):
        if on_progress:
            on_progress(run.report.done, run.report.total)
    return run.report


def _preview(archive: Archive) -> ArchivePreview:
    counts = {name: archive.counts.get(name, 0) for name in IMPORTED}
    others = {name: count for name, count in archive.counts.items() if name not in IMPORTED}
    return ArchivePreview(archive.version, archive.created_at, archive.scope, counts, others)


def _steps(run: Run) -> Iterator[None]:
    """Yields after each committed batch."""
    yield
    for batch in read_batches(run, "memories", report_errors=False):
        run.memories.update(lineage(row.id) for _, row in batch)
    for batch in read_batches(run, "namespaces", report_errors=True):
        store_named(run, "namespaces", batch, add_namespace)
    for batch in read_batches(run, "people", report_errors=True):
        store_named(run, "people", batch, add_person)
        yield
    yield from _owned(run, CONVERSATIONS)
    # Summaries come last, once it is known whether any fact behind them has ended here.
    for summaries in (False, True):
        for batch in read_batches(run, "memories", report_errors=not summaries):
            store_owned(run, "memories", [(n, r) for n, r in batch if r.summarises_session == summaries], add_memory)
            yield
    yield from _owned(run, AFTER_MEMORIES)
    for name, finish in (("memories", finish_memories), ("messages", finish_messages)):
        for batch in read_batches(run, name, report_errors=False):
            finish(run, batch)
            yield


def _owned(run: Run, adders: dict[str, Adder]) -> Iterator[None]:
    for name, add in adders.items():
        for batch in read_batches(run, name, report_errors=True):
            store_owned(run, name, batch, add)
            yield
