from unittest.mock import Mock

import pytest
from django.test import override_settings

from memories import embedding
from memories.providers.embedder import EmbedderUnavailable
from tests.stubs.embeddings import EmbeddingServer


def test_embedder_is_shared_and_follows_the_settings():
    default = embedding.get_embedder()
    for model in ("first", "second", "third"):
        with EmbeddingServer(model=model) as server, override_settings(**server.settings):
            assert embedding.get_embedder().model_id == model
            assert embedding.warm_up()
        assert embedding.get_embedder() is default


@pytest.mark.parametrize(("pause", "attempts"), [(60, 1), (0, 2)])
def test_failed_load_is_tried_again_only_after_a_pause(settings, tmp_path, monkeypatch, pause, attempts):
    load = Mock(wraps=embedding.load_embedder)
    monkeypatch.setattr(embedding, "load_embedder", load)
    monkeypatch.setattr(embedding, "RETRY_SECONDS", pause)
    settings.MEMPLATFORM_EMBEDDING_MODEL = str(tmp_path)
    assert not embedding.warm_up()
    with pytest.raises(EmbedderUnavailable, match="no tokenizer"):
        embedding.get_embedder()
    assert load.call_count == attempts
