"""The default network, written once for NumPy, which predicts, and PyTorch, which trains.

It reads the pathway by passing messages between species and reactions. From that it guesses several sets of kinetics,
and solves for the linear response of each, so that what it concludes obeys the stoichiometry and its conservation laws.
Then, for each input, further messages turn those responses into a verdict on every output at once.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from symbio.learned import Backend, Tensor
from symbio.robustness.batches import Batch

THRESHOLDS: tuple[float, ...] = (0.5, 0.05, 0.3, 0.7, 0.9, 0.99, 0.9999)
"""The network says whether r exceeds each. The first is the label, and the others give r's interval."""


@dataclass(frozen=True)
class Shape:
    width: int = 48
    reading_layers: int = 3
    kinetics: int = 16
    pair_layers: int = 2


class Messages(NamedTuple):
    """Each message is one row times one gate, and is added to one of `size` targets."""

    rows: Tensor
    gates: Tensor
    targets: Tensor
    size: int


class Reading(NamedTuple):
    """What does not depend on the input."""

    species: Tensor
    reactions: Tensor
    gates: list[tuple[Tensor, Tensor]]
    respond: Callable[[Batch], Tensor]
    share: Tensor
    """One over the size of each species' pathway."""


class Network(ABC):
    def __init__(self, shape: Shape, ops: Backend) -> None:
        self.shape, self.ops = shape, ops

    @abstractmethod
    def normalize(self, rows: Tensor) -> Tensor:
        """Scale each row to a mean square of 1."""

    @abstractmethod
    def send(self, rows: Tensor, gates: Tensor, messages: Messages) -> Tensor:
        """Return [member, target, channel]."""

    @abstractmethod
    def invert(self, structure: Batch, entries: Tensor, diagonal: Tensor) -> Callable[[Batch], Tensor]:
        """Take one matrix for each member and channel, and return what reads the inverses at the queries' pairs."""

    def drop_arcs(self, rows: Tensor) -> Tensor:
        """In training, zero some rows."""
        return rows

    def read(self, structure: Batch) -> Reading:
        ops, width = self.ops, self.shape.width
        at_species, at_reaction = structure.arc_species, structure.arc_reaction
        inward, outward = self.drop_arcs(structure.reaction_damping), self.drop_arcs(structure.species_damping)
        to_reactions = Messages(at_species, structure.arc, at_reaction, len(structure.reactions))
        to_species = Messages(at_reaction, structure.arc, at_species, len(structure.species))
        species = ops.linear("species", structure.species, width)
        reactions = ops.linear("reactions", structure.reactions, width)
        for layer in range(self.shape.reading_layers):
            own = self.normalize(species)
            heard = self.send(own, ops.linear(f"read{layer}.in", structure.arcs, width, 2) * inward, to_reactions)
            reactions = reactions + self._mlp(f"read{layer}.reaction", [self.normalize(reactions), heard], width)
            gate = ops.linear(f"read{layer}.out", structure.arcs, width, 2) * outward
            heard = self.send(self.normalize(reactions), gate, to_species)
            species = species + self._mlp(f"read{layer}.species", [own, heard], width)
        species, reactions = self.normalize(species), self.normalize(reactions)
        arcs = ops.silu(
            ops.take(ops.linear("arc.species", species, width), at_species)
            + ops.take(ops.linear("arc.reaction", reactions, width), at_reaction)
            + ops.linear("arc.role", structure.arcs, width, 2)
        )
        gates = [
            (ops.linear(f"pair{layer}.in", arcs, width) * inward, ops.linear(f"pair{layer}.out", arcs, width) * outward)
            for layer in range(self.shape.pair_layers)
        ]
        respond = self._responder(structure, species, reactions, arcs)
        return Reading(species, reactions, gates, respond, ops.xp.ones_like(species) * structure.share)

    def _responder(
        self, structure: Batch, species: Tensor, reactions: Tensor, arcs: Tensor
    ) -> Callable[[Batch], Tensor]:
        """One implicit Euler step over the whole run: (diag(x) − N dv/d ln x) d ln x = d(initial amounts)."""
        ops, count = self.ops, self.shape.kinetics

        def positive(name: str, rows: Tensor, span: float) -> Tensor:
            return ops.xp.exp(span * ops.xp.tanh(ops.linear(name, rows, count, 0.5) / span))

        final = positive("kinetics.final", species, 4)
        initial = final * positive("kinetics.initial", species, 2)
        # The channels start as runs from 0.3 to 100 turnover times long.
        durations = ops.xp.exp(ops.xp.linspace(0, 1, count, dtype=final.dtype, device=final.device) * 5.8 - 1.2)
        forward, backward = (
            ops.take(positive(f"kinetics.{way}", reactions, 4) * durations, structure.arc_reaction)
            for way in ("forward", "backward")
        )
        unsaturated = (1 + ops.xp.tanh(ops.linear("kinetics.saturation", arcs, count, 0.5) + 0.5)) / 2
        slopes = unsaturated * (forward * structure.orders[:, :1] - backward * structure.orders[:, 1:])
        inverse = self.invert(structure, -ops.take(slopes, structure.entry_arc) * structure.entry_change, final)

        def respond(queries: Batch) -> Tensor:
            response = inverse(queries) * ops.take(initial, queries.input)
            squared = response * response
            return ops.xp.concatenate([ops.xp.tanh(response), 1 + ops.xp.log(squared / (1 + squared) + 1e-5) / 6], -1)

        return respond

    def score(self, reading: Reading, queries: Batch) -> Tensor:
        """Return [member, pair, threshold]: the log odds that r is above it."""
        ops, width = self.ops, self.shape.width
        pairs = (
            ops.linear("pair.structure", queries.pairs, width)
            + ops.linear("pair.response", reading.respond(queries), width, 1.5)
            + ops.take(ops.linear("pair.input", reading.species, width, 0.5), queries.input)
            + ops.take(ops.linear("pair.output", reading.species, width, 0.5), queries.output)
        )
        reactions = ops.take(ops.linear("pair.reaction", reading.reactions, width, 0.5), queries.reaction)
        to_reactions = Messages(queries.arc_pair, queries.arc, queries.arc_reaction, len(queries.reaction))
        to_pairs = Messages(queries.arc_reaction, queries.arc, queries.arc_pair, len(queries.pair))
        for layer, (inward, outward) in enumerate(reading.gates):
            own = self.normalize(pairs)
            heard = reactions + self.send(own, inward, to_reactions)
            reactions = reactions + ops.drop(ops.silu(ops.linear(f"pair{layer}.reaction", heard, width)))
            heard = self.send(self.normalize(reactions), outward, to_pairs)
            pairs = pairs + self._mlp(f"pair{layer}.species", [own, heard], width)
        pairs = self.normalize(pairs + self._mlp("pair.last", [self.normalize(pairs)], width))
        mean = self.send(
            pairs, reading.share, Messages(queries.pair, queries.output, queries.copy, len(queries.own_pair))
        )
        about_input = ops.linear(
            "verdict.input", ops.xp.concatenate([ops.take(pairs, queries.own_pair), mean], -1), width
        )
        hidden = ops.linear("verdict.pair", pairs, width) + ops.take(about_input, queries.copy)
        return ops.linear("verdict", ops.drop(ops.silu(hidden)), len(THRESHOLDS), 0.5) + 1.5

    def starts_above_zero(self, reading: Reading) -> Tensor:
        """Return [member, species]: log odds that only teach, since much hangs on which species a model starts with."""
        return self.ops.linear("starts", reading.species, 1)[..., 0]

    def _mlp(self, name: str, parts: list[Tensor], width: int) -> Tensor:
        ops = self.ops
        rows = ops.xp.concatenate(parts, -1) if len(parts) > 1 else parts[0]
        hidden = ops.silu(ops.linear(f"{name}.hidden", rows, 2 * width))
        return ops.linear(name, ops.drop(hidden), width, 0.5)
