"""nearcell-mpi beside nearcell, and how work, halos and memory spread over ranks."""

import re
import statistics
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from plan import Figure, Plan, Table, announce, json_from, on_ranks, require
from problems import generate

ROUNDS = 3
# The kind of set, k or 0 for a radius search, and whether to show its spread.
SEARCHES = [
    ("liquid", 0, True),
    ("shuffled", 0, False),
    ("sph", 0, False),
    ("plummer", 0, True),
    ("uniform", 16, False),
    ("plummer", 32, True),
    ("surface", 8, False),
    ("liquid", 12, False),
]


@dataclass(frozen=True)
class Search:
    name: str
    build: Path
    arguments: list[object]

    def on_threads(self, threads: int) -> Any:
        return json_from(self.build / "nearcell", *self.arguments, "--threads", threads)

    def on_ranks(self, ranks: int) -> Any:
        program = self.build / "nearcell-mpi"
        return json_from(*on_ranks(ranks), program, *self.arguments, "--threads", 1)

    def beside_threads(self) -> list[Figure]:
        runs = [(self.on_threads(2), self.on_ranks(2)) for _ in range(ROUNDS)]
        same = all(alone["digest"] == ranks["digest"] for alone, ranks in runs)
        require(same, f"the ranks give the list of one process on {self.name}")
        base = min(alone["ns_per_point"] for alone, _ in runs)
        keys = ("ns_per_point", "moving_ns_per_point")
        return [self.name, base, *(min(ranks[key] for _, ranks in runs) / base for key in keys)]

    def spread(self, ranks: int) -> list[Figure]:
        loads = self.on_ranks(ranks)["by_rank"]
        # A row costs about as much as 50 entries before it has any.
        work = [50 * load["rows"] + load["entries"] for load in loads]
        return [
            self.name,
            ranks,
            100 * sum(load["halo"] for load in loads) / sum(load["rows"] for load in loads),
            max(load["sent_bytes"] for load in loads) / 1e6,
            max(load["messages"] for load in loads),
            max(work) / statistics.mean(work),
            round(max(load["peak_mb"] for load in loads)),
        ]


def measure(plan: Plan) -> list[Table]:
    times, spreads = [], []
    for kind, k, shows_spread in SEARCHES:
        name = f"{kind}, k = {k}" if k else kind
        if not re.search(plan.only, name):
            continue
        announce(f"MPI: {name}")
        data = generate(plan, kind, plan.size(1e6))
        flags = (replace(data, k=k, cell=None) if k else data).flags()
        np.save(plan.scratch / "points.npy", data.points)
        search = Search(name, plan.build, ["bench", plan.scratch / "points.npy", *flags, "--json"])
        times.append(search.beside_threads())
        if shows_spread and not plan.only:
            spreads += [search.spread(ranks) for ranks in (1, 2, 4, 8)]
    ratios = ["Two ranks, over that", "With redistribution"]
    loads = ["MB sent, most", "Messages, most", "Work, most over mean", "Peak MB, most"]
    return [
        Table("two ranks", ["Set", "Two threads, ns a point", *ratios], times),
        Table("spread", ["Set", "Ranks", "Halo, % of own points", *loads], spreads),
    ]
