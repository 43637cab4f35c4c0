"""Other libraries give the same lists, for random structures and for real ones."""

import json
import os
from pathlib import Path

import ase.io
import ase.neighborlist
import matscipy.neighbours
import numpy as np
import pytest
import vesin
from ase import Atoms
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial import KDTree

import nearcell
from brute_force import OUTPUTS
from peer_lists import as_quantities, assert_same_entries

PEERS = [
    ase.neighborlist.neighbor_list,
    matscipy.neighbours.neighbour_list,
    vesin.ase_neighbor_list,
]


def search(atoms, radius):
    return nearcell.within(atoms.positions, radius, cell=atoms.cell, periodic=atoms.pbc, **OUTPUTS)


def assert_scipy_agrees(points, radius, box=None):
    tree = KDTree(points, boxsize=box)
    pairs = tree.query_pairs(radius, output_type="ndarray")
    half = nearcell.within(points, radius, cell=box, half=True, inclusive=True)
    assert_array_equal(half.pairs(), pairs[np.lexsort(pairs.T[::-1])])
    distances, indices = tree.query(points, 7)
    near = nearcell.nearest(points, 7, cell=box, include_self=True)
    assert_allclose(near.distances, distances, rtol=1e-12)
    return near.indices, indices


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("peer", PEERS)
def test_random_structures(peer, seed):
    rng = np.random.default_rng(seed)
    size = [2, 16, 120, 400][seed % 4]
    cell = (np.eye(3) + rng.uniform(-0.2, 0.2, (3, 3))) * (15 * size) ** (1 / 3)
    pbc = seed < 4 or rng.random(3) < 0.5
    atoms = Atoms(f"Si{size}", scaled_positions=rng.random((size, 3)), cell=cell, pbc=pbc)
    assert_same_entries(as_quantities(search(atoms, 4.5)), peer("ijSdD", atoms, 4.5))


@pytest.mark.parametrize("box", [None, [1, 2], [1, 2, 1.5]])
def test_random_points_against_scipy(box):
    points = np.random.default_rng(0).random((5000, len(box or "xyz"))) * (box or 1)
    assert_array_equal(*assert_scipy_agrees(points, 0.06, box))


def real_file(name):
    """The file's path, and its known answers."""
    folder = Path(os.environ.get("NEARCELL_REAL_FILES", ""))
    if not (folder / "answers.json").is_file():
        pytest.skip("NEARCELL_REAL_FILES does not name a folder with answers.json")
    answers = json.loads((folder / "answers.json").read_text())
    return folder / "files" / name, next(row for row in answers if row["file"] == name)


@pytest.mark.parametrize(
    "name",
    [
        "nist_lj_2.xyz",
        "nist_lj_triclinic_3.xyz",
        "molcrystals_multiframe.xyz",
        "aC_H2O_slab.xyz",
        "AlCrNi_pos_first.xyz",
        "carbon_tiny_cell.xyz",
    ],
)
def test_real_structures(name):
    path, known = real_file(name)
    if known["format"] == "extxyz":
        atoms = ase.io.read(path, 0)
    else:
        positions = np.loadtxt(path, skiprows=2, usecols=(1, 2, 3))
        atoms = Atoms(positions=positions, cell=known["cell"], pbc=known["pbc"])
    found = search(atoms, known["radius"])
    assert len(found.indices) == 2 * known["pairs"]
    assert found.distances.sum() == pytest.approx(2 * known["distance_sum"], rel=1e-9)
    near = nearcell.nearest(atoms.positions, known["k"], cell=atoms.cell, periodic=atoms.pbc)
    assert near.distances[:, -1].sum() == pytest.approx(known["kth_distance_sum"], rel=1e-9)
    for peer in [*PEERS, nearcell.ase.neighbor_list]:
        assert_same_entries(as_quantities(found), peer("ijSdD", atoms, known["radius"]))


def test_real_points_against_scipy():
    path, known = real_file("bcc_f8.npy")
    assert_scipy_agrees(np.load(path), known["radius"])
    path, known = real_file("nist_lj_1.xyz")
    box = np.diag(known["cell"])
    assert_scipy_agrees(np.loadtxt(path, skiprows=2, usecols=(1, 2, 3)) % box, known["radius"], box)
