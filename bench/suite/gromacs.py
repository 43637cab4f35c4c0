"""The systems of the part md as input for GROMACS, and runs of it on one thread."""

import itertools
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from part_lammps import Run

# GROMACS chooses its buffer by a tolerance in real units, so the Lennard-Jones atoms are argon.
SIGMA, EPSILON, MASS = 0.3405, 0.996, 39.948
KERNELS = ("4XN", "2XNN")
BOLTZMANN = 0.0083144626

ARGON = f"""
[ defaults ]
1 2
[ atomtypes ]
A {MASS} 0 A {SIGMA} {EPSILON}
[ moleculetype ]
M 0
[ atoms ]
1 A 1 M A 1 0
"""

# The model of docs/examples/water.hpp.
WATER = """
[ defaults ]
1 1
[ atomtypes ]
O 15.9994 0 A 2.6171e-3 2.6331e-6
H 1.008 0 A 0 0
[ moleculetype ]
M 2
[ atoms ]
1 O 1 M O 1 -0.82
2 H 1 M H 1 0.41
3 H 1 M H 1 0.41
[ bonds ]
1 2 1 0.1012 443153
1 3 1 0.1012 443153
[ angles ]
2 1 3 1 113.23938 317.56
"""


@dataclass(frozen=True)
class System:
    topology: str
    names: str
    """A letter for each atom of a molecule."""
    state: NDArray[np.float64]
    """A row of position and velocity for each atom."""
    side: float
    cutoff: float
    time_step: float
    coulomb: str
    kelvin: float
    """The temperature at which it settles, from which GROMACS works out its buffer."""

    def as_gro(self) -> str:
        lines = ["benchmark", str(len(self.state))]
        for k, row in enumerate(self.state):
            molecule, atom = divmod(k, len(self.names))
            label = f"{(molecule + 1) % 100000:5}M    {self.names[atom]:>5}{(k + 1) % 100000:5}"
            lines.append(label + "".join(f"{number:12.7f}" for number in row))
        return "\n".join([*lines, f"{self.side} {self.side} {self.side}", ""])


def argon(cells: int, density: float, temperature: float, seed: int) -> System:
    """The crystal of nearcell_md, from its state point in reduced units."""
    spacing = SIGMA * (4 / density) ** (1 / 3)
    sites = np.array([s for s in itertools.product(range(2 * cells), repeat=3) if sum(s) % 2 == 0])
    velocities = np.random.default_rng(seed).uniform(-1, 1, sites.shape)
    velocities -= velocities.mean(axis=0)
    velocities *= np.sqrt(temperature * EPSILON / MASS / np.mean(velocities**2))
    state = np.hstack([sites * spacing / 2, velocities])
    time_step = 0.005 * SIGMA * (MASS / EPSILON) ** 0.5
    kelvin = temperature / 2 * EPSILON / BOLTZMANN  # Half of the energy becomes potential.
    return System(ARGON, "A", state, cells * spacing, 2.5 * SIGMA, time_step, "cut-off", kelvin)


def water(state_file: Path, side: float) -> System:
    return System(WATER, "OHH", np.loadtxt(state_file), side, 0.9, 0.0005, "reaction-field", 300)


@dataclass(frozen=True)
class Job:
    """A system with one choice of settings, ready to run."""

    program: Path
    folder: Path
    system: System
    kernel: str
    options: tuple[str, ...]

    def call(self, *arguments: str) -> None:
        environment = {**os.environ, "OMP_NUM_THREADS": "1", f"GMX_NBNXN_SIMD_{self.kernel}": "1"}
        command = [str(self.program), "-nobackup", *arguments]
        done = subprocess.run(
            command, cwd=self.folder, env=environment, capture_output=True, text=True, check=False
        )
        if done.returncode != 0:
            sys.exit(f"GROMACS failed:\n{done.stderr}")

    def run(self) -> tuple[float, Run]:
        """Returns the ns an atom a step, and the log."""
        # As with nearcell, the clock starts after the first list and forces.
        self.call("mdrun", "-nt", "1", "-nb", "cpu", "-noconfout", "-resetstep", "1", *self.options)
        log = Run((self.folder / "md.log").read_text())
        steps_a_day = 1e3 * log.number(r"^Performance: +(\S+)") / self.system.time_step
        return 86400e9 / steps_a_day / len(self.system.state), log


def energies(log: Run, name: str) -> list[float]:
    """Each value of a term in the log's tables, whose columns are 15 characters wide."""
    lines = log.output.split("A V E R A G E S")[0].splitlines()
    return [
        float(below[start : start + 15])
        for line, below in itertools.pairwise(lines)
        for start in range(0, len(line), 15)
        if line[start : start + 15].strip() == name
    ]


def jobs(program: Path, scratch: Path, system: System, steps: int) -> list[Job]:
    """Both kernel shapes, each with GROMACS's own buffer and pruning, and with a fixed buffer."""
    fixed = {"verlet-buffer-tolerance": -1, "rlist": 1.12 * system.cutoff, "nstlist": 10}
    # Unless its command line gives the steps between rebuilds, mdrun chooses them itself.
    intervals = [("-nstlist", str(interval)) for interval in (20, 50)]
    lists: list[tuple[dict[str, float], list[tuple[str, ...]]]] = [
        ({}, [(), *intervals]),
        (fixed, [()]),
    ]
    common = {
        "nsteps": steps,
        "dt": system.time_step,
        "rvdw": system.cutoff,
        "rcoulomb": system.cutoff,
        "coulombtype": system.coulomb,
        "epsilon-rf": 0,
        "continuation": "yes",
        "comm-mode": "none",
        "nstcalcenergy": steps,
        "nstenergy": steps,
        "nstlog": steps,
        # It prunes its lists only with a thermostat. This one is too slow to have any effect.
        "tcoupl": "v-rescale",
        "tc-grps": "system",
        "tau-t": 1e6,
        "ref-t": system.kelvin,
        "nsttcouple": steps,
    }
    molecules = len(system.state) // len(system.names)
    topology = f"{system.topology}[ system ]\nbenchmark\n[ molecules ]\nM {molecules}\n"
    coordinates = system.as_gro()
    prepared = []
    for settings, choices in lists:
        folder = Path(tempfile.mkdtemp(dir=scratch))
        (folder / "conf.gro").write_text(coordinates)
        (folder / "topol.top").write_text(topology)
        lines = [f"{key} = {value}\n" for key, value in {**common, **settings}.items()]
        (folder / "grompp.mdp").write_text("".join(lines))
        prepared += [
            Job(program, folder, system, kernel, options)
            for kernel, options in itertools.product(KERNELS, choices)
        ]
        # It warns of the slow thermostat, and that nothing holds the centre of mass still.
        prepared[-1].call("grompp", "-maxwarn", "2")
    return prepared
