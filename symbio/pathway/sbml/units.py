"""Works out the one unit of concentration that a model's species are reported in, and its unit of time."""

from __future__ import annotations

import math
from collections import Counter
from functools import cache

from symbio.chemistry.units import MOLAR_UNITS, seconds
from symbio.pathway.sbml.source import Source

_BASES = {"mole": (1.0, 1, 0), "litre": (1.0, 0, 3), "liter": (1.0, 0, 3), "metre": (10.0, 0, 1), "meter": (10.0, 0, 1)}


def concentration_unit(source: Source) -> tuple[str | None, dict[str, float]]:
    """Return the commonest molar unit, and the factor into it for each species that has a molar unit at all.

    Level 2 falls back on mole when a model names no unit of substance. Such models are seldom really in molar,
    so they get None.
    """
    definitions = {one.get("id"): one for one in source.items(source.model, "listOfUnitDefinitions", "unitDefinition")}

    @cache
    def measure(unit: str | None) -> tuple[float, float, float]:
        """Return a unit's size in moles and decimetres, and its power of each."""
        if unit not in definitions:
            return _BASES.get("litre" if unit == "volume" else unit or "", (math.nan, 0, 0))
        size, moles, length = 1.0, 0.0, 0.0
        for part in source.items(definitions[unit], "listOfUnits", "unit"):
            base, base_moles, base_length = _BASES.get(part.get("kind", ""), (math.nan, 0, 0))
            exponent, scale = source.number(part, "exponent", 1), source.number(part, "scale", 0)
            try:
                size *= math.pow(base * source.number(part, "multiplier", 1) * 10**scale, exponent)
            except (OverflowError, ValueError):
                size = math.nan
            moles, length = moles + base_moles * exponent, length + base_length * exponent
        return size, moles, length

    molar = {}
    for key, species in source.species.items():
        compartment = source.compartments.get(species.get("compartment", ""))
        if compartment is not None and source.number(compartment, "spatialDimensions", 3) == 3:
            amount = measure(species.get("substanceUnits", source.model.get("substanceUnits", "substance")))
            volume = measure(compartment.get("units", source.model.get("volumeUnits", "volume")))
            if amount[1:] == (1, 0) and volume[1:] == (0, 3) and amount[0] > 0 and volume[0] > 0:
                molar[key] = amount[0] / volume[0]
    if not molar or 2 * len(molar) < len(source.species):
        return None, {}
    commonest = math.log10(Counter(molar.values()).most_common(1)[0][0])
    unit = min(MOLAR_UNITS, key=lambda name: abs(MOLAR_UNITS[name] - commonest))
    return unit, {key: float(f"{size / 10.0 ** MOLAR_UNITS[unit]:.12g}") for key, size in molar.items()}


def time_unit(source: Source) -> str | None:
    """Return the unit of time, when the model names one itself."""
    key = source.model.get("timeUnits", "time")
    definitions = source.items(source.model, "listOfUnitDefinitions", "unitDefinition")
    parts = [part for one in definitions if one.get("id") == key for part in source.items(one, "listOfUnits", "unit")]
    if len(parts) != 1 or parts[0].get("kind") != "second" or source.number(parts[0], "exponent", 1) != 1:
        return "s" if key == "second" else None
    size = source.number(parts[0], "multiplier", 1) * 10 ** source.number(parts[0], "scale", 0)
    return next((unit for unit in ("ms", "s", "min", "h", "d") if math.isclose(seconds(unit) or 0, size)), None)
