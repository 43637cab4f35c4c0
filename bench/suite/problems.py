"""A search to be timed, and the standard point sets."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plan import Plan, json_from

Floats = NDArray[np.floating[Any]]
OUTPUTS = {"S": "shifts", "d": "distances", "D": "vectors"}


@dataclass(frozen=True)
class Problem:
    points: Floats
    cell: Floats | None = None
    """Periodic on every axis."""
    radius: float = 0
    k: int = 0
    """If not 0, it is a nearest search."""
    queries: Floats | None = None
    half: bool = False
    letters: str = ""
    """Which of the OUTPUTS are wanted."""
    csr: bool = False
    """For the interfaces that can also give rows."""

    @property
    def rows(self) -> int:
        return len(self.points if self.queries is None else self.queries)

    def flags(self) -> list[object]:
        """All but the points and the queries, for a command line."""
        words: list[object] = ["-k", self.k] if self.k else ["--radius", self.radius]
        if self.cell is not None:
            words.append("--cell=" + ",".join(map(str, self.cell.flat)))
        words += ["--half"] * self.half + ["--csr"] * self.csr
        return words + [f"--{OUTPUTS[letter]}" for letter in self.letters]


def generate(plan: Plan, kind: str, size: int) -> Problem:
    """One of the sets of `nearcell generate`, with its usual radius."""
    path = plan.scratch / "generated.npy"
    arguments = ["generate", kind, "-n", size, "--seed", plan.seed, "-o", path, "--force"]
    summary = json_from(plan.command, *arguments, "--json")
    cell = None if summary["cell"] is None else np.array(summary["cell"], float)
    return Problem(np.load(path), cell, summary["radius"])


def small_cells(count: int, seed: int, letters: str) -> list[Problem]:
    """Skewed cells of 2 to 200 atoms, around the density of silicon, no two alike."""
    rng = np.random.default_rng(seed)
    sets = []
    for size in rng.integers(2, 201, count):
        shape = np.eye(3) + rng.uniform(-0.25, 0.25, (3, 3))
        cell = shape * (size * rng.uniform(16, 24) / np.linalg.det(shape)) ** (1 / 3)
        sets.append(Problem(rng.random((size, 3)) @ cell, cell, 6.0, letters=letters))
    return sets
