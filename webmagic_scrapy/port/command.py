"""The ``webmagic port`` command. It loads the translator, an optional extra, only when it runs."""

from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from webmagic_scrapy.port.porter import Port

_EXTRA = ("tree_sitter", "tree_sitter_java", "ruff")
_SETTINGS = """\
BOT_NAME = "{package}"
SPIDER_MODULES = ["{package}.spiders"]
ADDONS = {{"webmagic_scrapy.Addon": 500}}
FEED_EXPORT_ENCODING = "utf-8"

# WebMagic does not read robots.txt. Set this to True to obey it.
ROBOTSTXT_OBEY = False
"""


class NothingWritten(click.ClickException):
    exit_code = 2


def _known_encoding(context: click.Context, parameter: click.Parameter, name: str) -> str:
    try:
        "".encode(name)
    except LookupError:
        raise click.BadParameter(f"{name!r} is not a text encoding") from None
    return name


@click.command("port")
@click.argument("paths", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder to write to.",
)
@click.option("--project", is_flag=True, help="Write a Scrapy project around the modules.")
@click.option("--force", is_flag=True, help="Overwrite files that exist.")
@click.option(
    "--encoding",
    default="utf-8",
    show_default=True,
    callback=_known_encoding,
    help="The encoding of the Java files, as for javac.",
)
def port(paths: tuple[Path, ...], output: Path, project: bool, force: bool, encoding: str) -> None:
    """Turn Java WebMagic crawlers into Python, a module for each file.

    PATHS are Java files or source trees. The exit code is 0 if everything was translated,
    1 if handwork remains and 2 if nothing was written.
    """
    if not all(map(find_spec, _EXTRA)):
        raise NothingWritten("the porter is an extra: in a clone, run pip install '.[port]'")
    from webmagic_scrapy.port import porter

    sources = porter.java_files(paths)
    if not sources:
        raise NothingWritten("found no Java files")
    package = porter.importable_name(output.resolve().name)
    result = porter.port(sources, encoding=encoding, package=f"{package}.spiders" * project)
    folder = Path(package, "spiders") if project else Path()
    files = {folder / f"{name}.py": source for name, source in result.modules.items()}
    if files:
        _write(output, files | (_project_files(package) if project else {}), force=force)
    _report(result, output, project=project)
    raise SystemExit(2 if not files else 1 if result.handwork or result.failures else 0)


def _project_files(package: str) -> dict[Path, str]:
    return {
        Path("scrapy.cfg"): f"[settings]\ndefault = {package}.settings\n",
        Path(package, "__init__.py"): "",
        Path(package, "settings.py"): _SETTINGS.format(package=package),
        Path(package, "spiders", "__init__.py"): "",
    }


def _write(output: Path, files: dict[Path, str], *, force: bool) -> None:
    targets = {output / path: content for path, content in files.items()}
    existing = [str(path) for path in targets if path.exists() or path.is_symlink()]
    if existing and not force:
        listed = "\n  ".join(existing)
        raise NothingWritten(f"nothing written; pass --force to overwrite:\n  {listed}")
    try:
        for path, content in targets.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(content, "utf-8")
    except OSError as error:
        raise NothingWritten(f"cannot write to {output}: {error}") from None


def _report(result: "Port", output: Path, *, project: bool) -> None:
    from webmagic_scrapy.port.python_code import printable

    kinds = {"not ported": result.failures, "handwork": result.handwork, "note": result.notes}
    for kind, remarks in kinds.items():
        for remark in remarks:
            click.echo(printable(f"{remark.path}:{remark.line}: {kind}: {remark.message}"))
    total = result.ported + len(result.failures)
    click.echo(f"Ported {result.ported} of {total} files to {output}.")
    if result.handwork:
        click.echo(f"Places that need handwork: {len(result.handwork)}, marked TODO(port).")
    if project and result.spiders:
        click.echo(f"Spiders for scrapy crawl: {', '.join(result.spiders)}")
