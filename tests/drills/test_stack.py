from drills.stack import stack_environment


def test_a_drill_inherits_the_cache_but_no_server_or_limit(monkeypatch):
    named = ("DATABASE_URL", "OTEL_EXPORTER_OTLP_ENDPOINT", "MEMPLATFORM_WRITES_PER_DAY", "MEMPLATFORM_HTTPS")
    for name in (*named, "MEMPLATFORM_CACHE_DIR"):
        monkeypatch.setenv(name, "1")

    env = stack_environment()

    assert {env[name] for name in named} == {""}
    assert "MEMPLATFORM_CACHE_DIR" not in env
