"""The point sets of the Python benchmark."""

import json
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class PointSet:
    points: Floats
    cell: Floats | None
    """Periodic on every axis."""
    radius: float


def generate(command: Path, kind: str, size: int, seed: int) -> PointSet:
    """One of the standard sets, from `nearcell generate`."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "points.npy"
        arguments = ["generate", kind, "-n", str(size), "--seed", str(seed), "-o", str(path)]
        summary = json.loads(subprocess.check_output([command, *arguments, "--json"]))
        cell = None if summary["cell"] is None else np.array(summary["cell"], float)
        return PointSet(np.load(path), cell, summary["radius"])


def small_cells(count: int, seed: int) -> list[PointSet]:
    """Skewed cells of 2 to 200 atoms, around the density of silicon, no two alike."""
    rng = np.random.default_rng(seed)
    sets = []
    for size in rng.integers(2, 201, count):
        shape = np.eye(3) + rng.uniform(-0.25, 0.25, (3, 3))
        cell = shape * (size * rng.uniform(16, 24) / np.linalg.det(shape)) ** (1 / 3)
        sets.append(PointSet(rng.random((size, 3)) @ cell, cell, 6.0))
    return sets
