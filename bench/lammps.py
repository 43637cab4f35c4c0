"""Times stock LAMMPS and nearcell-lmp in turn on the 32,000-atom Lennard-Jones liquid."""

import argparse
import math
import os
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

# The state point, cutoff, skin and schedule of LAMMPS's standard lj benchmark.
SCRIPT = """
lattice fcc 0.8442
region cube block 0 ${cells} 0 ${cells} 0 ${cells}
create_box 1 cube
create_atoms 1 region cube
mass * 1
pair_style lj/cut 2.5
pair_coeff * * 1 1
neighbor 0.3 bin
neigh_modify every 20 delay 0 check no
velocity all create 1.44 4711 loop geom
fix move all nve
run ${steps}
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


def launch(program: str, script: Path, options: argparse.Namespace) -> Run:
    command = ["mpiexec", "-n", str(options.ranks)] if options.ranks > 1 else []
    command += [program, "-in", str(script), "-log", "none"]
    command += ["-var", "cells", str(options.cells), "-var", "steps", str(options.steps)]
    environment = {**os.environ, "OMP_NUM_THREADS": "1"}
    try:
        done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    except OSError as error:
        sys.exit(f"Cannot run {command[0]}: {error.strerror}")
    if done.returncode != 0:
        sys.exit(f"{program} failed:\n{done.stdout}{done.stderr}")
    return Run(done.stdout)


def check_same_work(stock: Run, ours: Run) -> None:
    rebuilds = stock.number(r"^Neighbor list builds = (\d+)")
    if rebuilds == 0:
        sys.exit("The run is too short to rebuild its list.")
    if ours.number(r"^Neighbor lists built by nearcell = (\d+)") != rebuilds + 1:
        sys.exit("nearcell did not build every list.")
    # Loose, since rounding grows with the length of the run. The tests compare closely.
    for pattern in (r"^energy (\S+)", r"^Total # of neighbors = (\S+)"):
        if not math.isclose(stock.number(pattern), ours.number(pattern), rel_tol=1e-3):
            sys.exit(f"The two programs disagree:\n{stock.output}{ours.output}")


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("nearcell_lmp", help="the path of nearcell-lmp")
    parser.add_argument("--stock", default="lmp", help="stock LAMMPS (lmp)")
    parser.add_argument("--repeat", type=positive, default=7, help="runs of each program (7)")
    parser.add_argument("--ranks", type=positive, default=1, help="MPI ranks (1)")
    parser.add_argument("--cells", type=positive, default=20, help="unit cells an edge (20)")
    parser.add_argument("--steps", type=positive, default=100, help="time steps (100)")
    options = parser.parse_args()

    stock: list[Run] = []
    ours: list[Run] = []
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder) / "liquid.in"
        script.write_text(SCRIPT)
        for _ in range(options.repeat):
            stock.append(launch(options.stock, script, options))
            ours.append(launch(options.nearcell_lmp, script, options))
            check_same_work(stock[-1], ours[-1])

    print(
        f"{4 * options.cells**3:,} atoms, {options.steps} steps, {options.ranks} rank(s);"
        f" the best of {options.repeat} for each timer\n"
    )
    print("| Timer | Stock, ms | nearcell, ms | Speed-up |\n|---|---|---|---|")
    for name, pattern in TIMERS.items():
        before, after = (min(run.number(pattern) for run in runs) for runs in (stock, ours))
        print(f"| {name} | {1e3 * before:.1f} | {1e3 * after:.1f} | {before / after:.2f}x |")


if __name__ == "__main__":
    main()
