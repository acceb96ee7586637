"""Weighs one sample after another against a pathway's genes and reactions, and gives the evidence."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from symbio.linear_response.structure import Floats, Indices, Mask
from symbio.pathway import Pathway
from symbio.perturbation import patterns
from symbio.perturbation.cell.causes import SURPRISE, Panel, panels
from symbio.perturbation.cell.effects import cell_weights
from symbio.perturbation.cell.network import Cell
from symbio.perturbation.cell.responses import responses
from symbio.perturbation.cell.verdict import log_odds, weigh
from symbio.perturbation.changes import gene_shares
from symbio.perturbation.cofactors import with_cofactors_held
from symbio.perturbation.measured import Measured
from symbio.perturbation.networks import softmax
from symbio.perturbation.samples import Sample
from symbio.perturbation.setting import describes_a_cell
from symbio.perturbation.suspects import DIRECTIONS, Candidate, Clue, Diagnosis, GeneCandidate

_PLACES = ("upstream", "side route", "downstream", None)
_TELLING = 0.15
"""The least change of log odds that is listed as evidence."""
_MOST_CLUES = 8
_ALIKE = 1e-5
Clues = tuple[tuple[Clue, ...], tuple[Clue, ...]]


@dataclass(frozen=True, eq=False)
class _Ranked:
    chances: Floats
    """[(up, down), cause]"""
    clues: dict[int, Clues]
    """For the likeliest causes, the measurements for and against."""
    alike: Mask | None = None

    @cached_property
    def order(self) -> Indices:
        return np.argsort(-self.chances.sum(0), kind="stable")


class Examiner:
    """The method for cells weighs the genes, and whether any one cause is to blame at all.

    Given the fold changes of a small pathway that is no model of a cell, their whole pattern ranks the reactions.
    """

    def __init__(
        self, pathway: Pathway, measured: Measured, samples: list[Sample], direction: str | None, seed: int
    ) -> None:
        self.measured, self.samples, self.direction = measured, samples, direction
        cell, by_gene, index = Cell(pathway), gene_shares(pathway), pathway.species_index
        self.reactions = [one.id for one in pathway.reactions if not one.off]
        self.genes = [(symbol, tuple(shares)) for symbol, shares in by_gene.items()]
        shares = cell.shares([*by_gene.values(), *({key: 1.0} for key in self.reactions)])
        compounds = [cell.conversions.compound_of[[index[key] for key in keys]] for keys in measured.members]
        # A list also says that the compounds which it leaves out did not move.
        wanted = None if any(one.listed for one in samples) else np.concatenate(compounds)
        parts = [slice(len(by_gene)), slice(len(by_gene), None)] if by_gene else [slice(None)]
        self.panels = panels(cell, shares, compounds, cell_weights(), responses(cell, shares, seed, wanted), parts)
        """Of the genes, if there are any, and of the reactions."""
        self.patterns, self.notes = None, cell.state.notes
        if _is_small(pathway, measured):
            held, notes = with_cofactors_held(pathway)
            self.free = np.array([not held.get_species(name).fixed for name in measured.names])
            self.patterns = patterns.Patterns(held, list(measured.names), self.reactions, seed)
            self.notes = (*notes, *self.patterns.notes)
            columns = [pathway.reaction_index[key] for key in self.reactions]
            self.gene_shares = shares[: len(by_gene)][:, columns].toarray()

    def examine(self, columns: Sequence[int], explained: int, most: int | None) -> list[Diagnosis]:
        """Give evidence for the `explained` likeliest genes and reactions, and keep the `most` likeliest reactions."""
        return [self._examined(column, explained, most) for column in columns]

    def _examined(self, column: int, explained: int, most: int | None) -> Diagnosis:
        sample, values, kind = self.samples[column], self.measured.column(column), self.measured.kind
        chances, other, nothing = weigh(self.panels[0], sample, kind, self.direction)
        if self.patterns and sample.logs[self.free].any():
            reactions = self._by_pattern(sample, values, explained)
            genes = self._through_genes(reactions, 1 - other - nothing) if self.genes else None
            other = max(1 - nothing - genes.chances.sum(), 0) if genes else other
        else:
            genes = self._by_routes(self.panels[0], chances, sample, values, explained) if self.genes else None
            chances = softmax(log_odds(self.panels[-1], sample, self.direction), None)
            reactions = self._by_routes(self.panels[-1], chances, sample, values, explained)
        candidates, censored = self._candidates(reactions, most), self.measured.censored_in(column)
        return Diagnosis(candidates, self._genes(genes) if genes else (), nothing, other, values, kind, censored)

    def _by_routes(
        self, panel: Panel, chances: Floats, sample: Sample, values: dict[str, float], explained: int
    ) -> _Ranked:
        ranked = _Ranked(chances, {})
        best, moved = ranked.order[:explained], np.abs(sample.surprises) > SURPRISE
        for side, seen in enumerate((sample.mirrored(), sample)):
            if len(causes := best[chances[:, best].argmax(0) == side]):
                for cause, *evidence in zip(causes, *(one.T for one in panel.evidence(seen, causes)), strict=True):
                    ranked.clues[cause] = self._clues(self.measured.names, values, moved, *evidence)
        return ranked

    def _by_pattern(self, sample: Sample, values: dict[str, float], explained: int) -> _Ranked:
        assert self.patterns
        rows = np.flatnonzero(sample.present & self.free)
        found = self.patterns.rank(rows, sample.logs[rows], self.direction)
        ranked, names = _Ranked(found.chances, {}, found.alike), [self.measured.names[row] for row in rows]
        moved, places = np.abs(sample.logs[rows]) > patterns.CLEAR_CHANGE, np.full(len(rows), -1)
        for cause in ranked.order[:explained]:
            side = found.chances[:, cause].argmax()
            weights, agreement = found.weights[:, side, cause], found.agreement[:, side, cause]
            ranked.clues[cause] = self._clues(names, values, moved, weights, agreement, places)
        return ranked

    def _through_genes(self, reactions: _Ranked, total: float) -> _Ranked:
        """Share each reaction's probability among its genes. A gene's evidence is that of its likeliest reaction."""
        shares = self.gene_shares / self.gene_shares.sum(0).clip(min=1e-9)
        main = (shares * reactions.chances.sum(0)).argmax(1).tolist()
        clues = {
            gene: reactions.clues[at] for gene, at in enumerate(main) if at in reactions.clues and shares[gene, at]
        }
        return _Ranked(total * reactions.chances @ shares.T, clues)

    @staticmethod
    def _clues(
        names: Sequence[str], values: dict[str, float], moved: Mask, weights: Floats, agreement: Floats, ways: Indices
    ) -> Clues:
        def strongest(chosen: Mask) -> tuple[Clue, ...]:
            rows = sorted(np.flatnonzero(chosen).tolist(), key=lambda row: -abs(weights[row]))[:_MOST_CLUES]
            sizes = np.array([agreement[rows], weights[rows]], float).T.round(3).tolist()
            return tuple(
                Clue(names[row], values[names[row]], share, weight, _PLACES[ways[row]])
                for row, (share, weight) in zip(rows, sizes, strict=True)
            )

        return strongest(moved & (weights > _TELLING)), strongest(weights < -_TELLING)

    def _genes(self, ranked: _Ranked) -> tuple[GeneCandidate, ...]:
        genes, chances, falls = self.genes, ranked.chances.sum(0).tolist(), ranked.chances.argmax(0).tolist()
        return tuple(
            GeneCandidate(genes[at][0], chances[at], genes[at][1], DIRECTIONS[falls[at]], *ranked.clues.get(at, ()))
            for at in ranked.order.tolist()
        )

    def _candidates(self, ranked: _Ranked, most: int | None) -> tuple[Candidate, ...]:
        chances, found = ranked.chances / ranked.chances.sum(), []
        totals = chances.sum(0)
        for rank, at in enumerate(ranked.order[:most].tolist(), 1):
            up, down = chances[:, at].tolist()
            if not up + down:
                break
            one = Candidate(rank, self.reactions[at], "up" if up > down else "down", up + down, up, down)
            if at in ranked.clues:
                alike = np.abs(totals - totals[at]) <= _ALIKE * totals[at] if ranked.alike is None else ranked.alike[at]
                twins = tuple(self.reactions[other] for other in np.flatnonzero(alike)[:50] if other != at)
                one = one._replace(
                    supporting=ranked.clues[at][0], opposing=ranked.clues[at][1], indistinguishable=twins
                )
            found.append(one)
        return tuple(found)


def _is_small(pathway: Pathway, measured: Measured) -> bool:
    return (
        measured.kind == "folds"
        and len(pathway.reactions) <= patterns.MOST_REACTIONS
        and len(measured.names) <= patterns.MOST_MEASUREMENTS
        and all(name in pathway.species_index for name in measured.names)
        and not describes_a_cell(pathway)
    )
