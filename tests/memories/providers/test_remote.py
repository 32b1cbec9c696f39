import numpy as np
import pytest

from memories.providers import remote
from memories.providers.embedder import EmbedderUnavailable
from memories.providers.loading import EmbedderConfig, load_embedder
from tests.stubs.embeddings import EmbeddingServer

TEXTS = [f"fact number {number}" for number in range(23)]


@pytest.fixture
def server():
    with EmbeddingServer() as running:
        yield running


def connect(server, **options):
    return load_embedder(EmbedderConfig(**{"model": server.model, "url": server.url, **options}))


def batch_sizes(server):
    return [len(request["input"]) for request in server.requests]


def test_each_text_gets_its_own_vector_whatever_the_order_of_the_answer(server):
    server.rewrite = lambda items: items[::-1]
    vectors = connect(server).embed_passages(TEXTS)
    np.testing.assert_allclose(vectors, [server.vector(text) for text in TEXTS], atol=1e-6)
    assert batch_sizes(server) == [10, 10, 3]


def test_refused_batch_is_halved_and_the_size_remembered(server):
    server.max_batch = 4
    embedder = connect(server)
    assert len(embedder.embed_passages(TEXTS)) == len(TEXTS)
    server.requests.clear()
    embedder.embed_passages(TEXTS)
    assert max(batch_sizes(server)) <= 4


def test_key_and_dimensions_are_sent_only_when_set(server):
    plain, sized = connect(server), connect(server, api_key="k", dimensions=16, url=f"{server.url}/embeddings/")
    plain.embed_queries(["a"])
    sized.embed_queries(["a"])
    sent = [(request["path"], request["authorization"], request.get("dimensions")) for request in server.requests]
    assert sent == [("/v1/embeddings", None, None), ("/v1/embeddings", "Bearer k", 16)]
    assert plain.model_id != sized.model_id


def test_e5_models_get_their_prefixes(server):
    embedder = connect(server, model="intfloat/multilingual-e5-large")
    embedder.embed_queries(["a"])
    embedder.embed_passages(["a"])
    assert [request["input"] for request in server.requests] == [["query: a"], ["passage: a"]]


def test_empty_and_broken_text_is_still_embedded(server):
    assert connect(server).embed_passages(["", " ", "a\ud800"]).shape == (3, 16)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ([{"index": 0, "embedding": [0.0, 0.0]}], "zero or non-finite"),
        ([{"index": 0, "embedding": [float("nan"), 1.0]}], "zero or non-finite"),
        ([{"index": 7, "embedding": [1.0]}], "not a list of embeddings"),
        ([{"index": 0, "embedding": "text"}], "not a list of embeddings"),
        (None, "not a list of embeddings"),
        ([], "one vector for each"),
    ],
)
def test_unusable_answer_is_refused(server, data, cause):
    server.rewrite = lambda items: data
    with pytest.raises(EmbedderUnavailable, match=cause):
        connect(server).embed_queries(["a"])


def test_change_of_length_is_refused(server):
    embedder = connect(server)
    embedder.embed_queries(["a"])
    server.dimensions = 32
    with pytest.raises(EmbedderUnavailable, match="32 dimensions, not 16"):
        embedder.embed_queries(["a"])


def test_endless_blank_lines_meet_the_deadline(server, monkeypatch):
    monkeypatch.setattr(remote, "QUERY_SECONDS", 0.2)
    server.stalls = True
    with pytest.raises(EmbedderUnavailable, match="in time"):
        connect(server).embed_queries(["a"])


def test_endpoint_is_left_alone_after_a_failure(server):
    embedder = connect(server)
    server.status = 503
    for _ in range(3):
        with pytest.raises(EmbedderUnavailable, match="503"):
            embedder.embed_queries(["a"])
    assert len(server.requests) == 1


def test_endpoint_is_used_again_after_the_pause(server, monkeypatch):
    monkeypatch.setattr(remote, "PAUSE_SECONDS", 0)
    embedder = connect(server)
    server.status = 503
    with pytest.raises(EmbedderUnavailable):
        embedder.embed_queries(["a"])
    server.status = 200
    assert embedder.embed_queries(["a"]).shape == (1, 16)


def test_refused_text_is_not_quoted_and_does_not_pause_others(server):
    embedder = connect(server)
    server.status = 400
    with pytest.raises(EmbedderUnavailable) as failure:
        embedder.embed_queries(["private words"])
    assert "private" not in str(failure.value)
    server.status = 200
    assert embedder.embed_queries(["a"]).shape == (1, 16)


def test_url_without_a_scheme_is_named_as_the_fault():
    with pytest.raises(EmbedderUnavailable, match="must start with http"):
        load_embedder(EmbedderConfig(url="models/v1"))
