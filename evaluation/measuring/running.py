"""Takes conversations through all three levels, in a scratch tenant."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from evaluation.conversations import Conversation
from evaluation.measuring.asking import Interview
from evaluation.measuring.checks import Findings, RunFailed, RunSettings
from evaluation.measuring.loading import load_messages, make_writes
from evaluation.measuring.scratch import scratch_tenant
from evaluation.measuring.storage import check_extraction, check_review
from tenants.actors import Actor
from tenants.errors import Refusal


def evaluate(
    *, conversations: Sequence[Conversation], settings: RunSettings, on_progress: Callable[[int], None]
) -> Findings:
    """For conversations that belong to no tenant."""
    with scratch_tenant({}) as actor:
        return measure(actor=actor, conversations=conversations, settings=settings, on_progress=on_progress)


def measure(
    *, actor: Actor, conversations: Sequence[Conversation], settings: RunSettings, on_progress: Callable[[int], None]
) -> Findings:
    """`actor` is a scratch tenant's. `on_progress` is told how many conversations are done, and may raise to stop."""
    findings = Findings(users=len(conversations), messages=sum(len(each.messages) for each in conversations))
    interviews = []
    for done, conversation in enumerate(conversations, start=1):
        with _naming_the_line(conversation):
            findings.warnings |= load_messages(actor, conversation)
            findings.checks += check_extraction(actor, conversation)
            written = make_writes(actor, conversation)
            findings.checks += check_review(actor, conversation, written)
            interviews.append(Interview(actor, conversation, written, settings))
            findings.checks += map(interviews[-1].ask, conversation.questions)
        on_progress(done)
    # Last, when all that could leak is there.
    for interview in interviews:
        with _naming_the_line(interview.conversation):
            findings.checks += map(interview.probe, interview.conversation.probes)
        findings.warnings |= interview.warnings
    return findings


@contextmanager
def _naming_the_line(conversation: Conversation) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        raise RunFailed(f"line {conversation.line}: {refusal.detail}") from None
