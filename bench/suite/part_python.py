"""The Python package on the standard sets, beside vesin, matscipy-neighbours, SciPy and pykdtree.

A peer's settings are chosen in a trial on a smaller set of the same kind.
"""

import re
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

from threadpoolctl import threadpool_limits

import nearcell
from jobs import LEAST_CALLS, Job, Peer, batch_job, best_time, job_of
from plan import Figure, Plan, Table, announce, mean, require
from problems import Problem, generate, small_cells

TRIAL_POINTS = 30_000
TRIAL_CELLS = 200
# A peer that is this much slower than another in the trial is not run at full size.
HOPELESS = 3
# One whose first long run is this much slower than another's is not run again.
CLOSE = 1.3


@dataclass(frozen=True)
class Case:
    name: str
    make_job: Callable[[bool, int], tuple[Job, int]]
    """From whether it is for the trial, and the threads. Also gives the number of points."""


def standard(plan: Plan, name: str, size: float, **changes: Any) -> Case:
    @cache
    def data(points: int) -> Problem:
        return replace(generate(plan, name.split("-")[0], points), **changes)

    def make_job(trial: bool, threads: int) -> tuple[Job, int]:
        points = min(plan.size(size), plan.size(TRIAL_POINTS)) if trial else plan.size(size)
        return job_of(data(points), threads), points

    return Case(name, make_job)


def radius_cases(plan: Plan) -> Iterator[Case]:
    yield standard(plan, "liquid-32k", 32e3)
    for name in ("liquid-1m", "shuffled-1m", "water-100k", "sph-1m", "plummer-1m"):
        yield standard(plan, name, 1e6 if name.endswith("1m") else 1e5)


def nearest_cases(plan: Plan) -> Iterator[Case]:
    yield standard(plan, "flock-8k-k21", 8e3, k=21)
    for kind, k in [("uniform", 16), ("plummer", 32), ("surface", 8), ("liquid", 12)]:
        yield standard(plan, f"{kind}-1m-k{k}", 1e6, k=k, radius=0)


def crystal_cases(plan: Plan) -> Iterator[Case]:
    for size in (16, 250):
        yield standard(plan, f"crystal-{size}", size, letters="SdD")


def batch_cases(plan: Plan) -> Iterator[Case]:
    def make_job(letters: str, trial: bool, threads: int) -> tuple[Job, int]:
        count = max(1, round(10_000 * min(plan.scale, 1)))
        sets = small_cells(min(count, TRIAL_CELLS) if trial else count, plan.seed, letters)
        return batch_job(sets, threads), sum(data.rows for data in sets)

    yield Case("batch, shifts", partial(make_job, "S"))
    yield Case("batch, all outputs", partial(make_job, "SdD"))


def checked_time(peer: Peer, call: Callable[[], Any], name: str) -> float:
    start = time.perf_counter()
    answer = call()
    taken = time.perf_counter() - start
    require(peer.agrees(answer), f"nearcell and {peer.name} agree on {name}")
    return taken


def try_settings(case: Case, threads: int, plan: Plan) -> dict[str, tuple[float, int]]:
    """Each peer's best time a point, and the setting that gave it."""
    job, points = case.make_job(True, threads)
    best = {}
    for peer in job.peers:
        for call in peer.settings:
            checked_time(peer, call, case.name)
        times = [best_time(call, plan.seconds / 20, 1) / points for call in peer.settings]
        best[peer.name] = min(times), times.index(min(times))
    return best


def time_case(case: Case, threads: int, plan: Plan) -> dict[str, float]:
    """In ns a point, for nearcell and for each peer. Hopeless peers keep the time of their trial."""
    announce(f"Python: {case.name}, threads: {threads}")
    trials = try_settings(case, threads, plan)
    times = {peer: trial for peer, (trial, _) in trials.items()}
    favorite = min(times, key=times.__getitem__)

    job, points = case.make_job(False, threads)
    peers = [peer for peer in job.peers if times[peer.name] <= HOPELESS * times[favorite]]
    calls = {peer.name: peer.settings[trials[peer.name][1]] for peer in peers}
    firsts = {peer.name: checked_time(peer, calls[peer.name], case.name) for peer in peers}
    for name, best in firsts.items():
        if name == favorite or best < max(CLOSE * min(firsts.values()), plan.seconds):
            best = min(best, best_time(calls[name], plan.seconds, LEAST_CALLS - 1))
        times[name] = best / points
    times = {"nearcell": best_time(job.ours, plan.seconds) / points, **times}
    nearcell.release_memory()
    return {name: 1e9 * seconds for name, seconds in times.items()}


def lead(times: dict[str, float]) -> float:
    return min(t for name, t in times.items() if name != "nearcell") / times["nearcell"]


def table_of(name: str, cases: Iterator[Case], plan: Plan) -> Table:
    def timed(case: Case, threads: int) -> dict[str, float]:
        with threadpool_limits(threads, "openmp"):
            return time_case(case, threads, plan)

    runs = {c.name: (timed(c, 1), timed(c, 2)) for c in cases if re.search(plan.only, c.name)}
    programs = list(dict.fromkeys(program for one, _ in runs.values() for program in one))
    figures = [[*map(one.get, programs), lead(one), lead(two)] for one, two in runs.values()]
    rows: list[list[Figure]] = [[case, *each] for case, each in zip(runs, figures, strict=True)]
    if rows:
        rows.append(["Mean", *map(mean, zip(*figures, strict=True))])
    leads = ["Times as fast as the best", "The same on two threads"]
    return Table(f"python {name}", ["Set", *programs, *leads], rows)


def measure(plan: Plan) -> list[Table]:
    groups = {
        "radius": radius_cases,
        "nearest": nearest_cases,
        "crystals": crystal_cases,
        "batch": batch_cases,
    }
    return [table_of(name, cases(plan), plan) for name, cases in groups.items()]
