"""nearcell.ase against ASE itself."""

import inspect
import re
from pathlib import Path

import ase.neighborlist
import numpy as np
import pytest
from ase import Atoms
from ase.build import bulk, fcc111, molecule
from numpy.testing import assert_allclose, assert_array_equal

import nearcell
from brute_force import random_system
from peer_lists import assert_same_entries


def random_atoms(seed):
    rng = np.random.default_rng(seed)
    _, space = random_system(rng, dimension=3)
    size = rng.integers(1, 20)
    return Atoms(
        rng.choice([1, 6, 8], size),
        scaled_positions=rng.uniform(-0.5, 1.5, (size, 3)),
        cell=space["cell"] * 1.5,
        pbc=space["periodic"],
    )


STRUCTURES = [
    molecule("CH3CH2OH"),
    bulk("C"),
    fcc111("Cu", (2, 2, 3)),  # Its third cell vector is zero.
    *map(random_atoms, range(6)),
]
CUTOFFS = {
    "float": lambda atoms: 3.3,
    "int": lambda atoms: 3,
    "radii": lambda atoms: ase.neighborlist.natural_cutoffs(atoms, 1.7),
    "elements": lambda atoms: {
        ("H", "C"): 3.1,
        (6, 6): 2.9,
        ("O", np.int64(1)): 2.2,
        (6, "H"): 1.9,
        ("Cu", "Cu"): 2.7,
    },
}


@pytest.mark.parametrize("self_interaction", [False, True])
@pytest.mark.parametrize("kind", CUTOFFS)
@pytest.mark.parametrize("atoms", STRUCTURES)
def test_neighbor_list(atoms, kind, self_interaction):
    arguments = ("ijSdD", atoms, CUTOFFS[kind](atoms), self_interaction)
    ours, theirs = (
        nearcell.ase.neighbor_list(*arguments),
        ase.neighborlist.neighbor_list(*arguments),
    )
    assert type(ours) is tuple
    assert [array.dtype for array in ours] == [array.dtype for array in theirs]
    assert_same_entries(ours, theirs)


@pytest.mark.parametrize("kind", CUTOFFS)
@pytest.mark.parametrize("scaled", [False, True])
def test_primitive_neighbor_list(scaled, kind):
    atoms = random_atoms(10)
    positions = atoms.get_scaled_positions(wrap=False) if scaled else atoms.positions
    arguments = ("ijSdD", atoms.pbc, atoms.cell, positions, CUTOFFS[kind](atoms), atoms.numbers)
    assert_same_entries(
        nearcell.ase.primitive_neighbor_list(*arguments, use_scaled_positions=scaled),
        ase.neighborlist.primitive_neighbor_list(*arguments, use_scaled_positions=scaled),
    )


AS_CUTOFF = {
    "float": lambda length: length,
    "radii": lambda length: [length / 2] * 7 + [length / 4],
    "elements": lambda length: {("Po", "Po"): length, ("H", "Po"): length / 2},
}


@pytest.mark.parametrize("kind", AS_CUTOFF)
@pytest.mark.parametrize("square", [1, 2, 3, 5, 6, 8])
def test_a_cutoff_at_a_shell_of_a_lattice(square, kind):
    atoms = bulk("Po", "sc", a=1) * 2
    atoms.symbols[7] = "H"
    shell = np.sqrt(square)
    for length in (np.nextafter(shell, 0), shell, np.nextafter(shell, 9)):
        cutoff = AS_CUTOFF[kind](length)
        theirs = ase.neighborlist.neighbor_list("ijSdD", atoms, cutoff)
        assert_same_entries(nearcell.ase.neighbor_list("ijSdD", atoms, cutoff), theirs)
        arguments = ("ijS", atoms.pbc, atoms.cell, atoms.positions, cutoff, atoms.numbers)
        assert_same_entries(nearcell.ase.primitive_neighbor_list(*arguments), theirs[:3])


def test_a_pair_is_listed_just_if_its_distance_is_under_the_cutoff():
    for position in np.random.default_rng(0).uniform(0, 4, (500, 3)):
        atoms = Atoms("H2", [[0, 0, 0], position])
        distance = nearcell.ase.neighbor_list("d", atoms, 9)[0]
        assert len(nearcell.ase.neighbor_list("i", atoms, distance)) == 0
        assert len(nearcell.ase.neighbor_list("i", atoms, np.nextafter(distance, 9))) == 2


def test_the_recipe_for_the_class_of_ase_holds_for_a_slab():
    page = (Path(__file__).parents[2] / "docs/coming-from.md").read_text()
    make, update = re.search(r"`(VerletList\(.*?)`, and `(update\(.*?)`", page).groups()
    atoms = fcc111("Cu", (2, 2, 3), vacuum=0.5)
    radii, skin = np.full(len(atoms), 1.3), 0.3
    theirs = ase.neighborlist.NeighborList(radii, skin=skin, self_interaction=False)
    theirs.update(atoms)
    ours = eval(f"{make}.{update}", vars(nearcell) | {"atoms": atoms, "radii": radii, "s": skin})
    assert len(ours.indices) == sum(len(theirs.get_neighbors(i)[0]) for i in range(len(atoms)))


@pytest.mark.parametrize("quantities", ["i", "j", "d", "D", "S", "DSjdi", "jj", ""])
def test_quantities_come_in_any_order_and_one_comes_bare(quantities):
    atoms = random_atoms(11)
    every = dict(zip("ijSdD", nearcell.ase.neighbor_list("ijSdD", atoms, 3.0)))
    found = nearcell.ase.neighbor_list(quantities, atoms, 3.0)
    assert type(found) is (np.ndarray if len(quantities) == 1 else tuple)
    for letter, array in zip(quantities, [found] if len(quantities) == 1 else found, strict=True):
        assert_array_equal(array, every[letter], strict=True)


@pytest.mark.parametrize("cutoff", [3.0, [], {("H", "H"): 1.0}])
def test_no_atoms(cutoff):
    arguments = ("ijSdD", Atoms(pbc=True), cutoff)
    ours, theirs = (
        nearcell.ase.neighbor_list(*arguments),
        ase.neighborlist.neighbor_list(*arguments),
    )
    for mine, other in zip(ours, theirs, strict=True):
        assert_array_equal(mine, other, strict=True)


def test_a_structure_large_enough_for_threads():
    atoms = bulk("Cu", cubic=True) * 10
    i, j, shifts, vectors = nearcell.ase.neighbor_list("ijSD", atoms, 5.0)
    assert_array_equal(i, np.repeat(np.arange(4000), 42))
    assert_allclose(vectors, atoms.positions[j] - atoms.positions[i] + shifts @ atoms.cell.array)


@pytest.mark.parametrize("name", nearcell.ase.__all__)
def test_the_parameters_are_those_of_ase(name):
    def parameters(module):
        listed = inspect.signature(getattr(module, name)).parameters.values()
        return [(p.name, p.default) for p in listed if p.kind != p.KEYWORD_ONLY]

    assert parameters(nearcell.ase) == parameters(ase.neighborlist)


def test_errors():
    water = molecule("H2O")
    with pytest.raises(ValueError, match="'x'"):
        nearcell.ase.neighbor_list("ix", water, 1.0)
    with pytest.raises(ValueError, match="'Hx'"):
        nearcell.ase.neighbor_list("i", water, {("Hx", "O"): 1.0})
    with pytest.raises(ValueError, match=r"radii has shape \(2,\)"):
        nearcell.ase.neighbor_list("i", water, [1.0, 1.0])
    with pytest.raises(ValueError, match="atomic numbers"):
        nearcell.ase.primitive_neighbor_list("i", water.pbc, water.cell, water.positions, {})
    water.pbc = True
    with pytest.raises(ValueError, match="vector"):
        nearcell.ase.neighbor_list("i", water, 1.0)
