"""Time the Python package beside vesin, matscipy-neighbours, SciPy and pykdtree.

Prints Markdown tables of the best time, in ns a point. A peer's settings are chosen on a smaller
set of the same kind, and a wrong answer stops the run.
"""

import argparse
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from importlib import metadata
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

import nearcell
from python_jobs import Job, Peer, batch_job, nearest_job, radius_job
from python_sets import PointSet, generate, small_cells

PEER_PACKAGES = ("vesin", "matscipy-neighbours", "scipy", "pykdtree")
TRIAL_POINTS = 30_000
TRIAL_CELLS = 200
# A peer that is this much slower than another in the trial is not run at full size.
HOPELESS = 3
# One whose first long run is this much slower than another's is not run again.
CLOSE = 1.3
# The first calls of a large job pay for memory that the process has not touched yet.
LEAST_CALLS = 3


@dataclass(frozen=True)
class Case:
    name: str
    make_job: Callable[[bool, int], Job]
    """From whether it is for the trial, and the threads."""


@dataclass(frozen=True)
class Plan:
    command: Path
    seed: int
    scale: float
    seconds: float

    def case(self, name: str, kind: str, size: float, job: Callable[[PointSet, int], Job]) -> Case:
        """Sets of under 100,000 points keep their size."""
        full = round(size * self.scale if size >= 1e5 else size)

        @cache
        def data(trial: bool) -> PointSet:
            return generate(
                self.command, kind, min(full, TRIAL_POINTS) if trial else full, self.seed
            )

        return Case(name, lambda trial, threads: job(data(trial), threads))


def radius_cases(plan: Plan) -> Iterator[Case]:
    yield plan.case("liquid-32k", "liquid", 32e3, radius_job)
    yield plan.case("liquid-1m", "liquid", 1e6, radius_job)
    yield plan.case("shuffled-1m", "shuffled", 1e6, radius_job)
    yield plan.case("water-100k", "water", 1e5, radius_job)
    yield plan.case("sph-1m", "sph", 1e6, radius_job)
    yield plan.case("plummer-1m", "plummer", 1e6, radius_job)


def nearest_cases(plan: Plan) -> Iterator[Case]:
    yield plan.case("flock-8k-k21", "flock", 8e3, partial(nearest_job, k=21))
    for kind, k in [("uniform", 16), ("plummer", 32), ("surface", 8), ("liquid", 12)]:
        yield plan.case(f"{kind}-1m-k{k}", kind, 1e6, partial(nearest_job, k=k))


def crystal_cases(plan: Plan) -> Iterator[Case]:
    for size in (16, 250):
        yield plan.case(f"crystal-{size}", "crystal", size, partial(radius_job, letters="SdD"))


def batch_cases(plan: Plan) -> Iterator[Case]:
    sets = small_cells(max(1, round(10_000 * plan.scale)), plan.seed)

    def job(letters: str, trial: bool, threads: int) -> Job:
        return batch_job(sets[:TRIAL_CELLS] if trial else sets, threads, letters)

    yield Case(f"{len(sets):,} cells, shifts", partial(job, "S"))
    yield Case(f"{len(sets):,} cells, all outputs", partial(job, "SdD"))


PARTS = {
    "radius": ("Radius search, full list", radius_cases),
    "nearest": ("Nearest search", nearest_cases),
    "crystals": ("Small crystals, with shifts, distances and vectors", crystal_cases),
    "batch": ("A batch of cells of 2 to 200 atoms", batch_cases),
}


def best_time(call: Callable[[], object], seconds: float, least_calls: int = 1) -> float:
    """Each call includes freeing its result."""
    times: list[float] = []
    end = time.perf_counter() + seconds
    while len(times) < least_calls or time.perf_counter() < end:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return min(times)


def checked_time(peer: Peer, call: Callable[[], Any], name: str) -> float:
    start = time.perf_counter()
    answer = call()
    taken = time.perf_counter() - start
    if not peer.agrees(answer):
        sys.exit(f"{name}: nearcell and {peer.name} give different answers")
    return taken


def try_settings(job: Job, name: str, plan: Plan) -> dict[str, tuple[float, int]]:
    """Each peer's best time a point, and the setting that gave it."""
    best = {}
    for peer in job.peers:
        for call in peer.settings:
            checked_time(peer, call, name)
        times = [best_time(call, plan.seconds / 20) / job.points for call in peer.settings]
        best[peer.name] = min(times), times.index(min(times))
    return best


@dataclass(frozen=True)
class Row:
    name: str
    ours: float
    peers: dict[str, float]
    from_trial: set[str]

    @property
    def ratio(self) -> float:
        return min(t for peer, t in self.peers.items() if peer not in self.from_trial) / self.ours


def measure(case: Case, threads: int, plan: Plan) -> Row:
    print(f"{case.name}, threads: {threads}", file=sys.stderr, flush=True)
    trials = try_settings(case.make_job(True, threads), case.name, plan)
    times = {peer: trial for peer, (trial, _) in trials.items()}
    favorite = min(times, key=times.__getitem__)
    hopeless = {peer for peer in times if times[peer] > HOPELESS * times[favorite]}

    job = case.make_job(False, threads)
    peers = [peer for peer in job.peers if peer.name not in hopeless]
    calls = {peer.name: peer.settings[trials[peer.name][1]] for peer in peers}
    firsts = {peer.name: checked_time(peer, calls[peer.name], case.name) for peer in peers}
    for name, best in firsts.items():
        if name == favorite or best < max(CLOSE * min(firsts.values()), plan.seconds):
            best = min(best, best_time(calls[name], plan.seconds, LEAST_CALLS - 1))
        times[name] = best / job.points
    ours = best_time(job.ours, plan.seconds, LEAST_CALLS) / job.points
    nearcell.release_memory()
    return Row(case.name, ours, times, hopeless)


def print_table(title: str, rows: list[Row]) -> None:
    peers = list(dict.fromkeys(peer for row in rows for peer in row.peers))

    def line(*cells: str) -> None:
        print("| " + " | ".join(cells) + " |")

    def figure(row: Row, peer: str) -> str:
        if peer not in row.peers:
            return "cannot"
        return ("({:,.0f})" if peer in row.from_trial else "{:,.0f}").format(row.peers[peer] * 1e9)

    print(f"\n### {title}\n")
    line("Set", "nearcell", *peers, "Times as fast as the best")
    print("|---|" + "--:|" * (len(peers) + 2))
    for row in rows:
        figures = (figure(row, peer) for peer in peers)
        line(row.name, f"{row.ours * 1e9:,.0f}", *figures, f"{row.ratio:.1f}")
    mean = statistics.geometric_mean(row.ratio for row in rows)
    line("Geometric mean", *[""] * (len(peers) + 1), f"**{mean:.1f}**")
    sys.stdout.flush()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--command", type=Path, default="build/nearcell", help="the nearcell command")
    add("--part", choices=PARTS, action="append", help="run only this; may be repeated")
    add("--threads", type=int, nargs="+", default=[1, 2], help="the thread counts to time")
    add("--seed", type=int, default=2, help="chooses the sets")
    add("--scale", type=float, default=1, help="multiplies the sizes of the large sets")
    add("--seconds", type=float, default=0.5, help="how long each timing is repeated")
    options = parser.parse_args()
    plan = Plan(options.command, options.seed, options.scale, options.seconds)

    versions = ", ".join(f"{name} {metadata.version(name)}" for name in PEER_PACKAGES)
    print(f"nearcell {nearcell.__version__}, {versions}. Seed {plan.seed}, scale {plan.scale:g}.")
    print(
        "In ns a point. A figure in brackets is from a smaller set, where the peer was far behind."
    )
    for part in options.part or PARTS:
        title, cases = PARTS[part]
        rows: dict[int, list[Row]] = {threads: [] for threads in options.threads}
        for case in cases(plan):
            for threads, measured in rows.items():
                with threadpool_limits(threads, "openmp"):
                    measured.append(measure(case, threads, plan))
        for threads, measured in rows.items():
            print_table(f"{title}, {threads} thread{'s' * (threads > 1)}", measured)


if __name__ == "__main__":
    main()
