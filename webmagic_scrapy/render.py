"""Options for pages that need a browser."""

from dataclasses import dataclass

from webmagic_scrapy.errors import ConfigurationError

RESOURCE_TYPES = ("image", "media", "font", "stylesheet", "script", "xhr", "frame")


@dataclass(frozen=True)
class Render:
    """How to load a page in Chromium. Plain data, so that it can wait in a queue."""

    wait_for: str | None = None
    """A CSS selector. The page is returned as soon as it is present."""
    timeout: int = 30_000
    """The hard deadline, in milliseconds."""
    block: tuple[str, ...] = ("image", "media", "font")
    """Resource types that are never fetched."""

    def __post_init__(self) -> None:
        if self.wait_for is not None and not (isinstance(self.wait_for, str) and self.wait_for):
            raise ConfigurationError(f"wait_for takes a CSS selector, not {self.wait_for!r}")
        if not isinstance(self.timeout, int) or self.timeout <= 0:
            raise ConfigurationError(f"timeout takes milliseconds above 0, not {self.timeout!r}")
        object.__setattr__(self, "block", tuple(self.block))
        if not set(self.block) <= set(RESOURCE_TYPES):
            raise ConfigurationError(f"block takes a list of {', '.join(RESOURCE_TYPES)}")
