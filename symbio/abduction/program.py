"""A solved problem as one program for plain clingo."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import chain

from clingo import Symbol, ast

from symbio import __version__, asp
from symbio.abduction.facts import facts_of
from symbio.abduction.oracle import choices
from symbio.abduction.result import Abduction
from symbio.abduction.tracing import Tracer
from symbio.abduction.wording import cell_of
from symbio.encoding.outline import Atom, Outline, Signature
from symbio.encoding.vocabulary import GIVEN

NOISY_NOTE = (
    "Under a noisy encoding a hypothesis's rank sums over many worlds, which clingo cannot do. The exported program "
    "holds the assumptions behind each listed hypothesis, and derives its levels from them."
)
_MINIMAL = """\
Run:  clingo THIS_FILE 0
Each answer is one minimal hypothesis. They come in no order."""
_NOISY = """\
Run:  clingo THIS_FILE 0
Each answer is one of the hypotheses that symbio ranked best, derived by the rules from one set of assumptions.
The ranks sum over all such sets, which clingo cannot do. To search for the likeliest single set instead:
      clingo THIS_FILE -c search=1 --opt-strategy=usc --quiet=1"""


def export_program(result: Abduction) -> str:
    """Return the facts, the rules and the engine's part, with no script and no need for options."""
    problem, worlds = result.problem, result.worlds
    encoding, monotone = problem.encoding, result.monotone
    heading = f"Abduction on {asp.quote(problem.pathway.name)}, exported by symbio {__version__}."
    lines = [f"% {line}" for line in (heading, *(_MINIMAL if monotone else _NOISY).split("\n"))]
    lines += ["", "% ==== Facts", facts_of(problem).strip()]
    lines += [f"#defined {name}/{arity}." for name, arity in (*GIVEN, ("_known", 1), ("_undecided", 1))]
    for file in encoding.files:
        lines += ["", f"% ==== Rules of {asp.quote(file.name)}"]
        running = [
            each for each in file.statements if any(each is other for other in encoding.outline.running_statements)
        ]
        lines += [file.text.strip()] if len(running) == len(file.statements) and not file.shows else map(str, running)
    needed = [*result.explained, *worlds.known]
    lines += ["", "% ==== Abduction", choices(encoding, complete=not monotone).strip()]
    lines += ["", "% The observations to explain, and the accepted atoms."]
    lines += [*(f":- not {atom}." for atom in needed), *(f"_known({atom})." for atom in worlds.known)]
    lines += [f"% Set aside: {worlds.program.evidence[index]}" for index in sorted(worlds.unexplained)]
    if result.explains_nothing:
        lines.append(":- #true.  % nothing is explained, so there is no hypothesis")
    lines += ["", *(_minimality(encoding.outline, needed) if monotone else _ranking(result))]
    return "\n".join(lines) + "\n"


class _Without(ast.Transformer):
    """Moves the atoms that vary into the copy of the world that leaves out the group _G."""

    def __init__(self, varying: set[Signature]) -> None:
        self._varying = varying

    def visit_SymbolicAtom(self, node: ast.AST) -> ast.AST:
        if Atom.parse(str(node)).signature not in self._varying:
            return node
        place = node.symbol.location
        return node.update(symbol=ast.Function(place, "_without", [ast.Variable(place, "_G"), node.symbol], 0))


def _minimality(outline: Outline, needed: Sequence[Symbol]) -> Iterator[str]:
    yield "% A hypothesis is minimal when each of its atoms is missed: without it, something needed is not derived."
    yield "_without(G,A) :- _group(G), _assumed(A), not abducible(A,G,_)."
    copies = (r.written("_group(_G)") for r in outline.rules if r.head and r.head.signature in outline.varying)
    yield from (str(_Without(outline.varying)(rule)) for rule in asp.parse("\n".join(copies), "rules")[1:])
    varying = [atom for atom in needed if Atom.parse(str(atom)).signature in outline.varying]
    yield from chain(["#defined _needed/1."], (f"_needed({atom})." for atom in varying))
    yield ":- _assumed(A), abducible(A,G,_), _without(G,Needed) : _needed(Needed)."
    yield "\n#show.\n#show A : _assumed(A), not _known(A)."


def _ranking(result: Abduction) -> Iterator[str]:
    worlds = result.worlds
    yield "#const search = 0.\n#defined _behind/2. #defined _listed/2."
    yield "\n% The assumptions behind each hypothesis, by rank."
    tracer = Tracer(result)
    for hypothesis in result.hypotheses:
        assumptions = tracer.assumptions_behind(hypothesis.symbols) or ()
        yield " ".join(f"_behind({hypothesis.rank},{atom})." for atom in assumptions)
    yield "1 { _rank(R) : _behind(R,_) } 1 :- search = 0, _behind(_,_)."
    yield ":- _rank(R), _behind(R,A), not _assumed(A)."
    yield "\n% The cost of an assumption is -1000 ln(its probability), as learned."
    weights = worlds.weights(result.fit.parameters).tolist()
    for group, base in zip(worlds.program.groups, worlds.inference.bases.tolist(), strict=False):
        costs = (round(-1000 * math.log(weight)) for weight in weights[base : base + len(group.symbols)])
        yield " ".join(f"_cost({atom},{cost})." for atom, cost in zip(group.symbols, costs, strict=True))
    yield "#minimize { C,A : _assumed(A), _cost(A,C), search = 1 }."
    cells = {cell for hypothesis in result.hypotheses for atom in hypothesis.symbols if (cell := cell_of(atom))}
    yield "\n% The species and steps whose levels make up a hypothesis."
    yield " ".join(f"_listed({asp.quote(species)},{step})." for species, step in sorted(cells))
    yield "\n#show.\n#show conc(S,L,T) : conc(S,L,T), _listed(S,T)."
