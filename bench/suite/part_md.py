"""Whole time steps on the pair loop, beside LAMMPS, GROMACS and plain loops over half rows."""

import math
import re
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import gromacs
from part_lammps import launch
from plan import Figure, Plan, Table, announce, json_from, require

ROUNDS = 3
STEPS = 200
STEPS_OF_A_MILLION = 50
STEPS_OF_A_MODEL = 100
DENSITY, TEMPERATURE = 0.8442, 1.44
REALS = ("double", "float")

# Unlike the standard input, it checks at every step whether the list still holds.
LAMMPS_SCRIPT = """
lattice fcc {density}
region cube block 0 {cells} 0 {cells} 0 {cells}
create_box 1 cube
create_atoms 1 region cube
mass * 1
pair_style lj/cut/opt 2.5
pair_coeff * * 1 1
neighbor {skin} bin
neigh_modify every 1 delay 0 check yes
velocity all create {temperature} {seed} loop geom
fix move all nve
run {steps}
print "temperature $(temp)"
"""
LAMMPS_SKINS = (0.3, 0.45, 0.6)
SKINS = (0.3, 0.4)


@dataclass(frozen=True)
class Melt:
    """The outcome of one run."""

    ns: float
    """An atom a step."""
    temperature: float
    digest: str = ""


Runner = Callable[[], Melt]


def cells_for(plan: Plan, atoms: float) -> int:
    return max(6, round((plan.size(atoms) / 4) ** (1 / 3)))


def run_nearcell(plan: Plan, program: str, cells: int, steps: int, *options: object) -> Melt:
    sizes = ("--cells", cells, "--steps", steps, "--seed", plan.seed)
    report = json_from(plan.build / "bench" / program, *sizes, *options)
    return Melt(report["ns_per_atom_step"], report["temperature"], report["digest"])


def run_lammps(plan: Plan, cells: int, skin: float) -> Melt:
    script = plan.scratch / "melt.in"
    state = {"density": DENSITY, "temperature": TEMPERATURE, "seed": plan.seed + 1}
    script.write_text(LAMMPS_SCRIPT.format(cells=cells, skin=skin, steps=STEPS, **state))
    run = launch("lmp", script)
    ns = 1e9 * run.number(r"^Loop time of (\S+)") / STEPS / (4 * cells**3)
    return Melt(ns, run.number(r"^temperature (\S+)"))


def run_argon(job: gromacs.Job) -> Melt:
    ns, log = job.run()
    kelvin = gromacs.energies(log, "Temperature")[-1]
    return Melt(ns, kelvin * gromacs.BOLTZMANN / gromacs.EPSILON)


def quickest(runners: Sequence[Runner]) -> Runner:
    return min(runners, key=lambda runner: runner().ns)


def best_in_turn(runners: dict[str, Runner], rounds: int) -> dict[str, Melt]:
    runs = [{name: runner() for name, runner in runners.items()} for _ in range(rounds)]
    return {name: min((run[name] for run in runs), key=lambda melt: melt.ns) for name in runners}


def melt_runners(plan: Plan, cells: int) -> dict[str, Runner]:
    """Each program has the quickest of its settings."""

    def ours(program: str, *options: object) -> Runner:
        run = partial(run_nearcell, plan, program, cells, STEPS, *options)
        return quickest([partial(run, "--skin", skin) for skin in SKINS])

    runners: dict[str, Runner] = {}
    for real in REALS:
        for suffix, threads in (("", 1), (", two threads", 2)):
            native = ours("nearcell_md", "--real", real, "--threads", threads)
            runners[f"nearcell, {real}{suffix}"] = native
    has_avx2 = "avx2" in json_from(plan.command, "info", "--json")["simd"]
    if has_avx2 and (plan.build / "bench/nearcell_md_avx2").exists():
        options = ("--real", "float", "--threads", 1, "--simd", "avx2")
        runners["nearcell, float, AVX2"] = ours("nearcell_md_avx2", *options)
    else:
        announce("The AVX2 row is left out, since it needs nearcell_md_avx2 and a CPU for it.")
    if shutil.which("lmp"):
        skins = [partial(run_lammps, plan, cells, skin) for skin in LAMMPS_SKINS]
        runners["LAMMPS, double"] = quickest(skins)
    else:
        announce("LAMMPS is left out, since lmp is not installed.")
    if plan.gromacs:
        argon = gromacs.argon(cells, DENSITY, TEMPERATURE, plan.seed)
        jobs = gromacs.jobs(plan.gromacs, plan.scratch, argon, STEPS)
        runners["GROMACS, float, AVX2"] = quickest([partial(run_argon, job) for job in jobs])
        # Its last jobs are those with a fixed buffer.
        fixed = [partial(run_argon, job) for job in jobs[-len(gromacs.KERNELS) :]]
        runners["GROMACS with a skin of 0.3, rebuilt every 10 steps"] = quickest(fixed)
    else:
        announce("GROMACS is left out, since --gromacs does not name it.")
    return runners


def melt_tables(plan: Plan) -> list[Table]:
    cells = cells_for(plan, 32_000)
    best = best_in_turn(melt_runners(plan, cells), ROUNDS)
    # The programs draw different velocities, so their temperatures agree only within the noise.
    noise = 2 / math.sqrt(4 * cells**3)
    for name, melt in best.items():
        same = math.isclose(melt.temperature, best["nearcell, double"].temperature, rel_tol=noise)
        require(same, f"{name} reaches the same temperature")

    peers = [best.get(name) for name in ("LAMMPS, double", "GROMACS, float, AVX2")]
    rows: list[list[Figure]] = [
        [name, melt.ns, *(peer.ns / melt.ns if peer else None for peer in peers)]
        for name, melt in best.items()
        if "two threads" not in name
    ]
    columns = ["Program", "ns an atom a step", "Times as fast as LAMMPS", "As GROMACS"]
    scaling = [scaling_row(plan, real, best) for real in REALS]
    ratios = ["Speed-up on two threads", "A million atoms, ns", "That over 32,000 atoms"]
    return [Table("time step", columns, rows), Table("step scaling", ["Forces", *ratios], scaling)]


def scaling_row(plan: Plan, real: str, best: dict[str, Melt]) -> list[Figure]:
    one, two = best[f"nearcell, {real}"], best[f"nearcell, {real}, two threads"]
    require(one.digest == two.digest, "two threads give the trajectory of one")
    # Both sizes run the same steps, since rebuilds grow rarer as the crystal melts.
    options = (STEPS_OF_A_MILLION, "--real", real, "--threads", 1)
    runners: dict[str, Runner] = {
        name: partial(run_nearcell, plan, "nearcell_md", cells_for(plan, atoms), *options)
        for name, atoms in (("small", 32_000), ("large", 1e6))
    }
    sizes = best_in_turn(runners, 2)
    return [real, one.ns / two.ns, sizes["large"].ns, sizes["large"].ns / sizes["small"].ns]


def gromacs_on_water(jobs: list[gromacs.Job], potential: float) -> float:
    def run(job: gromacs.Job) -> float:
        ns, log = job.run()
        same = math.isclose(gromacs.energies(log, "Potential")[0], potential, rel_tol=1e-3)
        require(same, "GROMACS gives the water the same energy")
        return ns

    best = min(jobs, key=run)
    return min(run(best) for _ in range(ROUNDS))


def model_rows(plan: Plan, name: str) -> list[list[Figure]]:
    """The program itself checks the forces of the two loops, and alternates them."""
    state_file = plan.scratch / "water.txt"
    if name == "water":
        side = max(7, round(plan.size(4096) ** (1 / 3)))
        options = ["--warm-up", 400, "--skins", 0.06, 0.12, "--state-file", state_file]
    else:
        side = round(plan.size(27_000) ** (1 / 3))
        # By then the front has gone about the width of the column.
        options = ["--warm-up", 40 * side, "--skins", 0.2, 0.4]
    sizes = ("--side", side, "--steps", STEPS_OF_A_MODEL, "--seed", plan.seed)
    report = json_from(plan.build / "bench/nearcell_models", "--model", name, *sizes, *options)

    peer = None
    if name == "water" and plan.gromacs:
        system = gromacs.water(state_file, report["side"])
        jobs = gromacs.jobs(plan.gromacs, plan.scratch, system, STEPS_OF_A_MODEL)
        peer = gromacs_on_water(jobs, report["potential"])
    rows: list[list[Figure]] = []
    for real in REALS:
        ours, plain = report[real]["pair_loop"], report[real]["plain"]
        beside = [peer, peer / ours] if peer and real == "float" else [None, None]
        rows.append([f"{name}, {real}", report["points"], ours, plain, plain / ours, *beside])
    return rows


def measure(plan: Plan) -> list[Table]:
    tables: list[Table] = []
    rows: list[list[Figure]] = []
    for name in ("lj", "water", "sph"):
        if not re.search(plan.only, name):
            continue
        announce(f"A whole time step: {name}")
        if name == "lj":
            tables += melt_tables(plan)
        else:
            rows += model_rows(plan, name)
    times = ["Pair loop, ns", "Plain loop, ns", "Times as fast", "GROMACS, ns", "As GROMACS"]
    return [*tables, Table("models", ["Model", "Points", *times], rows)]
