"""The Python package on the standard sets, beside vesin, matscipy-neighbours, SciPy, pykdtree and
linkcell.

A peer's settings are chosen in a trial on a smaller set of the same kind.
"""

import re
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import cycle
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

import nearcell
from jobs import Job, Peer, batch_job, job_of
from plan import LEAST_CALLS, Figure, Plan, Table, announce, best_time, json_from, mean, require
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


def beside_linkcell(plan: Plan, name: str, size: int) -> list[float]:
    """Both times in ns a point, and the leads on one thread and on two."""
    announce(f"Python: {name}, beside linkcell")
    data = generate(plan, name.split("-")[0], size)
    rng = np.random.default_rng(plan.seed)
    steps = [data.points + rng.normal(size=data.points.shape) * 0.01 for _ in range(2)]
    path = plan.scratch / "steps.npz"
    np.savez(path, steps=steps, cell=np.array(data.cell), radius=data.radius)

    def times(threads: int) -> tuple[float, float]:
        positions = cycle(steps)
        radius, cell = data.radius, data.cell

        def search() -> Any:
            return nearcell.within(
                next(positions), radius, cell=cell, shifts=True, distances=True, threads=threads
            )

        found = search()
        totals = [len(found.indices), np.abs(found.shifts).sum(), found.distances.sum()]
        del found
        ours = best_time(search, plan.seconds)
        nearcell.release_memory()
        peer = [plan.linkcell, Path(__file__).with_name("linkcell_peer.py"), path, plan.seconds]
        theirs = json_from("env", f"RAYON_NUM_THREADS={threads}", *peer)
        require(np.allclose(theirs["totals"], totals, 1e-10, 0), f"linkcell agrees on {name}")
        return 1e9 * ours / size, 1e9 * theirs["seconds"] / size

    (ours, theirs), (ours_on_two, theirs_on_two) = times(1), times(2)
    return [ours, theirs, theirs / ours, theirs_on_two / ours_on_two]


def linkcell_table(plan: Plan) -> Table:
    sets = {"crystal-16": 16, "crystal-250": 250, "liquid-32k": 32e3}
    sets |= {"liquid-1m": 1e6, "shuffled-1m": 1e6, "water-100k": 1e5}
    runs = {
        name: beside_linkcell(plan, name, plan.size(size))
        for name, size in sets.items()
        if plan.linkcell and re.search(plan.only, f"linkcell, {name}")
    }
    rows: list[list[Figure]] = [[name, *figures] for name, figures in runs.items()]
    if rows:
        rows.append(["Mean", *map(mean, zip(*runs.values(), strict=True))])
    titles = ["Set", "nearcell", "linkcell", "Times as fast", "The same on two threads"]
    return Table("python linkcell", titles, rows)


def measure(plan: Plan) -> list[Table]:
    groups = {
        "radius": radius_cases,
        "nearest": nearest_cases,
        "crystals": crystal_cases,
        "batch": batch_cases,
    }
    tables = [table_of(name, cases(plan), plan) for name, cases in groups.items()]
    return [*tables, linkcell_table(plan)]
