"""Lists, counts, probabilities and sizes as a sentence or a table gives them.

>>> percent(0.997), fold(3.8), fold_change(0.25), count(4 * 10**15), counted(1, "pair"), joined("abc")
('>99%', '×3.80', 'fell 4-fold', 'about 4.0×10^15', '1 pair', 'a, b and c')
"""

import math
from collections.abc import Iterable

_LONGEST_COUNT = 10**15


def listed(names: Iterable[str], most: int = 8, quote: str = '"', longest: int | None = 80) -> str:
    """Return names for a message, each once, saying how many are not shown."""
    unique = list(dict.fromkeys(names))
    more = f" and {len(unique) - most} more" if len(unique) > most else ""
    return ", ".join(quote + name[:longest] + quote for name in unique[:most]) + more


def joined(names: Iterable[str], most: int = 8) -> str:
    """Return names for a sentence: "a, b and c", or "a, b and 5 more"."""
    unique = list(dict.fromkeys(names))
    if 1 < len(unique) <= most:
        return f"{', '.join(unique[:-1])} and {unique[-1]}"
    return listed(unique, most, quote="", longest=None)


def shortened(text: str, most: int = 28) -> str:
    return text if len(text) <= most else f"{text[: most // 2]}…{text[1 - most // 2 :]}"


def percent(probability: float) -> str:
    """Round, but never to 0% or 100% what is not so."""
    if 0 < probability < 0.005:
        return "<1%"
    return ">99%" if 0.995 <= probability < 1 - 1e-9 else f"{probability:.0%}"


def power_of_ten(exponent: float) -> str:
    """Return 10 to this power, which may be more or less than a float can hold."""
    digits, carry = f"{10 ** (exponent % 1):.1e}".split("e")
    return f"{digits}×10^{math.floor(exponent) + int(carry)}"


def count(number: int) -> str:
    return f"{number:,}" if number < _LONGEST_COUNT else f"about {power_of_ten(math.log10(number))}"


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{count(number)} {noun if number == 1 else plural or noun + 's'}"


def fold(factor: float) -> str:
    return f"×{factor:.2g}" if factor < 0.1 else f"×{factor:.2f}" if factor < 10 else f"×{factor:.0f}"


def fold_change(factor: float) -> str:
    if factor == 0:
        return "fell to nothing"
    size = max(factor, 1 / factor)
    digits = 2 if size < 1.1 else 1 if size < 10 else 0
    return f"{'rose' if factor > 1 else 'fell'} {round(size, digits):g}-fold" if size >= 1.005 else "did not change"


def amount(value: float, unit: str | None) -> str:
    return f"{float(f'{value:.3g}'):g} {unit or ''}".strip()


def interval(low: float, high: float, unit: str | None = None) -> str:
    """Return a range of fold changes or, given a unit (which may be ""), of amounts."""
    return f"{fold(low)} to {fold(high)}" if unit is None else f"{amount(low, None)} to {amount(high, unit)}"


def when(step: int, time: float | None, unit: str | None) -> str:
    if time is None:
        return f"step {step}"
    return f"{float(f'{time:.4g}'):g} {unit}" if unit else f"time {time:.4g}"


def with_unit(quantity: str, unit: str | None) -> str:
    return f"{quantity} ({unit})" if unit else quantity
