"""Where each species and junction of a network stands. No two boxes overlap."""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from symbio.pathway import Pathway
from symbio.report.maps.network import Network
from symbio.report.maps.routes import Junction

Node = str | Junction
_GAP = complex(18, 17)
_CLEARANCE = 7
_REGULATION = 0.5


def lay_out(pathway: Pathway, network: Network, sizes: Mapping[Node, complex]) -> dict[Node, complex]:
    """Return the middle of each box, with the top left of all at 0. Points and sizes are x + yi, and y runs down."""
    nodes: list[Node] = [*network.species, *network.junctions]
    if not nodes:
        return {}
    boxes = np.array([sizes[node] for node in nodes])
    points = _from_source(pathway, network, boxes) if network.from_source else _own(network, nodes, boxes)
    corners = points - boxes / 2
    return dict(zip(nodes, (points - complex(corners.real.min(), corners.imag.min())).tolist(), strict=True))


def _own(network: Network, nodes: list[Node], boxes: NDArray) -> NDArray:
    index, arcs, weights, bends = {node: at for at, node in enumerate(nodes)}, [], [], []
    for each in network.junctions:
        here = index[each]
        arcs += [(index[key], here) for key in (*each.substrates, *each.links)]
        arcs += [(here, index[key]) for key in each.products]
        weights += [1.0] * len(each.substrates) + [_REGULATION] * len(each.links) + [1.0] * len(each.products)
        bends += [(index[one], here, index[other]) for one in each.substrates for other in each.products]
    column = [index[node] for node in network.route]
    cells = _cells(len(nodes), tuple(arcs), tuple(weights), tuple(bends), tuple(column), network.glycolytic)
    return _spaced(cells[:, 0], boxes.real, _GAP.real) + 1j * _spaced(cells[:, 1], boxes.imag, _GAP.imag)


@lru_cache(maxsize=8)
def _cells(count: int, arcs: tuple, weights: tuple, bends: tuple, column: tuple, firm: bool) -> NDArray:
    """The maps of one page mostly share their network."""
    from symbio.report.maps.grid import on_grid

    return on_grid(
        count, np.array(arcs), np.array(weights), np.array(bends, np.int64).reshape(-1, 3), list(column), firm
    )


def _spaced(lines: NDArray, extents: NDArray, gap: float) -> NDArray:
    """Turn grid lines into coordinates. Each line is as wide as its widest box, and an empty one is narrow."""
    lines = lines - lines.min()
    widths = np.zeros(lines.max() + 1)
    np.maximum.at(widths, lines, extents)
    return (np.cumsum(widths + gap) - widths / 2)[lines]


def _from_source(pathway: Pathway, network: Network, boxes: NDArray) -> NDArray:
    """Enlarge the source's drawing until few boxes collide, and move those few to the nearest free place."""
    known = {key: complex(*spot) for key in network.species if (spot := pathway.get_species(key).position)}
    centre = sum(known.values()) / len(known)

    def amid(junction: Junction) -> complex:
        if at := junction.reactions[0].position:
            return complex(*at)
        around = [known[key] for key in junction.species if key in known]
        return sum(around) / len(around) if around else centre

    middles = {each: amid(each) for each in network.junctions}
    beside = {key: at for each, at in middles.items() for key in each.species}
    points = np.array([*(known.get(key, beside[key]) for key in network.species), *middles.values()])
    room = (boxes[:, None] + boxes) / 2 + _CLEARANCE * (1 + 1j)
    apart = points[:, None] - points
    with np.errstate(divide="ignore"):
        needed = np.minimum(room.real / abs(apart.real), room.imag / abs(apart.imag))
    worst = np.where(np.isfinite(needed), needed, 0).max(1)
    points = points * 1.15 * np.quantile(worst[worst > 0], 0.6) if worst.any() else points

    steps = np.arange(-60, 61) * 6
    offsets = (steps[:, None] + 1j * steps).ravel()
    offsets = offsets[np.argsort(abs(offsets), kind="stable")]
    for at in range(1, len(points)):
        for trials in (offsets[:1], offsets[:400], offsets):
            away = (points[at] + trials)[:, None] - points[:at]
            clear = ((abs(away.real) >= room[at, :at].real) | (abs(away.imag) >= room[at, :at].imag)).all(1)
            if clear.any():
                points[at] += trials[clear.argmax()]
                break
        else:
            points[at] = complex(points[:at].real.max() + room[at].real.max(), points[at].imag)
    return points
