"""Chooses and loads the embedding model that a configuration names."""

from dataclasses import dataclass, field
from pathlib import Path

from memories.providers import DEFAULT_MODEL
from memories.providers.embedder import Embedder, EmbedderUnavailable

# Pinned, so that every installation makes the same vectors under this name.
REVISIONS = {DEFAULT_MODEL: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"}


@dataclass(frozen=True)
class EmbedderConfig:
    """`model` is a hub name or a folder; with `url`, it is the name that the endpoint knows."""

    model: str = DEFAULT_MODEL
    cache_dir: Path = Path("~/.cache/memplatform")
    url: str = ""
    api_key: str = field(default="", repr=False)
    dimensions: int | None = None
    batch: int = 10


def load_embedder(config: EmbedderConfig) -> Embedder:
    try:
        return _load_remote(config) if config.url else _load_local(config)
    except EmbedderUnavailable:
        raise
    except Exception as error:  # The hub, safetensors and onnxruntime share no narrower base class.
        cause = f"{type(error).__name__}: {error}"
        raise EmbedderUnavailable(f"The embedding model {config.model!r} could not be loaded. {cause}") from error


def _load_remote(config: EmbedderConfig) -> Embedder:
    # Each kind is imported on demand, so that a process holds only the libraries that it uses.
    from memories.providers.remote import RemoteEmbedder

    if config.batch < 1:
        raise EmbedderUnavailable("The embedding batch size must be at least 1.")
    return RemoteEmbedder(
        url=config.url,
        model=config.model,
        api_key=config.api_key,
        dimensions=config.dimensions or None,
        batch=config.batch,
    )


def _load_local(config: EmbedderConfig) -> Embedder:
    from memories.providers.local import LocalEmbedder
    from memories.providers.model_files import prepare_model

    cache_dir = Path(config.cache_dir).expanduser()
    files = prepare_model(model=config.model, cache_dir=cache_dir, revision=REVISIONS.get(config.model))
    embedder = LocalEmbedder(files)
    if config.dimensions and config.dimensions != embedder.dimensions:
        raise EmbedderUnavailable(f"The embedding model has {embedder.dimensions} dimensions, not {config.dimensions}.")
    return embedder
