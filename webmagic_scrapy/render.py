"""Options for pages that need a browser."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Render:
    """How to load a page in Chromium. Plain data, so that it can wait in a queue."""

    wait_for: str | None = None
    """A CSS selector. The page is returned as soon as it is present."""
    timeout: int = 30_000
    """The hard deadline, in milliseconds."""
    block: tuple[str, ...] = ("image", "media", "font")
    """Resource types that are never fetched."""
