"""Rewords the library's arguments as the command line's flags.

>>> as_flags('Give `name_map=`, `scale="relative"`, `focus=["all"]`, `replace=True` or `learn=False`.')
'Give --map, --scale relative, --focus all, --replace or --no-learn.'
"""

import re

_RENAMED = {
    "measurements": "data",
    "changes": "data",
    "name_map": "map",
    "reactions": "reaction",
    "inputs": "input",
    "outputs": "output",
    "genes": "gene",
}
_ARGUMENT = re.compile(r'`([a-z_]+)=\[?(?:"|&quot;)?([^`"&<]*)(?:"|&quot;)?\]?`')  # on a page, a quote is escaped


def as_flags(text: str) -> str:
    return _ARGUMENT.sub(_flag, text)


def _flag(found: re.Match[str]) -> str:
    argument, value = found.groups()
    flag = _RENAMED.get(argument, argument).replace("_", "-")
    if value == "False":
        return f"--no-{flag}"
    return f"--{flag}" if value in ("", "True") else f"--{flag} {value}"
