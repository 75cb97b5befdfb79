"""The ``webmagic`` command."""

import io
import sys
from typing import Any

import click

from webmagic_scrapy.control.commands import failing, feeding, select, serve, steering, watching
from webmagic_scrapy.control.commands.exits import Exit, exit_for
from webmagic_scrapy.control.commands.terminal import warn
from webmagic_scrapy.errors import WebMagicError
from webmagic_scrapy.port.command import port


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)  # In the order of a job's life, not of the alphabet.

    def invoke(self, ctx: click.Context) -> Any:
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):  # Crawled text may not fit the locale.
                stream.reconfigure(errors="backslashreplace")
        try:
            return super().invoke(ctx)
        except WebMagicError as error:
            warn("\n".join([f"Error: {error}", *getattr(error, "__notes__", ())]))
            ctx.exit(exit_for(error))
        except KeyboardInterrupt as interrupt:
            warn("\n".join(["", "Interrupted.", *getattr(interrupt, "__notes__", ())]))
            ctx.exit(Exit.INTERRUPTED)


@click.group(
    "webmagic",
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    commands=[
        watching.jobs,
        feeding.add,
        watching.status,
        watching.wait,
        steering.pause,
        steering.resume,
        steering.stop,
        steering.flush,
        failing.failed,
        failing.retry,
        serve.serve,
        select.select,
        feeding.import_,
        port,
    ],
)
@click.version_option(package_name="webmagic-scrapy")
def main() -> None:
    """Feed, watch and steer crawls.

    A job is a queue that workers share; its name is WEBMAGIC_JOB, by default the spider's name.
    Inside a Scrapy project, its settings say where the jobs are. Elsewhere, give a command
    --redis or --jobdir.

    \b
    Exit codes:
      0  done
      1  it ran, but the answer is no: nothing matched, or something failed or was left out
      2  bad usage or input
      3  the store cannot be used
      4  no such job
      5  timed out
    """


if __name__ == "__main__":
    main()
