"""Lists, counts and probabilities as a sentence gives them."""

from collections.abc import Iterable


def listed(names: Iterable[str], most: int = 8, quote: str = '"', longest: int | None = 80) -> str:
    """Return names for a message, each once, saying how many are not shown."""
    unique = list(dict.fromkeys(names))
    more = f" and {len(unique) - most} more" if len(unique) > most else ""
    return ", ".join(quote + name[:longest] + quote for name in unique[:most]) + more
