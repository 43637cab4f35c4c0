"""Times the nearcell command from file to list, as a whole process.

It writes its own inputs, checks every answer, and measures three things:

  peers   file to list beside ASE's reader with vesin
  parse   how fast one thread reads each text format
  large   a list of over 4 GB, written under a cap of 1 GB and read back in NumPy

Needs numpy, ase and vesin, about 6 GB of memory for the peers, and 6 GB in the scratch folder.
"""

import argparse
import json
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO

import numpy as np
from numpy.typing import NDArray

Positions = NDArray[np.float64]

DENSITY = 0.8442
RADIUS = 2.8

# What a user of the peers would run. It keeps vesin's own order and types, which costs it least.
PEER = """
import sys
import ase.io, numpy, vesin
path, radius, output = sys.argv[1:]
search = vesin.NeighborList(cutoff=float(radius), full_list=True)
with open(output, "wb") as file:
    for atoms in ase.io.iread(path, index=":", format="extxyz"):
        i, j = search.compute(atoms.positions, atoms.cell[:], True, "ij", copy=False)
        numpy.save(file, numpy.ascontiguousarray(i))
        numpy.save(file, numpy.ascontiguousarray(j))
"""


@dataclass(frozen=True)
class Run:
    wall: float
    cpu: float
    output: str

    def summaries(self) -> list[dict[str, Any]]:
        return [json.loads(line) for line in self.output.splitlines()]


@dataclass(frozen=True)
class Bench:
    command: Path
    scratch: Path
    repeats: int
    scale: float

    def size(self, full: int) -> int:
        return max(1, round(full * self.scale))

    def within(self, path: Path, radius: float, *options: object) -> list[object]:
        return [self.command, "within", path, "--radius", radius, "--json", *options]

    def best(self, arguments: Sequence[object], output: Path | None = None) -> Run:
        """Each run starts without the last one's output, so that none pays to delete it."""
        runs = []
        for _ in range(self.repeats):
            if output is not None:
                remove(output)
            runs.append(run(arguments))
        return min(runs, key=lambda result: result.wall)


def run(arguments: Sequence[object], memory_cap: int | None = None) -> Run:
    def cpu_so_far() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    def limit() -> None:
        if memory_cap is not None:
            resource.setrlimit(resource.RLIMIT_AS, (memory_cap, memory_cap))

    cpu, start = cpu_so_far(), time.perf_counter()
    output = subprocess.check_output([str(a) for a in arguments], text=True, preexec_fn=limit)
    return Run(time.perf_counter() - start, cpu_so_far() - cpu, output)


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    path.unlink(missing_ok=True)


def require(condition: bool | np.bool_, what: str) -> None:
    if not condition:
        sys.exit(f"wrong answer: {what}")


def liquid(points: int, seed: int) -> tuple[Positions, float]:
    """A jittered cubic lattice of about this many points, and the edge of its periodic cell."""
    side = max(round(points ** (1 / 3)), 6)
    spacing = DENSITY ** (-1 / 3)
    sites = np.indices((side,) * 3).reshape(3, -1).T + 0.5
    jitter = np.random.default_rng(seed).uniform(-0.3, 0.3, sites.shape)
    return (sites + jitter) * spacing, round(side * spacing, 4)


def write_extxyz(file: TextIO, positions: Positions, edge: float) -> None:
    """In the columns that ASE writes."""
    file.write(f'{len(positions)}\nLattice="{edge} 0 0 0 {edge} 0 0 0 {edge}" ')
    file.write('Properties=species:S:1:pos:R:3 pbc="T T T"\n')
    np.savetxt(file, positions, fmt="Ar %16.8f %16.8f %16.8f")


def check_against_peer(folder: Path, peer_output: Path) -> None:
    """Each frame must have the peer's entries, in any order."""
    frames, offsets, indices = (
        np.load(folder / f"{name}.npy", mmap_mode="r")
        for name in ("frame_offsets", "offsets", "indices")
    )
    with peer_output.open("rb") as file:
        for frame in range(len(frames) - 1):
            rows = offsets[frames[frame] : frames[frame + 1] + 1]
            size = len(rows) - 1
            ours = np.repeat(np.arange(size) * size, np.diff(rows)) + indices[rows[0] : rows[-1]]
            theirs = np.load(file) * size + np.load(file)
            theirs.sort()
            require(np.array_equal(ours, theirs), f"frame {frame} differs from vesin's")
        require(not file.read(1), "vesin has more frames")


def compare_with_peers(bench: Bench) -> None:
    print(f"{'file to list':28}{'nearcell':>22}{'ASE + vesin':>22}{'ratio':>8}{'by CPU':>8}")
    for frames, points in ((1, bench.size(1_000_000)), (bench.size(1000), 1000)):
        path, ours, theirs = (bench.scratch / name for name in ("in.xyz", "list", "peer.bin"))
        with path.open("w") as file:
            for frame in range(frames):
                write_extxyz(file, *liquid(points, frame))
        own = bench.best(bench.within(path, RADIUS, "-o", ours), ours)
        peer = bench.best([sys.executable, "-c", PEER, path, RADIUS, theirs], theirs)
        check_against_peer(ours, theirs)
        name = f"{frames} x {own.summaries()[0]['points']} atoms"
        times = "".join(f"{f'{r.wall:.2f} s, CPU {r.cpu:.2f} s':>22}" for r in (own, peer))
        print(f"{name:28}{times}{peer.wall / own.wall:8.1f}{peer.cpu / own.cpu:8.1f}")
        for done in (path, ours, theirs):
            remove(done)


def text_writers(p: Positions, edge: float) -> dict[str, Callable[[TextIO], None]]:
    n = len(p)
    numbered = np.column_stack([np.arange(1, n + 1), p])
    wrapping = np.column_stack([np.arange(1, n + 1) % 100_000, p])

    def rows(head: str, table: Positions, row: str, tail: str = "") -> Callable[[TextIO], None]:
        return lambda file: np.savetxt(file, table, row, header=head, footer=tail, comments="")

    dump = f"ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n{n}\nITEM: BOX BOUNDS pp pp pp\n"
    dump += f"0 {edge}\n" * 3 + "ITEM: ATOMS id type x y z"
    data = f"title\n\n{n} atoms\n1 atom types\n"
    data += "".join(f"0 {edge} {axis}lo {axis}hi\n" for axis in "xyz") + "\nAtoms # atomic\n"
    ply = f"ply\nformat ascii 1.0\nelement vertex {n}\n"
    ply += "".join(f"property float {axis}\n" for axis in "xyz") + "end_header"
    atom = "ATOM  %5d  AR  ARG A   1    %8.3f%8.3f%8.3f  1.00  0.00          AR"
    box = f" {edge}" * 3
    return {
        "xyz": lambda file: write_extxyz(file, p, edge),
        "gro": rows(f"title\n{n}", wrapping, "    1ARG     AR%5d%8.3f%8.3f%8.3f", box),
        "pdb": rows("REMARK", wrapping, atom, "END"),
        "dump": rows(dump, numbered, "%d 1 %g %g %g"),
        "data": rows(data, numbered, "%d 1 %.16g %.16g %.16g"),
        "ply": rows(ply, p, "%g %g %g"),
        "csv": rows("x,y,z", p, "%.6f,%.6f,%.6f"),
        "txt": rows("", p, "%.18e %.18e %.18e"),
    }


def measure_parsing(bench: Bench) -> None:
    """A single query leaves the search little to do but sort the points.

    The same run on an .npy file, which needs no parsing, shows how much that is.
    """
    positions, edge = liquid(bench.size(1_000_000), 0)
    positions = positions.round(3)  # So that every format holds the same points.
    array = bench.scratch / "in.npy"
    np.save(array, positions)
    probe = bench.scratch / "probe.npy"
    np.save(probe, positions[:1])
    options = ("--queries", probe, "--periodic", "none", "--threads", 1)
    base = bench.best(bench.within(array, RADIUS, *options))
    whole = ("--periodic", "none", "--half")
    expected = run(bench.within(array, 1.2, *whole)).summaries()[0]["digest"]
    print(f"{'one thread':12}{'MB':>8}{'MB/s, whole process':>22}{'MB/s, reading alone':>22}")
    for extension, write in text_writers(positions, edge).items():
        path = bench.scratch / f"in.{extension}"
        with path.open("w") as file:
            write(file)
        found = run(bench.within(path, 1.2, *whole)).summaries()[0]["digest"]
        require(found == expected, f"the .{extension} file gives another list")
        taken = bench.best(bench.within(path, RADIUS, *options)).wall
        size = path.stat().st_size / 1e6
        net = size / (taken - base.wall) if taken > base.wall else float("nan")
        print(f"{extension:12}{size:8.0f}{size / taken:22.0f}{net:22.0f}")
        remove(path)


def write_large_list(bench: Bench) -> None:
    radius, cap = 6.8, 10**9
    positions, edge = liquid(bench.size(1_000_000), 0)
    path, folder = bench.scratch / "in.npy", bench.scratch / "list"
    np.save(path, positions)
    arguments = bench.within(path, radius, "--cell", f"{edge},{edge},{edge}", "-o", folder)
    result = run(arguments, cap)

    offsets = np.load(folder / "offsets.npy", mmap_mode="r")
    indices = np.load(folder / "indices.npy", mmap_mode="r")
    require(offsets[-1] == len(indices) == result.summaries()[0]["entries"], "the list's length")
    # The list is symmetric, so each point occurs as often as its row is long.
    occurrences = np.zeros(len(positions), np.int64)
    for first in range(0, len(indices), 1 << 24):
        occurrences += np.bincount(indices[first : first + (1 << 24)], minlength=len(positions))
    require(np.array_equal(occurrences, np.diff(offsets)), "the list is not symmetric")
    for i in np.linspace(0, len(positions) - 1, 100, dtype=int):
        vectors = positions - positions[i]
        vectors -= edge * np.round(vectors / edge)
        near = np.flatnonzero((vectors * vectors).sum(axis=1) < radius * radius)
        require(np.array_equal(indices[offsets[i] : offsets[i + 1]], near[near != i]), f"row {i}")
    size = (offsets.nbytes + indices.nbytes) / 1e9
    print(f"{size:.2f} GB under a cap of 1 GB: {result.wall:.1f} s, CPU {result.cpu:.1f} s")
    remove(folder)


def main() -> None:
    parts = {"peers": compare_with_peers, "parse": measure_parsing, "large": write_large_list}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("command", type=Path, help="the nearcell executable")
    parser.add_argument("--only", choices=parts, action="append", help="run just this part")
    parser.add_argument("--repeats", type=int, default=3, help="keep the best of this many")
    parser.add_argument("--scale", type=float, default=1, help="shrink the inputs, to 0.01 at least")
    parser.add_argument("--scratch", type=Path, help="where to put the temporary files")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=options.scratch) as scratch:
        bench = Bench(options.command.resolve(), Path(scratch), options.repeats, options.scale)
        for name in options.only or parts:
            parts[name](bench)
            print()


if __name__ == "__main__":
    main()
