"""The machine and the versions that a run used."""

import os
import platform
import re
from importlib import metadata
from pathlib import Path

from plan import Plan, Table, json_from

PACKAGES = ("numpy", "scipy", "vesin", "matscipy-neighbours", "pykdtree", "ase")


def describe(plan: Plan) -> Table:
    info = json_from(plan.command, "info", "--json")
    cpu = dict(re.findall(r"^(.+?)\s*: (.*)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE))
    model = cpu.get("model name", platform.machine())
    if "cpu family" in cpu:
        model += f", family {cpu['cpu family']}"
    built_with = json_from(plan.build / "nearcell_sweep", "--versions")
    if plan.clang_build:
        built_with["Second compiler"] = json_from(
            plan.clang_build / "nearcell_sweep", "--versions"
        )["Compiler"]
    packages = ", ".join(f"{name} {metadata.version(name)}" for name in PACKAGES)
    if plan.linkcell:
        ask = "import json, linkcell; print(json.dumps(linkcell.__version__))"
        packages += f", linkcell {json_from(plan.linkcell, '-c', ask)}"
    facts = {
        "CPU": f"{model}; {len(os.sched_getaffinity(0))} cores; {info['simd'][0]}",
        "System": platform.freedesktop_os_release()["PRETTY_NAME"],
        "nearcell": info["version"],
        **built_with,
        "Python": f"{platform.python_version()}, with {packages}",
        "Sets": f"seed {plan.seed}, scale {plan.scale:g}",
    }
    return Table("machine", ["What", "Which"], [list(fact) for fact in facts.items()])
