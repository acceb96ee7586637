"""Finds a Michaelis constant as an enzymologist would: from the curve of rate against one substrate."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from symbio.pathway.sbml.evaluation import Value, evaluate
from symbio.pathway.sbml.mathml import Formula
from symbio.pathway.sbml.values import Values

Curve = Callable[[Value], Value]
_DECADES = np.linspace(-16, 16, 129)
_FINE = np.linspace(0, 1, 400)
_ABSENT = 1e-40


def half_saturation(
    values: Values, law: Formula, direction: int, substrate: str, partners: Sequence[str], absent: Sequence[str]
) -> float | None:
    """Return the value of a substrate at half of the maximal rate, or None when the rate does not saturate.

    Products and inhibitors are absent and the other substrates saturate. Where that has no limit, as in
    A·B / (K + A·B), the others keep their initial values.
    """

    def measure(partner_factor: float, absent_factor: float) -> float | None:
        others = {name: values.typical(name) * partner_factor for name in partners}
        others |= {name: values.typical(name) * absent_factor for name in absent}
        scale = abs(values.typical(substrate))

        def curve(decades: Value) -> Value:
            state = values.state({**others, substrate: scale * 10**decades})
            return np.full(decades.shape, direction * evaluate(law, state))

        found = _constant(curve)
        return None if found is None else scale * found

    apparent = measure(1, _ABSENT)
    if partners and apparent:
        high, higher = measure(1e9, _ABSENT), measure(1e11, _ABSENT)
        return higher if high and higher and abs(high / higher - 1) < 0.01 else apparent
    return apparent


def _constant(curve: Curve) -> float | None:
    rates = curve(_DECADES)
    finite = np.isfinite(rates)
    decades, rates = _DECADES[finite], rates[finite]
    if len(rates) < 8 or (top := rates.max()) <= 0 or abs(rates[0]) > 0.01 * top:
        return None
    peak = int(rates.argmax())
    if rates[-5] > 0.999 * top and rates[-1] > 0.999 * top:
        return _crossing(curve, decades, rates, top / 2)
    if rates[-1] > 0.999 * top or rates.min() < -0.01 * top or not (rates[peak : peak + 3] > 0).all():
        return None
    # The substrate also inhibits. For V·S / (Km + S + S²/Ki), the two half-maximal points give Km exactly.
    top = np.nanmax(curve(np.linspace(decades[peak - 1], decades[min(peak + 1, len(rates) - 1)], 400)))
    rising = _crossing(curve, decades, rates, top / 2)
    falling = _crossing(curve, decades[::-1], rates[::-1], top / 2)
    if rising is None or falling is None:
        return rising
    inhibition = rising + falling - 4 * np.sqrt(rising * falling)
    return rising * falling / inhibition if inhibition > falling / 4 else rising


def _crossing(curve: Curve, decades: Value, rates: Value, level: float) -> float | None:
    """Return where the curve first reaches a level."""
    above = int((rates >= level).argmax())
    if above == 0:
        return None
    fine = decades[above - 1] + _FINE * (decades[above] - decades[above - 1])
    return float(10 ** np.interp(level, np.maximum.accumulate(np.fmax(curve(fine), 0)), fine))
