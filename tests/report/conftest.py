import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
# Words that span two lines, outside code and users' text; and the smallest label of a chart.
BROKEN_WORDS = """() => {
  const broken = [], texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    const node = texts.currentNode;
    if (node.parentElement.closest("pre, code, script, svg")) continue;
    for (const word of node.data.matchAll(/(?<![\\w./:])[A-Za-z]{2,16}(?![\\w/:])/g)) {
      const range = new Range();
      range.setStart(node, word.index);
      range.setEnd(node, word.index + word[0].length);
      if (range.getClientRects().length > 1) broken.push(word[0]);
    }
  }
  return broken;
}"""
SMALLEST_LABEL = """() => Math.min(99, ...[...document.querySelectorAll(".chart text")].map(
  (text) => parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM().a))"""


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_FLAGS)


@pytest.fixture(params=[1280, 390], ids=["desktop", "phone"])
def visit(browser, request):
    """Open a run's report, which must fit the screen, raise no error and ask for no other file."""
    page, faults = browser.new_page(viewport={"width": request.param, "height": 800}), []
    page.on("pageerror", faults.append)
    page.on("console", faults.append)
    page.on("request", lambda sent: sent.is_navigation_request() or faults.append(sent.url))

    def open_report(folder):
        page.goto((Path(folder) / "report.html").resolve().as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") == request.param
        assert page.evaluate(BROKEN_WORDS) == []
        assert page.evaluate(SMALLEST_LABEL) >= 12
        return page

    yield open_report
    page.close()
    assert not faults
