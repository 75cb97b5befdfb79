"""The jobs as Prometheus metrics, read from the store at each scrape."""

from collections.abc import Iterator
from typing import get_args

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from webmagic_scrapy.control.directory import JobDirectory
from webmagic_scrapy.control.job import State
from webmagic_scrapy.errors import StoreError

CONTENT_TYPE = CONTENT_TYPE_PLAIN_0_0_4

_JOB_LABEL = "crawl_job"  # Prometheus keeps "job" for the scrape's own name.
_STAGES = ("waiting", "in_progress", "delayed", "done", "failed")
_JOB_GAUGES = {
    "batch": ("batch", "The number of the open batch, or else of the last one."),
    "kept_failures": ("kept_failures", "The length of the failed list."),
    "workers": ("workers", "Workers that are alive."),
    "requests_per_second": ("rate", "Requests ended per second, over about ten seconds."),
}


def exposition(directory: JobDirectory) -> bytes:
    return generate_latest(_JobCollector(directory))


class _JobCollector(Collector):
    def __init__(self, directory: JobDirectory) -> None:
        self._directory = directory

    def collect(self) -> Iterator[GaugeMetricFamily]:
        try:
            families = [*self._store_gauges(), *self._job_gauges()]
        except StoreError:  # The scrape still succeeds, so an alert can tell which part is down.
            families = []
        yield GaugeMetricFamily("webmagic_store_up", "1 if the store answers.", bool(families))
        yield from families

    def _store_gauges(self) -> Iterator[GaugeMetricFamily]:
        usage = self._directory.usage()
        used = "Redis's memory in use, or the size of the job folder's databases."
        yield GaugeMetricFamily("webmagic_store_used_bytes", used, usage.used_bytes)
        yield GaugeMetricFamily(
            "webmagic_store_limit_bytes", "Redis's maxmemory.", usage.limit_bytes
        )

    def _job_gauges(self) -> Iterator[GaugeMetricFamily]:
        statuses = self._directory.statuses()
        requests = _gauge("requests", "The batch's requests at each stage.", "stage")
        states = _gauge("state", "1 for the state that the job is in.", "state")
        for name, status in statuses.items():
            for stage in _STAGES:
                requests.add_metric([name, stage], getattr(status, stage))
            for state in get_args(State):
                states.add_metric([name, state], status.state == state)
        yield from (requests, states)
        for metric, (attribute, meaning) in _JOB_GAUGES.items():
            family = _gauge(metric, meaning)
            for name, status in statuses.items():
                family.add_metric([name], getattr(status, attribute))
            yield family


def _gauge(name: str, meaning: str, *labels: str) -> GaugeMetricFamily:
    return GaugeMetricFamily(f"webmagic_{name}", meaning, labels=[_JOB_LABEL, *labels])
