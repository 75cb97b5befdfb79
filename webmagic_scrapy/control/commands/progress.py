"""A job's status as people read it, once or as it changes."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from webmagic_scrapy.control.commands.terminal import ADVICE, counted, one_line
from webmagic_scrapy.control.job import State, Status
from webmagic_scrapy.control.reports import seconds_left

_COLOURS: dict[State, str] = {"running": "green", "idle": "blue"}


def summary(status: Status) -> str:
    ended = status.done + status.failed
    parts = [f"{ended:,} of {status.total:,} ({ended * 100 // max(status.total, 1)}%)"]
    if status.failed:
        parts.append(f"{status.failed:,} failed")
    if (left := seconds_left(status)) is not None:
        parts += [f"{status.rate:,.1f}/s", f"{timedelta(seconds=left)} left"]
    return ", ".join(parts)


def show(name: str, status: Status) -> None:
    console = Console()
    console.print(_view(name, status, bar=console.is_terminal))


@contextmanager
def live_view(name: str, *, stderr: bool = False) -> Iterator[Callable[[Status], None]]:
    """Redraws on a terminal. Anywhere else it writes a line for each change."""
    console = Console(stderr=stderr)
    last_line = ""

    def write_line(status: Status) -> None:
        nonlocal last_line
        if (line := f"{name}: {status.state}, {summary(status)}") != last_line:
            console.out(last_line := line, highlight=False)

    if not console.is_terminal:
        yield write_line
        return
    with Live(console=console, auto_refresh=False, transient=stderr) as live:
        yield lambda status: live.update(_view(name, status, bar=True), refresh=True)


def _view(name: str, status: Status, *, bar: bool) -> RenderableType:
    state = (status.state, _COLOURS.get(status.state, "yellow"))
    parts: list[RenderableType] = [
        Text.assemble((name, "bold"), ": ", state, f", batch {status.batch}")
    ]
    if bar:
        parts.append(line := Table.grid())
        ended = status.done + status.failed
        line.add_row(ProgressBar(max(status.total, 1), ended, width=50, complete_style="green"))
    parts += [Text(summary(status)), counts := Table.grid(padding=(0, 2))]
    counts.add_column(style="dim")
    counts.add_column(justify="right")
    for count in (
        "waiting",
        "in_progress",
        "delayed",
        "done",
        "failed",
        "kept_failures",
        "workers",
    ):
        counts.add_row(f"  {count.replace('_', ' ')}", f"{getattr(status, count):,}")
    for worker in sorted(status.worker_info, key=lambda worker: (worker.host, worker.pid)):
        who = f"{one_line(worker.host)}, pid {worker.pid}, {counted(worker.threads, 'thread')}"
        parts.append(Text(f"    {who}, {worker.rate:,.1f}/s"))
    if advice := ADVICE.get(status.state):
        parts.append(Text(advice))
    return Group(*parts)
