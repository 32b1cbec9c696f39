from uuid import uuid4

import pytest
import redis
from django.test import Client, override_settings
from prometheus_client import CollectorRegistry, Counter, Histogram

from evaluation.measuring.scratch import scratch_tenant
from memories.llm import get_chat_model
from memories.providers.chat import ChatUnavailable
from memories.services.messages import IncomingMessage, add_messages
from memories.services.remembering import Statement, remember
from memplatform.heartbeat import broker
from memplatform.observability import backlogs, totals
from tenants.scope import tenant_scope
from tests.stubs.chat import Answer, ChatServer
from tests.stubs.monitoring import Scrape

TOKEN = "scraper"


@pytest.fixture
def scrape(db, settings):
    settings.MEMPLATFORM_METRICS_TOKEN = TOKEN
    return lambda: Scrape(Client().get("/metrics", headers={"Authorization": f"Bearer {TOKEN}"}).text)


@pytest.fixture
def growth(scrape):
    before = scrape()
    return lambda name, **labels: scrape()(name, **labels) - before(name, **labels)


class Process:
    """As much of a process as metrics know: a registry and its publisher."""

    def __init__(self, name):
        self.registry = CollectorRegistry()
        self.counter = Counter(f"{name}_done", "", registry=self.registry)
        self.histogram = Histogram(f"{name}_took", "", buckets=(2, 10), registry=self.registry)
        self.publish = totals.Publisher(self.registry).publish

    def sees(self):
        return [[sample.value for sample in family.samples] for family in totals.read_totals(self.registry)]


@pytest.fixture
def start(db):
    name = f"test_{uuid4().hex}"
    return lambda: Process(name)


@pytest.mark.parametrize(
    ("token", "sent", "status"), [("", "Bearer ", 404), (TOKEN, "", 401), (TOKEN, "Bearer é", 401), (TOKEN, TOKEN, 401)]
)
def test_metrics_need_their_token(settings, token, sent, status):
    settings.MEMPLATFORM_METRICS_TOKEN = token

    assert Client().get("/metrics", headers={"Authorization": sent}).status_code == status


def test_searches_hits_and_scores_are_counted(api, growth):
    api.remember("I keep bees.")

    [best] = api.search("bees")
    api.search("bees", user_id="nobody")

    assert growth("searches_total", kind="search") == 2
    assert growth("search_hits_total") == growth("search_results_total") == 1
    assert growth("search_top_score_sum") == pytest.approx(best["score"], abs=0.001)
    assert growth("http_requests_total", method="POST", route="/api/v1/search/", status="200") == 2
    assert growth("http_request_duration_seconds_count", route="/api/v1/search/") == 2


def test_writes_are_counted_by_outcome(api, growth):
    api.say("I live in Paris.")
    api.say("I moved to Rome.")
    api.remember("I keep bees.")

    assert growth("writes_total", outcome="created") == 2
    assert growth("writes_total", outcome="replaced") == 1
    assert growth("messages_total") == growth("job_attempts_total", kind="messages", outcome="completed") == 2


def test_what_is_rolled_back_or_evaluated_is_not_counted(actor, growth):
    statement = Statement(user_id="u1", content="I keep bees.")

    def fail():
        with tenant_scope(actor.tenant_id):
            remember(actor=actor, statement=statement)
            raise LookupError

    with pytest.raises(LookupError):
        fail()
    with scratch_tenant({}) as evaluator:
        remember(actor=evaluator, statement=statement)

    assert growth("writes_total") == 0


def test_callers_cannot_add_series(api, scrape):
    def stray():
        for path in (f"/{uuid4()}", f"/api/v1/{uuid4()}/", f"/v1/memories/{uuid4()}/"):
            api.request(uuid4().hex, path)
        return len(scrape().samples)

    assert stray() == stray()


def test_llm_tokens_count_in_failed_calls_too(growth):
    with ChatServer("Hello.", Answer("Hel", finish_reason="length")) as server, override_settings(**server.settings):
        answer = get_chat_model().complete([], max_tokens=5)
        with pytest.raises(ChatUnavailable) as failure:
            get_chat_model().complete([], max_tokens=5)

    assert growth("llm_tokens_total", type="prompt") == answer.prompt_tokens + failure.value.prompt_tokens
    assert growth("llm_tokens_total", type="completion") > answer.completion_tokens > 0
    assert growth("llm_calls_total", outcome="failed") == 1


def test_a_waiting_job_shows_as_lag_even_with_the_broker_down(actor, scrape, broker_outage):
    before = scrape()("queue_jobs")
    add_messages(actor=actor, user_id="u1", messages=[IncomingMessage(role="user", content="Hi.")], wake_worker=False)
    broker_outage()

    during = scrape()

    assert during("queue_jobs") == before + 1
    assert 0 < during("queue_lag_seconds") < 3600
    assert (during.values("up", part="broker"), during.values("up", part="database")) == ([0], [1])
    assert during.values("searches_total") == []


def test_the_review_backlog_sums_tenants_and_a_scrape_visits_none(api, other_api, scrape, django_assert_num_queries):
    def backlog():
        broker().delete(backlogs.REVIEW_PAUSE)
        backlogs.count_review_backlog()
        with django_assert_num_queries(2):
            return scrape()("review_backlog", type="contradiction")

    before = backlog()
    for each in (api, other_api):
        each.remember("The port is 1.", entity="gateway", key="port", value=1, source="system")
        each.remember("The port is 2.", entity="gateway", key="port", value=2, source="user")

    assert backlog() == before + 2


def test_processes_add_up_and_an_ended_one_takes_nothing_away(start):
    for seconds in (1, 5, 50):
        process = start()
        process.counter.inc(2)
        process.histogram.observe(seconds)
        process.publish()
        process.publish()

    assert start().sees() == [[6], [1, 2, 3, 3, 56]]


def test_counts_wait_out_an_outage(start, broker_outage):
    process, end = start(), broker_outage()
    for _ in range(3):
        process.counter.inc()
        process.publish()

    end()
    process.publish()

    assert process.sees()[0] == [3]


def test_a_batch_whose_reply_is_lost_counts_once(start, monkeypatch):
    process, send = start(), broker().eval

    def unanswered(*arguments):
        send(*arguments)
        raise redis.TimeoutError

    process.counter.inc()
    with monkeypatch.context() as patch:
        patch.setattr(broker(), "eval", unanswered)
        process.publish()
    process.counter.inc()
    process.publish()

    assert process.sees()[0] == [2]


def test_a_broker_that_lost_its_data_starts_again_from_zero(start):
    process = start()
    process.histogram.observe(1)
    process.publish()

    broker().delete(totals.TOTALS)
    process.histogram.observe(5)
    process.publish()

    assert process.sees() == [[0], [0, 1, 1, 1, 5]]
