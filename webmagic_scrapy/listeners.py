"""Ready-made listeners."""

from __future__ import annotations

import logging
import time
from collections.abc import Mapping
from typing import TYPE_CHECKING

from webmagic_scrapy.pipelines.delivery import (
    Backoff,
    DeliveryError,
    TryAgainError,
    require_positive,
)
from webmagic_scrapy.pipelines.endpoint import Endpoint, Trust
from webmagic_scrapy.pipelines.names import digest
from webmagic_scrapy.pipelines.text import to_json
from webmagic_scrapy.roles import SpiderListener

if TYPE_CHECKING:
    from webmagic_scrapy.task import Task

__all__ = ["WebhookListener"]

logger = logging.getLogger(__name__)


class WebhookListener(SpiderListener):
    """Posts each finished batch's summary as JSON."""

    def __init__(
        self,
        url: str,
        *,
        headers: Mapping[str, str] | None = None,
        tls: Trust = None,
        attempts: int = 8,
        retry_seconds: float = 1.0,
        timeout_seconds: float = 10.0,
    ) -> None:
        require_positive(attempts=attempts, retry_seconds=retry_seconds)
        self._endpoint = Endpoint(url, headers or {}, tls, timeout_seconds)
        self._attempts = attempts
        self._retry_seconds = retry_seconds

    def summary(self, task: Task) -> dict[str, object]:
        """The request's body. Override this for a receiver that wants another shape."""
        return {
            "event": "batch_finished",
            "job": task.uuid,
            "batch_id": task.batch_id,
            "total": task.total,
            "done": task.done,
            "failed": task.failed,
            "seeding_cut_short": task.seeding_cut_short,
            "started_at": task.started_at,
            "finished_at": task.finished_at,
        }

    def on_finish(self, task: Task) -> None:
        body = to_json(self.summary(task), keep_nulls=True)
        try:
            self._post_with_retries(body, _idempotency_key(task))
        except DeliveryError as error:
            raise DeliveryError(
                f"the webhook was not told of batch {task.batch_id} of {task.uuid!r}: {error}"
            ) from None

    def _post_with_retries(self, body: bytes, key: str) -> None:
        backoff = Backoff(self._retry_seconds)
        for _ in range(self._attempts - 1):
            try:
                return self._post(body, key)
            except TryAgainError as error:
                pause = backoff.pause_after(error)
                logger.warning("The webhook will be tried again in %.1f s: %s", pause, str(error))
                time.sleep(pause)
        return self._post(body, key)

    def _post(self, body: bytes, key: str) -> None:
        endpoint = self._endpoint
        headers = {
            "Content-Type": "application/json",
            "Idempotency-Key": key,
            "User-Agent": "webmagic-scrapy",
        }
        answer = endpoint.post(endpoint.path, endpoint.query, body, headers)
        if not 200 <= answer.status < 300:
            raise DeliveryError(endpoint.describe(answer))

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self._endpoint.origin}>"


def _idempotency_key(task: Task) -> str:
    """The same in every worker. The start time counts because a new store numbers from 1 again."""
    return digest(f"{task.uuid}\n{task.batch_id}\n{task.started_at:.3f}".encode())
