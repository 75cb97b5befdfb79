"""Runs the crawl and selector benchmarks, and writes their figures and chart into the manual.

Run ``python -m benchmarks.report`` on an idle machine. It takes about 12 minutes.
"""

import argparse
import os
import platform
import re
from importlib.metadata import version
from pathlib import Path

import matplotlib.pyplot as plt

from benchmarks import crawl_speed, selector_speed
from benchmarks.crawl_speed import Result

DOCS = Path(__file__).resolve().parents[1] / "docs"
OURS = crawl_speed.PROCESSOR.name
ORDINARY = crawl_speed.ORDINARY.name

# The site, a crawler, the one that it is held against, and the least ratio aimed for. Java WebMagic
# is about 7 times ordinary Scrapy, and the goal is twice that.
TARGETS = [
    ("links", OURS, ORDINARY, 7),
    ("links", OURS, ORDINARY, 14),
    ("links", OURS, "Crawlee", 3),
    ("links", f"{OURS}, Redis", "scrapy-redis", 9),
    ("links", f"{OURS}, SQLite", OURS, 0.8),
    ("links", f"{OURS}, Redis, two workers", f"{OURS}, Redis", 0.9),
    ("links", f"{OURS}, script", OURS, 0.9),
    ("links", f"{OURS}, scrapyd", OURS, 0.9),
    ("links", f"{OURS}, page model", OURS, 0.9),
    ("detail", OURS, ORDINARY, 1.3),
    ("api", OURS, ORDINARY, 1.3),
]


def targets_table(results: list[Result]) -> str:
    speed = {(result.shape, result.contender): result.speed for result in results}
    lines = ["| Site | Crawler | Against | Ratio | Aim |", "| --- | --- | --- | ---: | ---: |"]
    for shape, crawler, other, aim in TARGETS:
        ratio = speed[shape, crawler] / speed[shape, other]
        shown = f"{ratio:.2f}x" if ratio >= aim else f"**{ratio:.2f}x, short**"
        lines.append(f"| {shape} | {crawler} | {other} | {shown} | {aim}x |")
    return "\n".join(lines)


def draw_chart(results: list[Result], path: Path) -> None:
    shown = [each for each in results if each.shape == "links"][:7][::-1]
    colours = ["#1f6feb" if each.contender.startswith(OURS) else "#9aa4b2" for each in shown]
    figure, axes = plt.subplots(figsize=(8, 3.2), layout="constrained")
    bars = axes.barh(
        [each.contender for each in shown], [each.speed for each in shown], color=colours
    )
    axes.bar_label(bars, fmt="{:,.0f}", padding=4)
    axes.set_title("Pages per CPU second on the link-heavy site", loc="left")
    axes.spines[["top", "right", "bottom"]].set_visible(False)
    axes.set_xticks([])
    axes.margins(x=0.08)
    figure.savefig(path, dpi=110)


def machine(repeats: int) -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    versions = ", ".join(
        f"{name} {version(name)}" for name in ("Scrapy", "scrapy-redis", "Crawlee")
    )
    return (
        f"Measured on {os.cpu_count()} cores of {model[1] if model else platform.machine()}, with "
        f"Python {platform.python_version()},\n{versions}. Best of {repeats} runs."
    )


def write_sections(page: Path, sections: dict[str, str]) -> None:
    text = page.read_text(encoding="utf-8")
    for name, content in sections.items():
        before, opening, rest = text.partition(f"<!-- {name} -->\n")
        text = before + opening + content + "\n" + rest[rest.index("<!-- end -->") :]
    page.write_text(text, encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=10_000)
    parser.add_argument("--repeats", type=int, default=2)
    options = parser.parse_args()
    results = crawl_speed.measure(list(crawl_speed.GROUPS), options.pages, options.repeats)
    draw_chart(results, DOCS / "images" / "speed.png")
    sections = {
        "machine": machine(options.repeats),
        "crawls": crawl_speed.table(results),
        "targets": targets_table(results),
        "selectors": selector_speed.table(selector_speed.measure()),
    }
    write_sections(DOCS / "performance.md", sections)
    print("\n\n".join(sections.values()))


if __name__ == "__main__":
    main()
