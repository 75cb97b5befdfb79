"""Process-wide tuning, for when the process is the crawl's and no one else's."""

import asyncio
import gc
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager


def is_scrapy_command() -> bool:
    return "scrapy.cmdline" in sys.modules and threading.current_thread() is threading.main_thread()


def has_running_loop() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True


def is_standalone_script() -> bool:
    """Whether nothing else can be going on in this process while the caller waits for a crawl."""
    others = [t for t in threading.enumerate() if not t.name.startswith("webmagic-")]
    return others == [threading.main_thread()] and not has_running_loop()


@contextmanager
def frozen_heap(*, when: bool) -> Iterator[None]:
    """Spare the garbage collector from walking every imported module, a sixth of a crawl's CPU."""
    ours = when and not gc.get_freeze_count()
    if ours:
        gc.freeze()
    try:
        yield
    finally:
        if ours:
            gc.unfreeze()
