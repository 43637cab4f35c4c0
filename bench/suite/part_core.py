"""The C++ interface on the standard sets, beside nanoflann. The cases are in bench/cpp."""

import json
import subprocess
import sys

from plan import Figure, Plan, Table, mean

# Each line of a table is a counter, or the ratio of two. A counter is written case:name, and its
# name is ns_per_point if it is left out. A table has the sets that its first line was measured on.
TABLES: dict[str, list[tuple[str, ...]]] = {
    "radius": [
        ("nearcell, ns a point", "rows"),
        ("of which the build", "rows:build"),
        ("nanoflann, ns a point", "nanoflann"),
        ("Times as fast as nanoflann", "nanoflann", "rows"),
        ("The same, both on two threads", "nanoflann-2t", "rows-2t"),
        ("Time of CSR over rows", "csr", "rows"),
        ("Time of rows with distances over rows", "distances", "rows"),
        ("The same in float32", "distances-float", "rows"),
        ("Time of rows with vectors over rows", "vectors", "rows"),
        ("Time of AVX2 over AVX-512", "avx2", "rows"),
        ("Speed-up on two threads", "rows", "rows-2t"),
        ("Work over longest chain", "tasks:work", "tasks:chain"),
        ("One-thread time over that chain", "rows", "tasks:chain"),
        ("First call, ns a point", "first-call"),
        ("Peak memory, bytes a point", "first-call:peak_bytes"),
        ("Peak memory over its budget", "first-call:peak_bytes", "first-call:budget_bytes"),
        ("Allocations in a repeat", "rows-2t:allocations"),
    ],
    "crystals": [
        ("Rows, ns a point", "rows-outputs"),
        ("CSR, ns a point", "csr-outputs"),
        ("CSR in one call, ns a point", "one-call"),
    ],
    "nearest": [
        ("nearcell, ns a point", "nearest"),
        ("of which the build", "nearest:build"),
        ("nanoflann, ns a point", "nanoflann"),
        ("Times as fast as nanoflann", "nanoflann", "nearest"),
        ("The same, both on two threads", "nanoflann-2t", "nearest-2t"),
        ("Time of periodic over open", "periodic", "nearest"),
        ("Time of AVX2 over AVX-512", "avx2", "nearest"),
        ("Speed-up on two threads", "nearest", "nearest-2t"),
    ],
    "single radius": [
        ("A radius query, ns", "single-within"),
        ("Times as fast as nanoflann", "single-nanoflann", "single-within"),
    ],
    "single nearest": [
        ("A nearest query, ns", "single-nearest"),
        ("Times as fast as nanoflann", "single-nanoflann", "single-nearest"),
    ],
    "tank": [
        ("The fluid's own list, ns an entry", "fluid-list"),
        ("All three lists, ns an entry", "three-lists"),
        ("Their ratio", "three-lists", "fluid-list"),
    ],
    "rules": [
        ("Entries a row", "with-rule:entries"),
        ("ns an entry", "with-rule"),
        ("Over the plain search", "with-rule", "without-rule"),
    ],
    "verlet": [
        ("Rebuild, ns a point", "verlet-rebuild"),
        ("Check, ns a point", "verlet-check"),
        ("Rebuild over check", "verlet-rebuild", "verlet-check"),
        ("Update with distances over a fresh search", "verlet-distances", "verlet-fresh-distances"),
        ("Exact list over a fresh search", "verlet-exact", "verlet-fresh"),
    ],
}
# These have too many sets to be columns.
SETS_AS_ROWS = {"rules"}


def measure(plan: Plan) -> list[Table]:
    output = plan.scratch / "core.json"
    settings = ["--seed", plan.seed, "--scale", plan.scale, "--seconds", plan.seconds]
    settings += [f"--benchmark_filter={plan.only}", f"--benchmark_out={output}"]
    program = plan.build / "nearcell_bench"
    subprocess.run([program, *map(str, settings)], stdout=sys.stderr, check=True)
    runs = {
        tuple(run["name"].split("/")[:2]): run
        for run in json.loads(output.read_text())["benchmarks"]
    }

    def figure(workload: str, *counters: str) -> float | None:
        case, _, name = counters[0].partition(":")
        value: float | None = runs.get((workload, case), {}).get(name or "ns_per_point")
        over = figure(workload, *counters[1:]) if counters[1:] else 1
        return None if value is None or not over else value / over

    tables = []
    for name, lines in TABLES.items():
        sets = [w for w in dict.fromkeys(w for w, _ in runs) if figure(w, *lines[0][1:])]
        titles = [line[0] for line in lines]
        figures = [[figure(w, *line[1:]) for w in sets] for line in lines]
        rows: list[list[Figure]]
        if name in SETS_AS_ROWS:
            rows = [[w, *each] for w, *each in zip(sets, *figures, strict=True)]
            tables.append(Table(name, ["Case", *titles], rows))
        elif sets:
            measured = [
                (t, each) for t, each in zip(titles, figures, strict=True) if set(each) != {None}
            ]
            rows = [[t, *each, mean(each)] for t, each in measured]
            tables.append(Table(name, ["", *sets, "Mean"], rows))
    return tables
