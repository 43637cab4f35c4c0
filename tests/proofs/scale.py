"""Runs the command on large input. Usage: scale.py NEARCELL [linear] [count] [stream]"""

import itertools
import json
import struct
import subprocess
import sys
import tempfile
import time
from pathlib import Path

NEARCELL = Path(sys.argv[1]).resolve()

# A cubic lattice whose periodic cell is 32 sites wide: every row is alike, so the totals are known.
SIDE, RADIUS = 32, 31.6
SPAN = range(-int(RADIUS), int(RADIUS) + 1)
STEPS = [s for s in itertools.product(SPAN, repeat=3) if 0 < sum(x * x for x in s) < RADIUS**2]
ROW = len(STEPS)
LATTICE = f"within lattice.txt --cell {SIDE},{SIDE},{SIDE} --radius {RADIUS}"


def command(arguments):
    """GNU time gives the peak memory, free of what this process held when it forked."""
    return ["time", "--format=%M", "--output=peak", NEARCELL, *arguments.split(), "--json"]


def peak_bytes(folder):
    return int((folder / "peak").read_text()) * 1024


def run(folder, arguments):
    """The summary, the seconds and the peak bytes."""
    start = time.perf_counter()
    output = subprocess.check_output(command(arguments), cwd=folder)
    return json.loads(output), time.perf_counter() - start, peak_bytes(folder)


def require(holds, claim):
    if not holds:
        sys.exit(f"FAILED: {claim}")


def linear(folder):
    """Each search stores its list. Ten times the points no longer fit a cache, hence the margin."""
    print(f"{'':18}{'ns a point':>20}{'bytes a point':>20}\n{'':18}" + f"{'1M':>10}{'10M':>10}" * 2)
    for kind in ("liquid", "plummer"):
        costs = {"within": [], "nearest": []}
        for size in (10**6, 10**7):
            made, _, _ = run(folder, f"generate {kind} -n {size} -o points.npy --force")
            cell = ",".join(str(x) for row in made["cell"] or [] for x in row)
            bench = "bench points.npy --repeats 3" + (f" --cell {cell}" if cell else "")
            for name, query in (("within", f"--radius {made['radius']}"), ("nearest", "-k 12")):
                summary, _, peak = run(folder, f"{bench} {query} --memory-limit 12GB")
                costs[name].append((summary["ns_per_point"], peak / size))
        for name, (small, large) in costs.items():
            figures = (small[0], large[0], small[1], large[1])
            print(f"{kind + ' ' + name:18}" + "".join(f"{x:10.0f}" for x in figures), flush=True)
            require(large[0] < 2 * small[0], f"the time a point of {kind} {name} stays level")
            require(large[1] < 1.25 * small[1], f"the memory a point of {kind} {name} stays level")


def write_lattice(folder):
    sites = range(SIDE)
    lines = (f"{x} {y} {z}\n" for z in sites for y in sites for x in sites)
    (folder / "lattice.txt").write_text("".join(lines))
    entries = SIDE**3 * ROW
    require(entries > 2**32, "the list has over 2^32 entries")
    return entries


def count(folder):
    entries = write_lattice(folder)
    summary, seconds, peak = run(folder, LATTICE)
    print(f"Counted {summary['entries']:,} entries in {seconds:.0f} s and {peak / 1e6:.0f} MB.")
    require(summary["entries"] == entries == 2 * summary["pairs"], f"there are {entries:,} entries")


def stream(folder):
    """Writes .npy arrays in pieces, and reads back rows from either side of entry 2^32."""
    entries = write_lattice(folder)
    summary, seconds, peak = run(folder, f"{LATTICE} -o list --memory-limit 256MB")
    print(f"Wrote {summary['entries']:,} entries in {seconds:.0f} s and {peak / 1e6:.0f} MB.")
    require(summary["entries"] == entries, f"there are {entries:,} entries")
    require(peak < 2e9, "the list is never held whole")
    rows = SIDE**3
    offsets = read_npy(folder / "list/offsets.npy", "q", rows + 1, 0, rows + 1)
    require(offsets == list(range(0, entries + 1, ROW)), "every row has its length")
    for row in (0, 2**31 // ROW, 2**32 // ROW, rows - 1):
        found = read_npy(folder / "list/indices.npy", "i", entries, row * ROW, ROW)
        require(found == neighbors(row), f"row {row} holds its neighbours")


def read_npy(path, code, size, first, number):
    width = struct.calcsize(code)
    with path.open("rb") as file:
        header = file.readline()
        require(f"({size},)".encode() in header, f"{path.name} declares {size:,} elements")
        require(path.stat().st_size == len(header) + size * width, f"{path.name} is whole")
        file.seek(first * width, 1)
        return list(struct.unpack(f"<{number}{code}", file.read(number * width)))


def neighbors(row):
    a, b, c = row % SIDE, row // SIDE % SIDE, row // SIDE**2
    return sorted(
        (a + x) % SIDE + SIDE * ((b + y) % SIDE + SIDE * ((c + z) % SIDE)) for x, y, z in STEPS
    )


PARTS = {"linear": linear, "count": count, "stream": stream}
for part in sys.argv[2:] or PARTS:
    # Beside the command, since the system's temporary folder may be in memory. It takes 18 GB.
    with tempfile.TemporaryDirectory(dir=NEARCELL.parent) as name:
        PARTS[part](Path(name))
