"""Turns the pathways, files and folders that a user names into nets with distinct names."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from symbio.errors import InputError, unknown_name
from symbio.files.documents import ending_of, name_of
from symbio.graphlets.net import Net, petri_net
from symbio.pathway.formats import FOLDER_FILES, FORMATS, load, source_files
from symbio.pathway.model import Pathway
from symbio.pathway.naming import Ids
from symbio.progress import Progress
from symbio.wording.phrases import listed

Source = Pathway | str | Path
_ENDINGS = {ending for form in FORMATS if form.reader for ending in form.endings}


class NetSummary(NamedTuple):
    name: str
    places: int
    transitions: int
    arcs: int
    """With the read arcs, each of which counts once."""
    read_arcs: int
    currency_left_out: tuple[str, ...]
    reader_notes: tuple[str, ...]


@dataclass
class NetReader:
    """Makes nets of pathways in one way, and remembers what a result has to say about that."""

    drop_currency: bool = False
    currency: Collection[str] = ()
    not_currency: Collection[str] = ()
    reverse: bool = True
    _species: set[str] = field(default_factory=set)
    """The ids of all the pathways' species, and the names given here that fit one."""
    _reversible: bool = False

    def __post_init__(self) -> None:
        if (self.currency or self.not_currency) and not self.drop_currency:
            raise InputError("`currency=` and `not_currency=` choose what `drop_currency=True` leaves out. Add that.")

    def net(self, pathway: Pathway) -> tuple[Net, NetSummary]:
        if self.currency or self.not_currency:
            found = {name: pathway.find_species(name) for name in (*self.currency, *self.not_currency)}
            self._species.update(pathway.species_index, filter(found.get, found))
            pathway = pathway.with_currency(
                add=[key for name in self.currency for key in found[name]],
                remove=[key for name in self.not_currency for key in found[name]],
            )
        self._reversible |= any(reaction.reversible for reaction in pathway.reactions)
        net = petri_net(pathway, drop_currency=self.drop_currency, reverse=self.reverse)
        if not net.arcs.size:
            besides = " but currency metabolites" if net.places < len(pathway.species) else ""
            raise InputError(f"{pathway.name} has no reaction with any species{besides}, and so no graphlets.")
        dropped = tuple(sorted(pathway.currency)) if self.drop_currency else ()
        sizes = net.places, net.transitions, net.arcs.shape[1], net.read_arcs
        return net, NetSummary(pathway.name, *sizes, dropped, pathway.notes)

    def notes(self, nets: Sequence[NetSummary]) -> list[str]:
        """Return what was assumed. A species that was named and is in no pathway is refused here."""
        for name in (*self.currency, *self.not_currency):
            if name not in self._species:
                raise unknown_name("species", name, "these pathways", self._species)
        notes = []
        if self._reversible:
            how = "two opposite transitions" if self.reverse else "one transition, in the direction written"
            notes.append(f"Each reversible reaction is {how}.")
        if self.drop_currency:
            dropped = listed(name for net in nets for name in net.currency_left_out)
            notes.append(f"Currency metabolites left out: {dropped or 'none was found'}.")
        if remarked := [net.name for net in nets if net.reader_notes]:
            notes.append(f"`symbio info` tells what was assumed in reading {listed(remarked, 3)}.")
        return notes


class Member(NamedTuple):
    summary: NetSummary
    net: Net
    pathway: Pathway | None
    """Kept only when there are few."""


class Entry(NamedTuple):
    source: Source
    in_folder: bool


def _is_pathway_folder(path: Path) -> bool:
    return any((path / name).is_file() for name in FOLDER_FILES)


def is_collection(source: Source) -> bool:
    return not isinstance(source, Pathway) and Path(source).is_dir() and not _is_pathway_folder(Path(source))


def entries(sources: Sequence[Source]) -> list[Entry]:
    """Put a folder's pathways in its place, less those that are given elsewhere."""
    given = [source for source in sources if not isinstance(source, Pathway) and not is_collection(source)]
    seen, found = {path.resolve() for path in source_files(given).values()}, []
    for source in sources:
        if isinstance(source, Pathway) or not is_collection(source):
            found.append(Entry(source, False))
            continue
        inside = [
            path
            for path in sorted(Path(source).iterdir())
            if not path.name.startswith((".", "~$"))
            and (ending_of(path) in _ENDINGS if path.is_file() else _is_pathway_folder(path))
        ]
        if not inside:
            raise InputError(f"{source} holds no pathway files. Their endings are {', '.join(sorted(_ENDINGS))}.")
        for name, path in source_files(inside).items():
            if path.resolve() not in seen:
                seen.add(path.resolve())
                found.append(Entry(name, True))
    return found


def _loaded(source: Source, details: bool) -> Pathway:
    """A file goes by its own name, since the variants of a model tend to carry the same one inside."""
    if isinstance(source, Pathway):
        return source
    pathway, path = load(source, details=details), Path(source)
    if path.is_dir():
        return replace(pathway, name=path.resolve().name)
    return replace(pathway, name=name_of(path)) if path.is_file() else pathway


def gather(found: Sequence[Entry], reader: NetReader, progress: Progress) -> tuple[list[Member], dict[str, str]]:
    """Return the nets, and why each file of a folder that gave none was left out."""
    few, members, labels, skipped = len(found) <= 2, [], [], {}
    for done, (source, in_folder) in enumerate(found, 1):
        try:
            pathway = _loaded(source, details=few or reader.drop_currency)
            net, summary = reader.net(pathway)
        except InputError as error:
            if not in_folder:
                raise
            skipped[str(source)] = str(error)
            continue
        members.append(Member(summary, net, pathway if few else None))
        labels.append(source)
        progress(done, len(found))
    if len(members) == 2 and not few:
        return gather([Entry(source, False) for source in labels], reader, progress)[0], skipped
    uses, ids = Counter(member.summary.name for member in members), Ids()
    for n, (member, source) in enumerate(zip(members, labels, strict=True)):
        by_path = uses[member.summary.name] > 1 and not isinstance(source, Pathway)
        name = ids.fresh(str(source) if by_path else member.summary.name)
        members[n] = member._replace(summary=member.summary._replace(name=name))
    return members, skipped
