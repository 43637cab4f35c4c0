"""Exact, deterministic, parallel neighbour search in 2-D and 3-D, open or periodic.

`within` finds all neighbours inside a radius, and `nearest` the k nearest. Both also search a
batch of systems in one call. `nearcell.ase` stands in for ASE's neighbour list.
"""

from nearcell import _core, ase
from nearcell._core import (
    Exclusions,
    Grid,
    VerletList,
    count,
    in_boxes,
    nearest,
    release_memory,
    stream_nearest,
    stream_within,
    within,
)
from nearcell._cutoff import Cutoff
from nearcell._results import NearestList, NeighborList

__version__ = _core.version

__all__ = [
    "Cutoff",
    "Exclusions",
    "Grid",
    "NearestList",
    "NeighborList",
    "VerletList",
    "ase",
    "count",
    "in_boxes",
    "nearest",
    "release_memory",
    "stream_nearest",
    "stream_within",
    "within",
]

# Pickles name a class by its module, and must still load once the private modules have moved.
for _class in (Cutoff, Exclusions, Grid, NearestList, NeighborList, VerletList):
    _class.__module__ = __name__
