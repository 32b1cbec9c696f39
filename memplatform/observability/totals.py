"""The counts of the whole deployment: each process adds what it has newly counted to one hash in the broker.

So any web server can answer a scrape, on any host, and a process that ends takes nothing away and leaves no series.
"""

import json
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, cast
from uuid import uuid4

import redis
from prometheus_client import CollectorRegistry, Metric

from memories.monitoring import metrics
from tenants.broker import broker

TOTALS = "memplatform:metrics"
INTERVAL_SECONDS = 2
RECEIPT_SECONDS = 3600

# A batch whose reply was lost is sent again, and its receipt keeps it from counting twice.
_ADD = """
if redis.call('GET', KEYS[2]) == ARGV[1] then return end
for at = 3, #ARGV, 2 do redis.call('HINCRBYFLOAT', KEYS[1], ARGV[at], ARGV[at + 1]) end
redis.call('SET', KEYS[2], ARGV[1], 'EX', ARGV[2])
"""

Labels = tuple[tuple[str, str], ...]
Series = tuple[str, Labels]  # a metric, and its labels
Parts = dict[tuple[str, str], float]  # by the sample's name, and its bucket if it is one


class Publisher:
    def __init__(self, registry: CollectorRegistry) -> None:
        self._registry = registry
        self._receipt = f"{TOTALS}:receipt:{uuid4().hex}"
        self._batched: dict[Series, Parts] = {}
        self._unconfirmed: list[str] = []
        self._batches = 0
        self._lock = threading.Lock()

    def start(self) -> None:
        threading.Thread(target=self._keep_publishing, name="metrics", daemon=True).start()

    def publish(self) -> None:
        """While the broker is down the counts wait in the registry, which does not grow with them."""
        with self._lock, suppress(redis.RedisError):
            self._send()
            self._batch()
            self._send()

    def _keep_publishing(self) -> None:
        while True:
            time.sleep(INTERVAL_SECONDS)
            self.publish()

    def _batch(self) -> None:
        counted = _counted(self._registry)
        for series, parts in counted.items():
            before = self._batched.get(series, {})
            if parts != before:
                # Unchanged buckets too, so that a histogram is whole even in a broker that has lost its data.
                for part, value in parts.items():
                    self._unconfirmed += [json.dumps([*series, *part]), repr(value - before.get(part, 0))]
        self._batched = counted
        self._batches += 1

    def _send(self) -> None:
        if self._unconfirmed:
            broker().eval(_ADD, 2, TOTALS, self._receipt, str(self._batches), str(RECEIPT_SECONDS), *self._unconfirmed)
            self._unconfirmed = []


publisher = Publisher(metrics.registry)


def read_totals(registry: CollectorRegistry) -> Iterator[Metric]:
    """The registry's metrics, with the values of every process added up. Raises RedisError."""
    totals = defaultdict(dict, {series: dict.fromkeys(parts, 0.0) for series, parts in _counted(registry).items()})
    for field, value in cast(dict[Any, Any], broker().hgetall(TOTALS)).items():
        metric, labels, sample, bucket = json.loads(field)
        totals[metric, tuple(map(tuple, labels))][sample, bucket] = float(value)
    families = {each.name: Metric(each.name, each.documentation, each.type) for each in registry.collect()}
    for (metric, labels), parts in sorted(totals.items()):
        if metric in families:  # Another version may have counted other things.
            for sample, bucket in sorted(parts, key=lambda part: (part[0], float(part[1] or 0))):
                named = dict(labels) | ({"le": bucket} if bucket else {})
                families[metric].add_sample(sample, named, parts[sample, bucket])
    return iter(families.values())


def _counted(registry: CollectorRegistry) -> dict[Series, Parts]:
    counted: dict[Series, Parts] = defaultdict(dict)
    for metric in registry.collect():
        for sample in metric.samples:
            if not sample.name.endswith("_created"):
                labels = tuple(pair for pair in sample.labels.items() if pair[0] != "le")
                counted[metric.name, labels][sample.name, sample.labels.get("le", "")] = sample.value
    return dict(counted)
