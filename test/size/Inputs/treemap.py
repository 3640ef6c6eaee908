"""usage: treemap.py CHROMIUM    Uses the pages that treemap.test has made."""

import sys

from adds_up import rows_of
from browser import Browser

TILES = """[...document.querySelectorAll('.tile')].map(tile => ({
    title: tile.title, box: tile.getBoundingClientRect().toJSON(),
    colour: getComputedStyle(tile).backgroundColor.match(/\\d+/g).map(Number)}))"""
ODD_NAME = "</script><img src=x onerror=alert(1)><!--<script>&amp;.h"

with Browser(sys.argv[1]) as browser:

    def tiles():
        return {tile["title"].rpartition(": ")[2]: tile for tile in browser.value(TILES)}

    def focused():
        return browser.value("document.activeElement.title").rpartition(": ")[2]

    def check_quiet():
        assert not browser.seen("Runtime.exceptionThrown")
        assert len(browser.seen("Network.requestWillBeSent")) == 1

    browser.open("new.html")
    rows, shown = rows_of("new"), tiles()
    areas = {name: tile["box"]["width"] * tile["box"]["height"] for name, tile in shown.items()}
    share = sum(size for name, size in rows.items() if name.startswith("shop")) / sum(rows.values())
    assert abs(areas["shop"] / sum(areas.values()) - share) < 0.01

    browser.click(shown["shop"]["box"]["x"] + 9, shown["shop"]["box"]["y"] + 9)
    assert {"shop::Cart", "shop::Till"} <= tiles().keys() and focused() == "shop::Cart"
    browser.press("ArrowRight")
    assert focused() == "shop::Till"
    browser.press("Escape")
    assert focused() == "shop" and tiles().keys() == shown.keys()
    browser.press("Enter", "Tab")
    assert focused() == "shop::Till"
    browser.press("/", *"::CART", "Enter")
    assert list(tiles()) == ["shop::Cart"] and focused() == "shop::Cart"
    browser.press("/", *"zzz")
    assert not tiles() and "No name matches" in browser.value("document.body.innerText")
    check_quiet()

    browser.open("growth.html")
    browser.press("Enter")
    (red, _, blue), (less_red, _, more_blue) = (
        tiles()[f"shop::{name}"]["colour"] for name in ("Cart", "Till")
    )
    assert red > blue and less_red < more_blue
    check_quiet()

    browser.open("files.html")
    browser.press("/", *"onerror", "Enter")
    assert ODD_NAME in browser.value("document.querySelector('#details').textContent")
    assert browser.value("document.images.length") == 0
    check_quiet()
