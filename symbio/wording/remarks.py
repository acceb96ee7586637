"""The notes that a reader gathers on its way through a file."""

from collections import defaultdict
from dataclasses import dataclass, field

from symbio.wording.phrases import listed


class Routine(str):
    """A note that does not bear on the answer, such as how a file was read. It is shown only to those who ask."""

    __slots__ = ()


@dataclass
class Remarks:
    """What a reader has to tell, gathered so that each kind of thing is said once."""

    notes: list[str] = field(default_factory=list)
    names: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))

    def about(self, name: str, text: str) -> None:
        self.names[text].append(name)

    def all(self) -> tuple[str, ...]:
        """Return each note once. One about names is `Routine` if its text was."""
        gathered = (type(text)(f"{text}: {listed(names)}.") for text, names in self.names.items())
        return tuple(dict.fromkeys([*self.notes, *gathered]))
