"""Draws the linkers' times as an SVG bar chart."""

from collections.abc import Mapping
from xml.etree import ElementTree

COLOURS = ["#1a7f37", "#8c959f", "#57606a"]
LABEL_WIDTH, BAR_WIDTH, ROW = 110, 440, 18


def draw_chart(seconds: Mapping[str, Mapping[str, float]]) -> str:
    """One group of bars for each workload, scaled to the slowest in it."""
    height = ROW * (sum(len(times) + 1 for times in seconds.values()) + 2)
    svg = ElementTree.Element(
        "svg",
        xmlns="http://www.w3.org/2000/svg",
        width="720",
        height=str(height),
        style="font: 12px sans-serif",
    )

    def add(tag: str, text: str = "", **attributes: object) -> None:
        element = ElementTree.SubElement(svg, tag, {k: str(v) for k, v in attributes.items()})
        element.text, element.tail = text, "\n"

    add("rect", width="100%", height="100%", fill="white")
    add("text", "Wall time; each workload has its own scale", x=LABEL_WIDTH, y=ROW)
    top = 2 * ROW
    for workload, times in seconds.items():
        add("text", workload, x=8, y=top + ROW + 12)
        for colour, (linker, time) in zip(COLOURS, times.items(), strict=True):
            width = round(BAR_WIDTH * time / max(times.values()))
            add("rect", x=LABEL_WIDTH, y=top, width=width, height=ROW - 3, fill=colour)
            add("text", f"{linker}: {time:.3g} s", x=LABEL_WIDTH + width + 6, y=top + 12)
            top += ROW
        top += ROW
    return ElementTree.tostring(svg, encoding="unicode") + "\n"
