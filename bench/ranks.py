"""Times nearcell-mpi beside nearcell, and shows how work, halos and memory spread over ranks."""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Report = dict[str, Any]

# The kind of set, and k or 0 for a radius search.
SEARCHES = [
    ("liquid", 0),
    ("shuffled", 0),
    ("sph", 0),
    ("plummer", 0),
    ("uniform", 16),
    ("plummer", 32),
    ("surface", 8),
    ("liquid", 12),
]


def report_of(*command: object) -> Report:
    output = subprocess.check_output([*map(str, command), "--json"])
    return dict(json.loads(output))


@dataclass(frozen=True)
class Search:
    name: str
    build: Path
    arguments: list[object]

    def alone(self, threads: int) -> Report:
        return report_of(self.build / "nearcell", "bench", *self.arguments, "--threads", threads)

    def on_ranks(self, ranks: int) -> Report:
        start = ["mpirun", "--allow-run-as-root", "--oversubscribe", "-n", ranks]
        return report_of(
            *start, self.build / "nearcell-mpi", "bench", *self.arguments, "--threads", 1
        )


def prepare(kind: str, k: int, options: argparse.Namespace, folder: Path) -> Search:
    path = folder / f"{kind}.npy"
    size = round(1e6 * options.scale)
    generate = ["generate", kind, "-n", size, "--seed", options.seed, "-o", path, "--force"]
    made = report_of(options.build / "nearcell", *generate)
    arguments: list[object] = [path, "-k", k] if k else [path, "--radius", made["radius"]]
    if made["cell"] and not k:
        arguments += ["--cell", ",".join(str(x) for row in made["cell"] for x in row)]
    return Search(f"{kind}, k = {k}" if k else kind, options.build, arguments)


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_head(*titles: str) -> None:
    print()
    print_row(*titles)
    print("|---|" + "--:|" * (len(titles) - 1))


def compare_two(searches: list[Search], rounds: int) -> None:
    print_head("Set", "Two threads, ns a point", "Two ranks, over that", "With redistribution")
    for search in searches:
        runs = [(search.alone(2), search.on_ranks(2)) for _ in range(rounds)]
        if any(alone["digest"] != ranks["digest"] for alone, ranks in runs):
            sys.exit(f"{search.name}: the ranks give another list than one process")
        base = min(alone["ns_per_point"] for alone, _ in runs)
        ratios = (
            min(ranks[key] for _, ranks in runs) / base
            for key in ("ns_per_point", "moving_ns_per_point")
        )
        print_row(search.name, f"{base:.0f}", *(f"{ratio:.2f}" for ratio in ratios))


def show_spread(searches: list[Search]) -> None:
    print_head(
        "Set",
        "Ranks",
        "Halo over own points",
        "MB sent, most",
        "Messages, most",
        "Work, most over mean",
        "Peak MB, most",
    )
    for search in searches:
        for ranks in (1, 2, 4, 8):
            loads = search.on_ranks(ranks)["by_rank"]
            # A row costs about as much as 50 entries before it has any.
            work = [50 * load["rows"] + load["entries"] for load in loads]
            halo = sum(load["halo"] for load in loads) / sum(load["rows"] for load in loads)
            print_row(
                search.name,
                ranks,
                f"{halo:.1%}",
                f"{max(load['sent_bytes'] for load in loads) / 1e6:.2f}",
                max(load["messages"] for load in loads),
                f"{max(work) / statistics.mean(work):.2f}",
                f"{max(load['peak_mb'] for load in loads):.0f}",
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the folder with nearcell and nearcell-mpi")
    parser.add_argument("--seed", type=int, default=2, help="chooses the sets")
    parser.add_argument("--scale", type=float, default=1, help="the millions of points in each")
    parser.add_argument("--rounds", type=int, default=3, help="keep the best of this many")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        searches = [prepare(kind, k, options, Path(folder)) for kind, k in SEARCHES]
        compare_two(searches, options.rounds)
        show_spread([searches[0], searches[3], searches[5]])


if __name__ == "__main__":
    main()
