"""The reranking model of this process, as the settings name it. Only a thorough search loads it."""

import threading
import time
from concurrent.futures import Future
from dataclasses import dataclass, field
from pathlib import Path

from django.conf import settings

from memories.providers.reranker import Reranker, RerankerUnavailable, load_reranker

RETRY_SECONDS = 30.0
# Longer than loading from the cache takes. A first download goes on in the background.
WAIT_SECONDS = 10.0


@dataclass
class _Attempt:
    model: str
    cache_dir: Path
    outcome: Future[Reranker] = field(default_factory=Future)
    started_at: float = field(default_factory=time.monotonic)
    retry_at: float = float("inf")

    def run(self) -> None:
        try:
            self.outcome.set_result(load_reranker(model=self.model, cache_dir=self.cache_dir))
        except RerankerUnavailable as error:
            self.retry_at = time.monotonic() + RETRY_SECONDS
            self.outcome.set_exception(error)


_lock = threading.Lock()
_latest: _Attempt | None = None


def get_reranker(*, patient: bool = False) -> Reranker:
    """Loads on first use. Raises RerankerUnavailable after a failure and, unless `patient`, during a long load."""
    attempt = _attempt(settings.MEMPLATFORM_RERANKER_MODEL, Path(settings.MEMPLATFORM_CACHE_DIR))
    try:
        error = attempt.outcome.exception(None if patient else attempt.started_at + WAIT_SECONDS - time.monotonic())
    except TimeoutError:
        raise RerankerUnavailable("The reranking model is still loading.") from None
    if error:
        # Raising the stored error again would keep every caller's frames, with their text, in its traceback.
        raise RerankerUnavailable(str(error))
    return attempt.outcome.result()


def _attempt(model: str, cache_dir: Path) -> _Attempt:
    global _latest
    with _lock:
        if (
            not _latest
            or (_latest.model, _latest.cache_dir) != (model, cache_dir)
            or _latest.retry_at < time.monotonic()
        ):
            _latest = _Attempt(model, cache_dir)
            threading.Thread(target=_latest.run, name="load-reranker", daemon=True).start()
        return _latest
