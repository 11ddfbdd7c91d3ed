"""The explorer's size, and how soon it answers in headless Chromium: python benches/explorer.py MODEL"""

import shutil
import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

import strudel

# Each is timed to the end of the layout that follows it. Painting waits for the screen's next frame.
KEYSTROKE = """text => {
    const input = document.querySelector("#search input"), start = performance.now();
    input.value = text;
    input.dispatchEvent(new Event("input"));
    if (!document.querySelector(".matches [aria-selected=true]").offsetHeight) throw Error("no match is shown");
    return performance.now() - start;
}"""
VIEW = """hash => new Promise(done => {
    const main = document.querySelector("main"), start = performance.now();
    new MutationObserver((_, observer) => {
        observer.disconnect();
        done(main.offsetHeight && performance.now() - start);
    }).observe(main, {childList: true});
    location.hash = hash;
})"""


def summary(name, times):
    print(f"{name} ({len(times)}): median {np.median(times):.0f} ms, slowest {max(times):.0f} ms")


def measure(browser, path):
    page, openings = browser.new_page(), []
    for _ in range(3):
        page.goto("about:blank")
        page.goto(path.as_uri())
        page.wait_for_selector("main h1")
        openings.append(page.evaluate("performance.getEntriesByName('usable')[0].startTime"))
    summary("opening, until the first view is there", openings)
    words = page.evaluate("model.concepts.filter((_, at) => at % 250 === 0).map(each => each.name)")
    typed = [word[:end] for word in words for end in range(1, len(word) + 1)]
    summary("a keystroke", [page.evaluate(KEYSTROKE, text) for text in typed])
    summary("a concept's card", [page.evaluate(VIEW, f"#/concept/{word}") for word in words])


warnings.simplefilter("ignore", strudel.StrudelWarning)
with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
    path, start = Path(folder, "page.html"), time.perf_counter()
    count = strudel.load(sys.argv[1]).report(path)
    print(f"{count:,} concepts: {path.stat().st_size / 1e6:.1f} MB, written in {time.perf_counter() - start:.1f} s")
    measure(playwright.chromium.launch(executable_path=shutil.which("chromium")), path)
