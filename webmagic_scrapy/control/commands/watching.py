"""``jobs``, ``status`` and ``wait``."""

import math
import sys
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress

import click

from webmagic_scrapy.control.commands.exits import Exit
from webmagic_scrapy.control.commands.options import json_option, with_directory
from webmagic_scrapy.control.commands.terminal import say, say_json, say_table, warn
from webmagic_scrapy.control.directory import JobDirectory
from webmagic_scrapy.control.job import Job, Status
from webmagic_scrapy.control.reports import jobs_report, status_report, unfinished
from webmagic_scrapy.errors import StoreUnavailableError

View = AbstractContextManager[Callable[[Status], None]]

_REFRESH = 1.0


@click.command()
@with_directory
@json_option
def jobs(directory: JobDirectory, as_json: bool) -> None:
    """List the jobs and their progress."""
    if as_json:
        say_json(jobs_report(directory))
    elif statuses := directory.statuses():
        say_table(
            ("JOB", "STATE", "BATCH", "TOTAL", "LEFT", "DONE", "FAILED", "WORKERS", "RATE/S"),
            (
                (
                    name,
                    s.state,
                    s.batch,
                    s.total,
                    unfinished(s),
                    s.done,
                    s.failed,
                    s.workers,
                    float(s.rate),
                )
                for name, s in statuses.items()
            ),
        )
    else:
        warn(f"There are no jobs in {directory.place}.")


@click.command()
@with_directory
@click.argument("name", metavar="JOB")
@click.option("-w", "--watch", is_flag=True, help="Refresh each second until the batch finishes.")
@json_option
def status(directory: JobDirectory, name: str, watch: bool, as_json: bool) -> None:
    """Show a job's progress and workers.

    The counts are those of the open batch, or else of the last one.
    """
    job = directory.find(name)

    def print_json(status: Status) -> None:
        say_json(status_report(name, status))

    if watch:
        _follow(job, nullcontext(print_json) if as_json else _live_view(name), math.inf)
    elif as_json:
        print_json(job.status())
    else:
        from webmagic_scrapy.control.commands.progress import show

        show(name, job.status())


@click.command()
@with_directory
@click.argument("name", metavar="JOB")
@click.option(
    "--timeout",
    type=click.FloatRange(min=0),
    default=math.inf,
    metavar="SECONDS",
    help="Give up after this long, with exit code 5.",
)
@click.option("--strict", is_flag=True, help="Exit with 1 if any request of the batch failed.")
def wait(directory: JobDirectory, name: str, timeout: float, strict: bool) -> None:
    """Block until a job's batch has finished.

    That includes its finish handlers. An outage of the store is waited out.
    """
    job = directory.find(name)
    quiet: View = nullcontext(lambda status: None)
    if not _follow(job, _live_view(name, stderr=True) if sys.stderr.isatty() else quiet, timeout):
        warn(f"Job {name} has not finished after {timeout:g} s.")
        raise SystemExit(Exit.TIMEOUT)
    last = job.status()
    say(f"Job {name} has finished: {last.done:,} done, {last.failed:,} failed.")
    if strict and last.failed:
        raise SystemExit(Exit.NO)


def _live_view(name: str, *, stderr: bool = False) -> View:
    from webmagic_scrapy.control.commands.progress import live_view

    return live_view(name, stderr=stderr)


def _follow(job: Job, view: View, timeout: float) -> bool:
    """Show the status until the job finishes. Returns False if ``timeout`` passes first."""
    deadline = time.monotonic() + timeout
    with view as show:
        finished = job.wait(0)
        while True:
            with suppress(StoreUnavailableError):
                show(job.status())
            if finished or not (left := deadline - time.monotonic()) > 0:
                return finished
            finished = job.wait(min(left, _REFRESH))
