"""Scrapy signals that this package sends. Handlers may be ``async def``."""

batch_finished = object()
"""Sent in one worker when a batch is over. Arguments: ``task``, ``spider``."""

spider_completed = object()
"""Sent in each worker as it ends. Arguments: ``task``, ``reason``, ``spider``."""
