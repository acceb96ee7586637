"""The page in headless Chromium, driven with real mouse and key events through the DevTools pipe."""

import fcntl
import json
import os
import select
import shutil
import subprocess
from itertools import combinations

import pandas as pd
import pytest

import symbio
from symbio.abduction import derivations
from symbio.pathway import Pathway, Reaction, Species
from symbio.report.colours import level_scale

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
pytestmark = pytest.mark.skipif(not CHROMIUM or os.name != "posix", reason="needs Chromium on PATH")
FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --remote-debugging-pipe --window-size=1400,1200"
)
NAMES = ("<script>", "$a^{$", "</script><img src=x onerror=window.broken=1>", "=A1 & <!--")


class Browser:
    def __init__(self, requests, replies):
        self.requests, self.replies, self.pending, self.events, self.session = requests, replies, b"", [], {}
        target = self.ask("Target.createTarget", url="about:blank")
        self.session = self.ask("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Network", "Runtime", "Log"):
            self.ask(f"{domain}.enable")

    def message(self):
        while b"\0" not in self.pending:
            assert select.select([self.replies], [], [], 180)[0], "Chromium does not answer"
            chunk = os.read(self.replies, 1 << 16)
            assert chunk, "Chromium has quit"
            self.pending += chunk
        first, _, self.pending = self.pending.partition(b"\0")
        return json.loads(first)

    def ask(self, method, **params):
        os.write(
            self.requests, json.dumps({"id": 1, "method": method, "params": params, **self.session}).encode() + b"\0"
        )
        while "id" not in (reply := self.message()):
            self.events.append(reply)
        return reply["result"]

    def heard(self, method):
        return [event["params"] for event in self.events if event["method"] == method]

    def open(self, path):
        self.events.clear()
        self.ask("Page.navigate", url=path.as_uri())
        while not self.value(f"location.href === {json.dumps(path.as_uri())} && document.readyState === 'complete'"):
            pass

    def value(self, expression):
        return self.ask("Runtime.evaluate", expression=expression, returnByValue=True)["result"].get("value")

    def node(self, species):
        """Return an expression for a species' box, found by its tooltip."""
        test = f"node.firstChild.textContent.split(': ')[0] === {json.dumps(species)}"
        return f"[...document.querySelectorAll('.species')].find(node => {test})"

    def click(self, element):
        self.value(f"{element}.scrollIntoView({{block: 'center'}})")
        box = self.value(f"{element}.getBoundingClientRect().toJSON()")
        at = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
        for kind in ("mousePressed", "mouseReleased"):
            self.ask("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **at)

    def slide_to(self, position):
        self.value("document.querySelector('input[type=range]').focus()")
        for key, code in [("Home", 36), *[("ArrowRight", 39)] * position]:
            self.ask("Input.dispatchKeyEvent", type="rawKeyDown", key=key, windowsVirtualKeyCode=code)

    def box(self, species, attribute):
        return self.value(f"{self.node(species)}.querySelector('rect').getAttribute('{attribute}')")

    def assert_quiet(self, path):
        asked = {event["request"]["url"] for event in self.heard("Network.requestWillBeSent")}
        assert {url for url in asked if not url.startswith("data:")} == {path.as_uri()}
        assert not self.heard("Runtime.exceptionThrown") + self.heard("Log.entryAdded")


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    (inward, requests), (replies, outward) = os.pipe(), os.pipe()
    theirs = [fcntl.fcntl(end, fcntl.F_DUPFD, 10) for end in (inward, outward)]
    flags = [*FLAGS.split(), f"--user-data-dir={tmp_path_factory.mktemp('chromium')}"]
    flags += ["--no-sandbox"] * (os.geteuid() == 0)
    command = ["bash", "-c", 'exec "$@" 3<&{} 4>&{}'.format(*theirs), "bash", CHROMIUM, *flags]
    with subprocess.Popen(command, pass_fds=theirs, stderr=subprocess.DEVNULL) as process:
        for end in (inward, outward, *theirs):
            os.close(end)
        try:
            yield Browser(requests, replies)
        finally:
            process.terminate()
            os.close(requests)
            os.close(replies)


@pytest.fixture(scope="module")
def page(pulse, tmp_path_factory):
    path = tmp_path_factory.mktemp("pages") / "pulse.html"
    symbio.write_report(pulse, path)
    return path


def test_the_slider_recolours_the_map(browser, page, pulse):
    browser.open(page)
    levels = pulse.problem.levels
    for step in (1, 4):
        browser.slide_to(step)
        assert f"{pulse.problem.times[step]:g} s" in browser.value("document.querySelector('.title').textContent")
        for each in pulse.marginals:
            if each.step == step and each.species in ("pep", "fdp", "dhap", "pg3"):
                assert browser.box(each.species, "fill") == level_scale(levels).colours[levels.level_of(each.estimate)]
                assert (browser.box(each.species, "rx") == "0") == each.measured
                assert (
                    browser.value(f"{browser.node(each.species)}.lastElementChild.textContent")
                    == f"×{each.estimate:.2f}"
                )
    assert browser.value("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 3
    browser.assert_quiet(page)


def test_a_click_gives_the_probabilities_and_the_derivation(browser, page, pulse):
    browser.open(page)
    browser.click(browser.node("dhap"))
    for step in (2, 5):
        browser.slide_to(step)
        (marginal,) = (each for each in pulse.marginals if (each.species, each.step) == ("dhap", step))
        widths = browser.value("[...document.querySelectorAll('.bar')].map(bar => parseFloat(bar.style.width) / 100)")
        assert widths[::-1] == pytest.approx(marginal.probabilities, abs=1e-5)
        shown = browser.value("[...document.querySelectorAll('.step')].map(step => step.textContent)")
        assert len(shown) > 1
        assert shown == [" ".join(line.split()) for line in derivations(pulse)["dhap", step].lines()]


def test_labels_fit_their_boxes_and_none_overlap(browser, page):
    browser.open(page)
    edges = "(({left, top, right, bottom}) => [left, top, right, bottom])(each.getBoundingClientRect())"
    groups, boxes = (
        browser.value(f"[...document.querySelectorAll('{selector}')].map(each => {edges})")
        for selector in (".species, .reaction", ".species > rect, .reaction > rect")
    )
    assert len(groups) == 24 + 17
    for group, box in zip(groups, boxes, strict=True):
        assert group == pytest.approx(box, abs=2)
    for a, b in combinations(groups, 2):
        assert a[2] <= b[0] or b[2] <= a[0] or a[3] <= b[1] or b[3] <= a[1]


def test_names_stay_text(browser, tmp_path):
    steps = tuple(Reaction(f"<b>{n}", ((NAMES[n], 1),), ((NAMES[n + 1], 1),)) for n in range(3))
    pathway = Pathway("</title><script>window.broken=1</script>", tuple(map(Species, NAMES)), steps)
    data = pd.DataFrame({"time": [0, 1, 2], "a": [1, 4, 2], "b": [1, 1.2, 3]})
    result = symbio.abduce(pathway, data, scale="relative", name_map={"a": NAMES[0], "b": NAMES[3]})
    path = tmp_path / "names.html"
    symbio.write_report(result, path)
    browser.open(path)
    for name in NAMES:
        browser.click(browser.node(name))
        assert browser.value("document.querySelector('.panel h4').textContent") == name
    browser.slide_to(1)
    assert browser.value("document.querySelector('.step').textContent").startswith(f"{NAMES[3]} at step 1")
    assert browser.value("document.querySelector('h1').textContent") == pathway.name
    assert browser.value("[document.scripts.length, window.broken ?? 0, document.querySelectorAll('b').length]") == [
        2,
        0,
        0,
    ]
    assert browser.value("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 3
    browser.assert_quiet(path)


def test_the_policy_stops_any_other_script(browser, page, tmp_path):
    path = tmp_path / "altered.html"
    path.write_text(page.read_text("utf-8").replace("<main>", "<script>window.broken = 1</script><main>"), "utf-8")
    browser.open(path)
    assert browser.value("window.broken ?? 0") == 0
    assert any("Content Security Policy" in each["entry"]["text"] for each in browser.heard("Log.entryAdded"))
