"""The command from file to list, as a whole process.

It needs about 6 GB of memory for the peers, and 6 GB in the folder for temporary files.
"""

import json
import re
import resource
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO

import numpy as np
from numpy.typing import NDArray

from plan import Figure, Plan, Table, announce, require

Positions = NDArray[np.float64]

DENSITY = 0.8442
RADIUS = 2.8
REPEATS = 3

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
    scale: float

    def size(self, full: int) -> int:
        return max(1, round(full * self.scale))

    def within(self, path: Path, radius: float, *options: object) -> list[object]:
        return [self.command, "within", path, "--radius", radius, "--json", *options]

    def best(self, arguments: Sequence[object], output: Path | None = None) -> Run:
        """Each run starts without the last one's output, so that none pays to delete it."""
        runs = []
        for _ in range(REPEATS):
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
            require(np.array_equal(ours, theirs), f"frame {frame} is the same as vesin's")
        require(not file.read(1), "vesin has as many frames")


def compare_with_peers(bench: Bench) -> Table:
    rows: list[list[Figure]] = []
    for frames, points in ((1, bench.size(1_000_000)), (bench.size(1000), 1000)):
        path, ours, theirs = (bench.scratch / name for name in ("in.xyz", "list", "peer.bin"))
        with path.open("w") as file:
            for frame in range(frames):
                write_extxyz(file, *liquid(points, frame))
        own = bench.best(bench.within(path, RADIUS, "-o", ours), ours)
        peer = bench.best([sys.executable, "-c", PEER, path, RADIUS, theirs], theirs)
        check_against_peer(ours, theirs)
        name = f"{frames:,} of {own.summaries()[0]['points']:,} atoms"
        rows.append([name, own.wall, peer.wall, peer.wall / own.wall, peer.cpu / own.cpu])
        for done in (path, ours, theirs):
            remove(done)
    ratios = ["Times as fast", "The same by CPU time"]
    return Table("file to list", ["Frames", "nearcell, s", "ASE and vesin, s", *ratios], rows)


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


def measure_parsing(bench: Bench) -> Table:
    """A single query leaves the search little to do but sort the points."""
    positions, edge = liquid(bench.size(1_000_000), 0)
    positions = positions.round(3)  # So that every format holds the same points.
    array = bench.scratch / "in.npy"
    np.save(array, positions)
    probe = bench.scratch / "probe.npy"
    np.save(probe, positions[:1])
    options = ("--queries", probe, "--periodic", "none", "--threads", 1)
    whole = ("--periodic", "none", "--half")
    expected = run(bench.within(array, 1.2, *whole)).summaries()[0]["digest"]
    speeds = {}
    for extension, write in text_writers(positions, edge).items():
        path = bench.scratch / f"in.{extension}"
        with path.open("w") as file:
            write(file)
        found = run(bench.within(path, 1.2, *whole)).summaries()[0]["digest"]
        require(found == expected, f"the .{extension} file gives the same list")
        taken = bench.best(bench.within(path, RADIUS, *options)).wall
        speeds[extension] = path.stat().st_size / 1e6 / taken
        remove(path)
    return Table("parsing", ["", *speeds], [["MB/s, whole process", *speeds.values()]])


def write_large_list(bench: Bench) -> Table:
    radius, cap = 6.8, 10**9
    positions, edge = liquid(bench.size(1_000_000), 0)
    path, folder = bench.scratch / "in.npy", bench.scratch / "list"
    np.save(path, positions)
    arguments = bench.within(path, radius, "--cell", f"{edge},{edge},{edge}", "-o", folder)
    result = run(arguments, cap)

    offsets = np.load(folder / "offsets.npy", mmap_mode="r")
    indices = np.load(folder / "indices.npy", mmap_mode="r")
    require(offsets[-1] == len(indices) == result.summaries()[0]["entries"], "the list is whole")
    # The list is symmetric, so each point occurs as often as its row is long.
    occurrences = np.zeros(len(positions), np.int64)
    for first in range(0, len(indices), 1 << 24):
        occurrences += np.bincount(indices[first : first + (1 << 24)], minlength=len(positions))
    require(np.array_equal(occurrences, np.diff(offsets)), "the list is symmetric")
    for i in np.linspace(0, len(positions) - 1, 100, dtype=int):
        vectors = positions - positions[i]
        vectors -= edge * np.round(vectors / edge)
        near = np.flatnonzero((vectors * vectors).sum(axis=1) < radius * radius)
        row = indices[offsets[i] : offsets[i + 1]]
        require(np.array_equal(row, near[near != i]), f"row {i} is right")
    size = (offsets.nbytes + indices.nbytes) / 1e9
    remove(folder)
    return Table("large list", ["GB", "Seconds", "CPU seconds"], [[size, result.wall, result.cpu]])


def measure(plan: Plan) -> list[Table]:
    bench = Bench(plan.command, plan.scratch, min(plan.scale, 1))
    parts = {"peers": compare_with_peers, "parsing": measure_parsing, "large": write_large_list}
    tables = []
    for name, part in parts.items():
        if re.search(plan.only, name):
            announce(f"Files: {name}")
            tables.append(part(bench))
    return tables
