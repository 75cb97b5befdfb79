"""A request's own downloader is a live object, so the queue holds a name for it."""

from uuid import uuid4

from webmagic_scrapy.roles import Downloader

_known: dict[str, Downloader] = {}


def downloader_name(downloader: Downloader) -> str:
    """Make the downloader known to this process, and return its name."""
    if "_queue_name" not in vars(downloader):
        vars(downloader)["_queue_name"] = f"{type(downloader).__qualname__}#{uuid4().hex[:8]}"
    name: str = vars(downloader)["_queue_name"]
    _known[name] = downloader
    return name


def find_downloader(name: str) -> Downloader:
    """The very downloader if this process named it, or else its only one of that class."""
    if name in _known:
        return _known[name]
    kind = name.partition("#")[0]
    alike = [known for known in list(_known.values()) if type(known).__qualname__ == kind]
    if len(alike) != 1:
        raise LookupError(
            f"it needs a {kind}, and this worker has {len(alike)}; list exactly one in the "
            "spider's downloaders"
        )
    return alike[0]
