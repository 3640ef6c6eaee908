"""Writes docs/performance.md and its chart from the suites' reports."""

import sys
from collections.abc import Mapping
from string import Template

from bench import ROOT
from bench.chart import draw_chart
from bench.report import Report, markdown

PAGE = ROOT / "docs/performance.md"


class PageTemplate(Template):
    braceidpattern = r"\w+\.\w+"


def write_page(reports: Mapping[str, Report]) -> None:
    machine = reports["link"].machine
    if others := [name for name, report in reports.items() if report.machine != machine]:
        sys.exit(
            f"bench: {' '.join(others)} ran on another machine, or with other peers, than link"
        )
    values = {f"machine.{key}": text for key, text in machine.items()}
    for suite, report in reports.items():
        values |= {f"{suite}.{key}": text for key, text in report.figures.items()}
        values |= {f"{suite}.{key}": markdown(table) for key, table in report.tables.items()}
    template = PageTemplate((ROOT / "bench/performance.md.in").read_text())
    PAGE.write_text(template.substitute(values))
    PAGE.with_name("speed.svg").write_text(draw_chart(reports["link"].chart))
