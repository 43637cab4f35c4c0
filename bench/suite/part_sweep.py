"""Many kinds of input through every interface, on one thread, beside every peer that does the job."""

import multiprocessing
import re
import resource
import time
from multiprocessing.connection import Connection

import numpy as np
from threadpoolctl import threadpool_limits

import nearcell
from jobs import Peer, job_of
from plan import Figure, Plan, Table, announce, best_time, json_from, mean, on_ranks, require
from problems import Problem
from sweep_cases import cases

PYTHON_PEERS = ("vesin", "matscipy-neighbours", "SciPy", "pykdtree")
# What each way to run nearcell is compared with. The Python peers allocate on every call anyway.
RIVALS = {
    "C++": ("nanoflann", *PYTHON_PEERS),
    "C++, one call": ("nanoflann, one call", *PYTHON_PEERS),
    "AVX2": ("nanoflann", *PYTHON_PEERS),
    "Clang": ("nanoflann", *PYTHON_PEERS),
    "C": ("nanoflann", *PYTHON_PEERS),
    "Python": PYTHON_PEERS,
    "Command": ("nanoflann", *PYTHON_PEERS),
    "MPI, 2 ranks": ("nanoflann", *PYTHON_PEERS),
}
# Past this many points only C++ and nanoflann are timed, and the other peers are known to be slower.
LARGE = 500_000
# With fewer points, open space is a much smaller job than a cell, and ranks are of no use.
SMALL = 5000
SHORTEST_RANKED = 10e-6

Times = dict[str, float]


def time_cpp(data: Problem, plan: Plan) -> Times:
    arguments = [*data.flags(), "--seconds", plan.seconds / 10]
    arguments += ["--dimension", data.points.shape[1]] + ["--float"] * (data.points.itemsize == 4)
    for option, points in (("--points", data.points), ("--queries", data.queries)):
        if points is not None:
            path = plan.scratch / option.strip("-")
            np.pad(points.astype(float), [(0, 0), (0, 3 - points.shape[1])]).tofile(path)
            arguments += [option, path]
    has_peer = not data.letters and (data.cell is None or len(data.points) > SMALL)
    flags = ["--nanoflann"] * has_peer + ["--plain"] * (len(data.points) > LARGE)
    times: Times = json_from(plan.build / "nearcell_sweep", *arguments, *flags)
    if plan.clang_build and len(data.points) <= LARGE:
        other = json_from(plan.clang_build / "nearcell_sweep", *arguments, "--plain")
        require(other["digest"] == times["digest"], "both compilers give the same list")
        times["Clang"] = other["C++"]
    return times


def time_commands(data: Problem, digest: float, plan: Plan) -> Times:
    """What their `bench` reports, which leaves out reading the file."""
    np.save(plan.scratch / "points.npy", data.points)
    arguments = ["bench", plan.scratch / "points.npy", *data.flags(), "--threads", 1, "--json"]
    arguments += ["--repeats", 5 if data.rows > SMALL else 200]
    if data.queries is not None:
        np.save(plan.scratch / "queries.npy", data.queries)
        arguments += ["--queries", plan.scratch / "queries.npy"]
    programs: dict[str, list[object]] = {"Command": [plan.command]}
    if max(len(data.points), data.rows) > SMALL:
        programs["MPI, 2 ranks"] = [*on_ranks(2), plan.build / "nearcell-mpi"]
    times = {}
    for name, program in programs.items():
        report = json_from(*program, *arguments)
        require(int(report["digest"], 16) == digest, f"{name} gives the list of C++")
        times[name] = report["ns_per_point"] * len(data.points) / 1e9
    return times


def serve_peer(peer: Peer, seconds: float, pipe: Connection) -> None:
    """Sends a time for each setting, or None for a wrong answer."""
    resource.setrlimit(resource.RLIMIT_AS, (8 << 30, 8 << 30))
    for call in peer.settings:
        try:
            start = time.perf_counter()
            answer = call()
            first = time.perf_counter() - start
        except (MemoryError, RuntimeError, ValueError):
            return
        pipe.send(first if peer.agrees(answer) else None)
        del answer
        pipe.send(best_time(call, seconds, 1))


def time_peer(peer: Peer, patience: float, plan: Plan) -> float | None:
    """In a process of its own, since some inputs take a peer all the memory or time there is."""
    receiver, sender = multiprocessing.Pipe(duplex=False)
    context = multiprocessing.get_context("fork")
    child = context.Process(target=serve_peer, args=(peer, plan.seconds / 25, sender))
    child.start()
    sender.close()
    times = []
    try:
        while receiver.poll(patience):
            times.append(receiver.recv())
    except EOFError:
        pass
    child.kill()
    child.join()
    require(None not in times, f"nearcell and {peer.name} agree")
    return min(times, default=None)


def time_case(data: Problem, plan: Plan) -> Times:
    times = time_cpp(data, plan)
    if len(data.points) > LARGE:
        return times
    times |= time_commands(data, times["digest"], plan)
    job = job_of(data, 1)
    times["Python"] = best_time(job.ours, plan.seconds / 10)
    nearcell.release_memory()
    for peer in job.peers:
        if seconds := time_peer(peer, 1 + 100 * times["C++"], plan):
            times[peer.name] = seconds
    return times


def best_rival(way: str, times: Times) -> str | None:
    return min((p for p in RIVALS[way] if p in times), key=times.__getitem__, default=None)


def tables_of(runs: dict[str, tuple[int, Times]]) -> list[Table]:
    programs = [*RIVALS, "nanoflann", "nanoflann, one call", *PYTHON_PEERS]
    everything: list[list[Figure]] = []
    leads: list[tuple[float, str, str, str]] = []
    for name, (size, times) in runs.items():
        per_point = [1e9 * times[p] / size if p in times else None for p in programs]
        per_entry = 1e9 * times["C++"] / max(times["entries"], 1)
        everything.append([name, size, times["entries"] / size, per_entry, *per_point])
        for way in RIVALS:
            if times.get(way, 0) > SHORTEST_RANKED and (rival := best_rival(way, times)):
                leads.append((times[rival] / times[way], name, way, rival))
    leads.sort()

    def summary(way: str) -> list[Figure]:
        own = [lead for lead in leads if lead[2] == way]
        slowdown = mean(t[way] / t["C++"] for size, t in runs.values() if way in t and size > SMALL)
        return [way, len(own), slowdown, mean(lead[0] for lead in own), own[0][0], own[0][1]]

    titles = ["Cases", "Time over C++", "Mean lead", "Least lead", "On"]
    weakest: list[list[Figure]] = [
        [n, rival, lead] for lead, n, way, rival in leads if way == "C++"
    ]
    large = [row[:4] for row in everything if runs[str(row[0])][0] > SMALL]
    dearest = sorted((r for r in large if float(r[2] or 0) >= 5), key=lambda r: -float(r[3] or 0))
    columns = ["Case", "Points", "Entries a point", "ns an entry"]
    return [
        Table("sweep", [*columns, *programs], everything),
        Table(
            "interfaces",
            ["Way", *titles],
            [summary(w) for w in RIVALS if any(w == lead[2] for lead in leads)],
        ),
        Table("smallest leads", ["Case", "Best peer", "Times as fast"], weakest[:8]),
        Table("dearest entries", columns, dearest[:5]),
    ]


def measure(plan: Plan) -> list[Table]:
    runs = {}
    with threadpool_limits(1):
        for name, make in cases(plan):
            if re.search(plan.only, name):
                announce(f"Sweep: {name}")
                data = make()
                runs[name] = max(len(data.points), data.rows), time_case(data, plan)
    return tables_of(runs)
