"""What a claim does to the fit, how likely each candidate is, and where it lies in the pathway."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from symbio.mechanisms.results import Claim, Discovery, Weighing
from symbio.presentation.mechanisms import in_words
from symbio.presentation.names import Names
from symbio.report import charts
from symbio.report.charts import Pen
from symbio.report.colours import BLUE, FAINT, GREY, INK, ORANGE, Scale
from symbio.report.plans import Chart, Frame, Map, Mark, Plan, first_of
from symbio.report.scenes import axes
from symbio.report.scenes.scene import Plot, Scene
from symbio.wording.phrases import percent, with_unit

_MOST_BARS, _MOST_SHOWN = 12, 5
_ROLES = Scale("Metabolites", ("named by the claim", "not accounted for"), ("#9ecae1", "#f5cf80"))
_GROUPS = Scale("", ("the first, and those like it", "others", "none"), (BLUE, ORANGE, FAINT))


def discovery(result: Discovery, names: Names) -> Iterator[Plan]:
    best = result.claims[:_MOST_BARS]
    rows = [(in_words(claim, names), int(claim.group != best[0].group), claim.probability) for claim in best]
    rows.append(("none of the candidates", 2, result.p_nothing))
    lengths = [[chance if kind == part else 0.0 for _, kind, chance in rows] for part in range(3)]
    yield Chart(
        "claims",
        "The likeliest mechanisms",
        "The data cannot tell the first from those like it."
        + first_of(len(best), len(result.claims), "candidates likeliest"),
        lambda: charts.bars([words for words, _, _ in rows], _GROUPS, lengths, "Probability of being what is missing"),
    )
    yield from _fits(best[:1], result.time_unit, names)
    yield _map(best[:_MOST_SHOWN], result.unexplained, names)


def weighing(result: Weighing, names: Names) -> Iterator[Plan]:
    yield from _fits(result.claims[:_MOST_SHOWN], result.time_unit, names)
    yield _map(result.claims[:_MOST_SHOWN], result.unexplained, names)


def _fits(claims: Sequence[Claim], unit: str | None, names: Names) -> Iterator[Chart]:
    caption = "The pathway's rate laws, fitted to all the data without the claim and with it."
    for claim in claims:
        if claim.courses:
            yield Chart("fit", f"The fit if {in_words(claim, names)}", caption, partial(_fit, claim, unit, names))


def _fit(claim: Claim, unit: str | None, names: Names) -> Scene:
    several = len({course.condition for course in claim.courses}) > 1
    pens = {
        "without the claim": Pen(GREY, width=1.7, dashed=True),
        "with it": Pen(BLUE, width=1.7),
        "measured": Pen(INK, "o", size=4),
    }
    plots = []
    for course in claim.courses:
        lines = np.array([course.without, course.with_claim, course.measured], float)
        marks = [mark for pen, line in zip(pens.values(), lines, strict=True) for mark in pen(course.times, line)]
        title = names.species(course.species) + (f", {course.condition}" if several else "")
        plots.append(Plot(axes.of_times(course.times), axes.logarithmic(lines), marks, title))
    return charts.panels(plots, with_unit("Time", unit), "Fold change", list(pens.items()))


def _map(claims: Sequence[Claim], unexplained: Sequence[str], names: Names) -> Map:
    def frame(rank: int, claim: Claim) -> Frame:
        marks = dict.fromkeys(unexplained, Mark(1, "heavy", "not accounted for"))
        role = {"activator": "would activate", "inhibitor": "would inhibit"}.get(claim.kind, "would be used")
        named = {key: text for key, text in ((claim.species, role), (claim.product, "would be made")) if key}
        marks |= {key: Mark(0, "plain", text) for key, text in named.items()}
        return Frame(
            str(rank),
            f"{in_words(claim, names)} (probability {percent(claim.probability)})",
            defaultdict(Mark, marks).__getitem__,
            {claim.reaction: "the claim's reaction"} if claim.reaction else {},
            dict.fromkeys(unexplained, 0.5) | dict.fromkeys(named, 1),
        )

    frames = [frame(rank, claim) for rank, claim in enumerate(claims, 1)]
    return Map(
        "Each claim, beside the measurements that the pathway does not account for.",
        names,
        frames,
        _ROLES,
        {},
        slider="Claim",
    )
