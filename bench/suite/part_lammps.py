"""Stock LAMMPS and nearcell-lmp in turn, on the 32,000-atom Lennard-Jones liquid."""

import math
import os
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from plan import Figure, Plan, Table, announce, require

ROUNDS = 7

# The state point, cutoff, skin and schedule of LAMMPS's standard lj benchmark.
SCRIPT = """
lattice fcc 0.8442
region cube block 0 20 0 20 0 20
create_box 1 cube
create_atoms 1 region cube
mass * 1
pair_style lj/cut 2.5
pair_coeff * * 1 1
neighbor 0.3 bin
neigh_modify every 20 delay 0 check no
velocity all create 1.44 4711 loop geom
fix move all nve
run 100
print "energy $(etotal:%.17g)"
"""

# A timer's columns are its least, mean and greatest time over the ranks.
TIMERS = {
    "Neigh": r"^Neigh +\| +\S+ +\| +(\S+)",
    "Pair": r"^Pair +\| +\S+ +\| +(\S+)",
    "Whole run": r"^Loop time of (\S+)",
}


@dataclass
class Run:
    output: str

    def number(self, pattern: str) -> float:
        match = re.search(pattern, self.output, re.MULTILINE)
        if match is None:
            sys.exit(f"No line matches {pattern} in:\n{self.output}")
        return float(match[1])


def launch(program: Path | str, script: Path) -> Run:
    environment = {**os.environ, "OMP_NUM_THREADS": "1"}
    command = [program, "-in", script, "-log", "none"]
    return Run(subprocess.check_output(command, env=environment, text=True))


def check_same_work(stock: Run, ours: Run) -> None:
    rebuilds = stock.number(r"^Neighbor list builds = (\d+)")
    built = ours.number(r"^Neighbor lists built by nearcell = (\d+)")
    require(built == rebuilds + 1 > 1, "nearcell built every list")
    # Loose, since rounding grows with the length of the run. The tests compare closely.
    for pattern in (r"^energy (\S+)", r"^Total # of neighbors = (\S+)"):
        same = math.isclose(stock.number(pattern), ours.number(pattern), rel_tol=1e-3)
        require(same, "both programs run the same liquid")


def measure(plan: Plan) -> list[Table]:
    program = plan.build / "nearcell-lmp"
    if not program.exists():
        announce("LAMMPS is left out, since the adapter was not built.")
        return []
    script = plan.scratch / "liquid.in"
    script.write_text(SCRIPT)
    rounds = [(launch("lmp", script), launch(program, script)) for _ in range(ROUNDS)]
    for stock, ours in rounds:
        check_same_work(stock, ours)
    rows: list[list[Figure]] = []
    for name, pattern in TIMERS.items():
        before, after = (min(runs[side].number(pattern) for runs in rounds) for side in (0, 1))
        rows.append([name, 1e3 * before, 1e3 * after, before / after])
    return [Table("lammps", ["Timer", "Stock, ms", "nearcell, ms", "Speed-up"], rows)]
