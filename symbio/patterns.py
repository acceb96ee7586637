"""Regular expressions that are compiled when first used. A run needs few of the readers' two hundred.

>>> lazy(r"\\d+").findall("G6P_12")
['6', '12']
"""

import re
from typing import Any, cast


class _Deferred:
    def __init__(self, text: str, flags: int) -> None:
        self._text, self._flags = text, flags

    def __getattr__(self, name: str) -> Any:
        """Python comes here only for a method that is not stored yet, so later calls cost nothing more."""
        setattr(self, name, method := getattr(re.compile(self._text, self._flags), name))
        return method


def lazy(text: str, flags: int = 0) -> re.Pattern[str]:
    """Stand in for `re.compile` at the top of a module."""
    return cast("re.Pattern[str]", _Deferred(text, flags))
