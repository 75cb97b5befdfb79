"""The package's error family."""


class WebMagicError(Exception):
    """Base of every error that this package raises on purpose."""


class ConfigurationError(WebMagicError, ValueError):
    """A setting, spider attribute or component is wrong. The message gives the fix."""


class InvalidRequestError(WebMagicError, ValueError):
    """A request cannot be queued: its URL is not http(s), or a part of it cannot be stored."""


class SelectorError(WebMagicError, ValueError):
    """A selector is malformed, or does not apply to what it was called on."""


class LimitError(WebMagicError, ValueError):
    """Input is past a stated limit of size or nesting."""
