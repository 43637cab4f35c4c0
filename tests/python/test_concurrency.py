"""Threads, signals, forks and exit. A test that could hang runs in a process of its own."""

import os
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import nearcell
from brute_force import OUTPUTS, assert_same

PRELUDE = """
import multiprocessing, os, signal, sys, threading, time
import numpy as np
import nearcell

points = np.random.default_rng(0).random((20_000, 3))

def endless(threads=2):
    many = np.random.default_rng(0).random((5_000_000, 2), np.float32)
    return lambda: nearcell.count(many, 0.7, entry_limit=2**62, threads=threads)
"""


def run(program):
    """What the program prints. The timeout only turns a hang into a failure."""
    command = [sys.executable, "-B", "-W", "ignore", "-c", PRELUDE + textwrap.dedent(program)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, check=False)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.split()


def test_many_threads_share_the_module_a_grid_and_a_verlet_list():
    rng = np.random.default_rng(0)
    sets = [rng.random((size, 3)) for size in (10, 300, 300, 2500)]
    grid = nearcell.Grid(sets[-1], cell=[1, 1, 1])
    verlet = nearcell.VerletList(0.08, 0.02, **OUTPUTS)
    calls = [
        lambda points: nearcell.within(points, 0.08, **OUTPUTS),
        lambda points: nearcell.nearest(grid, 5, queries=points),
        lambda points: nearcell.in_boxes(grid, points, points + 0.1),
        verlet.update,
    ]
    jobs = [(call, points, call(points)) for call in calls for points in sets]

    def check(number):
        call, points, expected = jobs[number]
        assert_same(call(points), expected)

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(check, rng.integers(len(jobs), size=400)))


@pytest.mark.parametrize("threads", [1, 2])
def test_another_thread_runs_during_a_search_and_ctrl_c_stops_it(threads):
    # With no switch by the clock, the other thread needs the search to give up the GIL.
    assert run(f"""
        search = endless({threads})
        sys.setswitchinterval(1e6)
        signal.signal(signal.SIGINT, signal.default_int_handler)
        gate = threading.Event()
        threading.Thread(target=lambda: gate.wait() and os.kill(os.getpid(), signal.SIGINT)).start()
        try:
            gate.set()
            search()
        except KeyboardInterrupt:
            print("stopped", nearcell.count([[0, 0], [1, 0]], 2).sum())
    """) == ["stopped", "2"]


def test_a_signal_handler_may_search_and_raise_what_it_likes():
    assert run("""
        def handle(*_):
            raise TimeoutError(len(nearcell.within(points, 0.01)))

        search = endless()
        signal.signal(signal.SIGALRM, handle)
        signal.setitimer(signal.ITIMER_REAL, 0.3)
        try:
            search()
        except TimeoutError as error:
            print(error)
    """) == ["20000"]


def test_a_signal_handler_cannot_deadlock_a_verlet_list():
    assert run("""
        verlet = nearcell.VerletList(0.2, 0.01)
        handling = []

        def handle(*_):
            if not handling:
                handling.append(True)
                verlet.update(points[:2])
                handling.clear()

        signal.signal(signal.SIGALRM, handle)
        signal.setitimer(signal.ITIMER_REAL, 0.02, 0.02)
        size = 250_000
        try:
            while True:  # Until an update is long enough to be interrupted.
                verlet.update(np.random.default_rng(0).random((size, 2)) * size**0.5)
                size = min(2 * size, 8_000_000)
        except ValueError as error:
            signal.setitimer(signal.ITIMER_REAL, 0)
            print("interrupted" in str(error), len(verlet.update(points[:5])))
    """) == ["True", "5"]


def test_forked_children_and_their_children_give_the_same_results():
    has_threads = str(len(os.sched_getaffinity(0)) > 1)
    assert (
        run("""
        grid = nearcell.Grid(points, threads=2)
        verlet = nearcell.VerletList(0.03, 0.01, threads=2)

        def search():
            results = [
                nearcell.within(points, 0.03, threads=2),
                nearcell.nearest(grid, 8, threads=2),
                verlet.update(points),
                nearcell.within(points, 0.2, systems=range(0, 20_001, 100), threads=2),
            ]
            return [result.pairs(threads=2).tobytes() for result in results]

        def check(generations):
            global grid, verlet
            assert search() == expected
            print(len(os.listdir("/proc/self/task")) > 1, flush=True)
            if generations:
                fork(generations - 1)
            assert search() == expected
            del grid, verlet
            nearcell.release_memory()

        def fork(generations):
            child = multiprocessing.get_context("fork").Process(target=check, args=[generations])
            child.start()
            child.join()
            assert child.exitcode == 0

        expected = search()
        fork(1)
        assert search() == expected
    """)
        == [has_threads] * 2
    )


@pytest.mark.parametrize("binding", ["OMP_PROC_BIND=true", "OMP_PLACES=cores"])
def test_threads_use_all_cpus_although_openmp_binds_the_main_one(binding, monkeypatch):
    monkeypatch.setenv(*binding.split("="))
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")  # So that all other threads are nearcell's.
    found = run(f"""
        import ctypes
        ctypes.CDLL("libgomp.so.1")  # As another package would.

        def check():
            nearcell.within(points, 0.03, threads={len(os.sched_getaffinity(0))})
            while cpus_of_all_threads() != {os.sched_getaffinity(0)}:  # They may be starting.
                time.sleep(0.01)
            print("all", flush=True)

        def cpus_of_all_threads():
            threads = map(int, os.listdir("/proc/self/task"))
            return set().union(*map(os.sched_getaffinity, threads))

        check()
        child = multiprocessing.get_context("fork").Process(target=check)
        child.start()
        child.join()
    """)
    assert found == ["all", "all"]


def test_a_fork_while_other_threads_search():
    assert (
        run("""
        verlet = nearcell.VerletList(0.03, 0.01)
        expected = nearcell.within(points, 0.03).indices.tobytes()

        def keep_busy(search):
            while True:
                search()

        for search in (lambda: verlet.update(points), lambda: nearcell.nearest(points[:99], 3)):
            threading.Thread(target=keep_busy, args=[search], daemon=True).start()
        for _ in range(5):
            time.sleep(0.01)
            if os.fork() == 0:
                try:
                    usable = verlet.update(points).indices.tobytes() == expected
                except ValueError as error:
                    usable = "forked" in str(error)
                same = nearcell.within(points, 0.03).indices.tobytes() == expected
                os._exit(0 if usable and same else 1)
            print(os.wait()[1])
    """)
        == ["0"] * 5
    )


def test_exit_while_daemon_threads_search():
    assert run("""
        def keep_busy():
            while True:
                nearcell.within(points[:3000], 0.03)

        for _ in range(3):
            threading.Thread(target=keep_busy, daemon=True).start()
        time.sleep(0.05)
        print("done")
    """) == ["done"]


def test_idle_memory_goes_back_to_the_system():
    assert run("""
        def resident():
            with open("/proc/self/statm") as numbers:
                return int(numbers.read().split()[1]) * os.sysconf("SC_PAGE_SIZE")

        found = nearcell.within(points[:3000], 2, distances=True)
        held = resident()
        del found
        while resident() > held - 100e6:
            time.sleep(0.1)
        print("freed")
    """) == ["freed"]
