"""Results and tasks to hand to a pipeline directly."""

from dataclasses import dataclass, field

from webmagic_scrapy import Request, ResultItems, Site, Task

TASK = Task("news", Site())
PATIENCE = 30
"""Seconds after which a wait has failed. No test measures time."""
NEVER = 3600


@dataclass
class Post:
    title: str | None
    tags: list[str] = field(default_factory=list)


@dataclass
class KeyedPost:
    slug: str | None
    title: str = ""

    def key(self):
        return self.slug


def results(target="https://example.com/a", models=(), **fields):
    result_items = ResultItems(fields)
    result_items.models = models
    return result_items.set_request(Request(target) if isinstance(target, str) else target)


def submit(pipeline, numbers):
    """Process one page for each number, with the field ``n``; return the futures."""
    return [pipeline.process(results(f"https://example.com/{n}", n=n), TASK) for n in numbers]


def errors_of(futures):
    return [future.exception(PATIENCE) for future in futures]
