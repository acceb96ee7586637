import pytest

from symbio.pathway import Pathway, Reaction, Species


def _side(text):
    return tuple((name, 1) for name in text.split() if name != "+")


@pytest.fixture(scope="session")
def build():
    """Make a pathway from keywords such as r1="A + B -> C", r2="C <-> D | E !F" (E activates and F inhibits)."""

    def make(fixed=(), **equations):
        reactions = []
        for key, text in equations.items():
            equation, _, regulators = text.partition("|")
            left, right = equation.replace("<->", "->").split("->")
            activators = tuple(name for name in regulators.split() if name[0] != "!")
            inhibitors = tuple(name[1:] for name in regulators.split() if name[0] == "!")
            reactions.append(Reaction(key, _side(left), _side(right), "<->" in text, activators, inhibitors))
        names = dict.fromkeys(name for reaction in reactions for name in reaction.participants)
        return Pathway("toy", tuple(Species(name, fixed=name in fixed) for name in names), tuple(reactions))

    return make


@pytest.fixture(scope="session")
def chain(build):
    return build(feed="-> A", ab="A -> B", bc="B -> C", cd="C -> D", drain="D ->")
