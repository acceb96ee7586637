"""The page in a browser."""

import os
import time
from itertools import combinations
from xml.etree import ElementTree

import pandas as pd
import pytest

import symbio
from symbio.abduction import derivations
from symbio.pathway import Pathway, Reaction, Species
from symbio.presentation.explanation import in_words
from symbio.presentation.names import Names
from symbio.report.colours import level_scale
from tests.report.chromium import CHROMIUM, started
from tests.report.test_maps import chain

pytestmark = pytest.mark.skipif(not CHROMIUM or os.name != "posix", reason="needs Chromium on PATH")
NAMES = ("<script>", "$a^{$", "</script><img src=x onerror=window.broken=1>", "=A1 & <!--")
EVERY_VALUE = "details:has(select)"


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with started(tmp_path_factory.mktemp("chromium")) as running:
        yield running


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
                boxes = f"[...{browser.node(each.species)}.querySelectorAll('rect')]"
                fills = browser.value(f"{boxes}.map(box => box.getAttribute('fill'))")
                assert level_scale(levels).colours[each.level] in fills
                assert (browser.box(each.species, "rx") == "0") == each.measured
                value = browser.value(f"{browser.node(each.species)}.lastElementChild.textContent")
                assert (
                    value.startswith(f"×{each.estimate:.2f}") and value.endswith(("% sure", "a guess")) != each.measured
                )
    assert browser.value("document.images.length && [...document.images].every(image => image.naturalWidth)")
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
        assert shown[1:] == [
            " ".join(line.split()) for line in in_words(derivations(pulse)["dhap", step], Names(pulse.problem.pathway))
        ]


def test_labels_fit_their_boxes_and_none_overlap(browser, page):
    browser.open(page)
    edges = "(({left, top, right, bottom}) => [left, top, right, bottom])(each.getBoundingClientRect())"
    groups, boxes = (
        browser.value(f"[...document.querySelectorAll('{selector}')].map(each => {edges})")
        for selector in (".species, .reaction", ".species > rect:first-of-type, .reaction > rect")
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
    assert browser.value("document.querySelector('.step').textContent").startswith(NAMES[3])
    assert browser.value("document.querySelector('h1').textContent") == pathway.name
    assert browser.value("[document.scripts.length, window.broken ?? 0, document.querySelectorAll('b').length]") == [
        2,
        0,
        0,
    ]
    assert browser.value("document.images.length && [...document.images].every(image => image.naturalWidth)")
    browser.assert_quiet(path)


def test_the_policy_stops_any_other_script(browser, page, tmp_path):
    path = tmp_path / "altered.html"
    path.write_text(page.read_text("utf-8").replace("<main>", "<script>window.broken = 1</script><main>"), "utf-8")
    browser.open(path)
    assert browser.value("window.broken ?? 0") == 0
    assert any("Content Security Policy" in each["entry"]["text"] for each in browser.heard("Log.entryAdded"))


def test_after_back_the_controls_and_the_map_agree(browser, page, tmp_path):
    (elsewhere := tmp_path / "elsewhere.html").write_text("<p>elsewhere")
    browser.open(page)
    browser.slide_to(3)
    browser.value("addEventListener('unload', () => {}); window.before = true")  # so that it is loaded anew
    browser.ask("Page.navigate", url=elsewhere.as_uri())
    browser.wait_for(elsewhere)
    browser.value("setTimeout(() => history.back())")  # after the reply, which leaving the page would cut off
    browser.wait_for(page)
    assert browser.value("window.before") is None
    assert browser.value("document.querySelector('input[type=range]').value") == "3"
    assert browser.value("document.querySelector('.controls select').selectedOptions[0].text") == "15 s"
    assert browser.texts(".title")[0].endswith(": 15 s")


def test_a_table_follows_the_map_and_is_filtered_and_sorted(browser, page, pulse):
    browser.open(page)
    browser.click(f"document.querySelector('{EVERY_VALUE} summary')")
    browser.slide_to(2)
    header = browser.texts(f"{EVERY_VALUE} th")

    def column(name):
        return browser.texts(f"{EVERY_VALUE} td:nth-child({header.index(name) + 1})")

    assert column("when") == ["5 s"] * 24
    browser.click(f"document.querySelectorAll('{EVERY_VALUE} th')[{header.index('estimate')}]")
    estimates = sorted(each.estimate for each in pulse.marginals if each.step == 2)
    assert [float(text.lstrip("×")) for text in column("estimate")] == pytest.approx(estimates, rel=0.02)
    browser.click(f"document.querySelector('{EVERY_VALUE} input')")
    browser.ask("Input.insertText", text="fructose")
    assert sorted(column("metabolite")) == ["Fructose 1,6-bisphosphate", "Fructose 6-phosphate"]


def test_cells_sort_by_the_numbers_that_they_show(browser, page):
    browser.open(page)
    cells = ["<1%", "1%", "×2.50", "99%", ">99%", "1,200", "about 4.0×10^15", "3-Phosphoglycerate", "2,3-BPG"]
    keys = browser.value(f"{cells}.map(sortKey)")
    assert keys[:7] == sorted(set(keys[:7])) and keys[7:] == cells[7:]


def test_print_opens_what_is_folded_and_cuts_nothing(browser, tmp_path):
    pathway, path = symbio.load("ecoli_glycolysis"), tmp_path / "wide.html"
    frame = pd.DataFrame({"time": range(40), "g6p": [1 + n % 3 for n in range(40)]})
    wide = symbio.find_levels(symbio.read_measurements(frame), pathway, scale="relative", steps=40)
    symbio.write_report([wide, symbio.summarize(pathway)], path, pathway=pathway)
    browser.open(path)
    folded = "document.querySelectorAll('details:not([open])').length"
    before = browser.value(folded)
    browser.value(f"addEventListener('beforeprint', () => {{ window.folded = {folded} }})")
    browser.ask("Page.printToPDF", pageRanges="1")
    assert before > 0 and browser.value(f"[window.folded, {folded}]") == [0, before]
    with browser.screen(700, 1000, "print"):  # A4, less its margins
        browser.value("dispatchEvent(new Event('beforeprint'))")
        right = "[...document.querySelectorAll('table, svg, img')].map(each => each.getBoundingClientRect().right)"
        assert max(browser.value(right)) <= 700
        assert "39" in browser.texts("th")


def test_on_a_tablet_the_panel_is_in_view_and_the_values_can_be_read(browser, page):
    with browser.screen(768, 1024):
        browser.open(page)
        browser.click(browser.node("glucose"))
        panel = browser.value("document.querySelector('.panel').getBoundingClientRect().toJSON()")
        assert 0 <= panel["top"] < panel["bottom"] <= 1024 and panel["height"] > 100
        size = "text.getAttribute('font-size') * text.getScreenCTM().a"
        assert min(browser.value(f"[...document.querySelectorAll('.value text')].map(text => {size})")) >= 10.5
        assert browser.value("document.documentElement.scrollWidth") <= 768


def test_space_on_a_box_opens_it_and_does_not_scroll(browser, page):
    browser.open(page)
    browser.value(f"{browser.node('dhap')}.focus()")
    browser.value("addEventListener('keydown', event => { window.scrolls = !event.defaultPrevented })")
    browser.ask("Input.dispatchKeyEvent", type="rawKeyDown", key="Escape", windowsVirtualKeyCode=27)
    assert browser.texts(".panel h4") == []
    browser.ask("Input.dispatchKeyEvent", type="keyDown", key=" ", text=" ", windowsVirtualKeyCode=32)
    assert browser.value("window.scrolls") is False
    assert browser.texts(".panel h4") == ["Dihydroxyacetone phosphate (dhap)"]


def test_a_saved_map_has_a_telling_name_and_a_key_for_its_regulation(browser, page, tmp_path):
    browser.open(page)
    browser.ask("Page.setDownloadBehavior", behavior="allow", downloadPath=str(tmp_path))
    browser.slide_to(3)
    browser.click("document.querySelector('input[type=checkbox]')")
    browser.click("document.querySelector('.save')")
    saved, end = tmp_path / "ecoli_glycolysis_Abduced-levels_15-s.svg", time.monotonic() + 60
    while not saved.exists() and time.monotonic() < end:
        time.sleep(0.05)
    shown = [each for each in ElementTree.parse(saved).getroot() if each.get("display") != "none"]
    words = {text.strip() for each in shown for text in each.itertext()}
    assert {"inhibits", "measured", "90% sure or more", "to a product"} <= words


def test_each_change_in_a_large_pathway_has_its_own_part_and_table(browser, tmp_path):
    symbio.write_report(symbio.perturb(chain(90), ["v10", "v70"], 0.5, method="propagation"), tmp_path / "large.html")
    browser.open(tmp_path / "large.html")
    for position, reaction in enumerate(("v10", "v70")):
        browser.slide_to(position)
        assert browser.texts(".reaction:has(.lit[display=inline]) text") == [reaction]
        assert [text.split()[0] for text in browser.texts(".table h3")] == [reaction]
