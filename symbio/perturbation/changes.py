"""What is done to a pathway: genes or reactions, each multiplied by a fold, in turn or together."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from symbio.errors import InputError
from symbio.pathway import Pathway

Targets = str | Iterable[str] | Mapping[str, float]
"""Names, or names with a fold of their own."""


class Part(NamedTuple):
    fold: float
    shares: dict[str, float]
    """For each reaction, the share of its enzyme that the fold applies to. Isozymes count alike."""


@dataclass(frozen=True)
class Change:
    name: str
    """A reaction's id, a gene's symbol, or several of those joined by " + "."""
    targets: dict[str, float]
    """Each of those, with its fold."""
    parts: tuple[Part, ...]

    @property
    def folds(self) -> dict[str, float]:
        """What multiplies each reaction's rate."""
        total: dict[str, float] = defaultdict(lambda: 1.0)
        for fold, shares in self.parts:
            for key, share in shares.items():
                total[key] = fold if share == 1 and total[key] == 1 else max(total[key] + share * (fold - 1), 0)
        return dict(total)


class _Target(NamedTuple):
    name: str
    fold: float
    genes: tuple[str, ...] = ()


def enzyme_shares(pathway: Pathway, genes: Collection[str]) -> dict[str, float]:
    """Return, for each reaction of these genes, the share of its isozymes that need one of them."""
    reactions = map(pathway.get_reaction, dict.fromkeys(key for gene in genes for key in pathway.reactions_of[gene]))
    chosen = set(genes)
    return {one.id: sum(not chosen.isdisjoint(e) for e in one.enzymes) / len(one.enzymes) for one in reactions}


def gene_shares(pathway: Pathway) -> dict[str, dict[str, float]]:
    """Return `enzyme_shares` for every symbol, in their order. Genes that share a symbol count as one."""
    genes = defaultdict(list)
    for gene in pathway.genes:
        genes[gene.label].append(gene.id)
    return {symbol: enzyme_shares(pathway, genes[symbol]) for symbol in sorted(genes)}


def planned(
    pathway: Pathway, reactions: Targets | None, genes: Targets | None, fold: float, together: bool
) -> tuple[Change, ...]:
    """Return the changes that were asked for. With neither reactions nor genes, that is each reaction in turn."""
    if reactions is None and genes is None:
        if together:
            raise InputError("`together=` needs the reactions or genes to change.")
        reactions = [one.id for one in pathway.reactions if not one.off]
    found = [_Target(pathway.get_reaction(name).id, own) for name, own in _with_folds(reactions, fold)]
    for name, own in _with_folds(genes, fold):
        # An EC number may stand for several genes. With none, this is an error.
        keys = pathway.find_genes(name) or (pathway.get_gene(name).id,)
        labels = {pathway.get_gene(key).label for key in keys}
        if not enzyme_shares(pathway, keys):
            raise InputError(f'No reaction of {pathway.name} needs the gene "{name}".')
        found.append(_Target(labels.pop() if len(labels) == 1 else name, own, keys))
    targets = list(dict.fromkeys(found))
    if not targets or not any(pathway.influence.changes):
        raise InputError(f"There is no reaction to change in {pathway.name}, or no species that one changes.")
    if len({one.name for one in targets}) < len(targets):
        raise InputError("A gene or reaction is given twice, with different folds. Run `perturb` once for each fold.")
    return tuple(_change(pathway, group) for group in ([targets] if together else [[one] for one in targets]))


def _with_folds(targets: Targets | None, fold: float) -> Iterable[tuple[str, float]]:
    named = [targets] if isinstance(targets, str) else targets or ()
    for name in named:
        own = named[name] if isinstance(named, Mapping) else fold
        if not 0 <= own < math.inf or own == 1:
            raise InputError(f"`fold=` is {own:g}. Give a number other than 1: 2 doubles, 0.5 halves and 0 knocks out.")
        yield name, own


def _change(pathway: Pathway, targets: list[_Target]) -> Change:
    parts = []
    for fold in dict.fromkeys(one.fold for one in targets):
        alike = [one for one in targets if one.fold == fold]
        shares = enzyme_shares(pathway, [gene for one in alike for gene in one.genes])
        parts.append(Part(fold, shares | {one.name: 1.0 for one in alike if not one.genes}))
    return Change(" + ".join(one.name for one in targets), {one.name: one.fold for one in targets}, tuple(parts))
