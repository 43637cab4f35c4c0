"""Checks and times nearcell beside its peers, and writes JSON and the docs' tables and plots.

Parts that are not run keep the figures that they have. Only a run of all rewrites the machine's table.
"""

import argparse
import datetime
import importlib
import json
import re
import tempfile
from dataclasses import asdict
from pathlib import Path

import machine
import plots
from plan import Plan, Table

PARTS = ("core", "sweep", "md", "python", "corners", "files", "lammps", "mpi")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    add = parser.add_argument
    add("parts", nargs="*", metavar="PART", help=f"some of {', '.join(PARTS)}, or else all")
    add("--seed", type=int, default=2, help="chooses the sets")
    add("--scale", type=float, default=1, help="multiplies the sizes of the large sets")
    add("--seconds", type=float, default=0.5, help="how long each timing is repeated")
    add("--only", default="", metavar="REGEX", help="print the cases that match, and write nothing")
    add("--build", type=Path, default="build", help="where the programs are")
    add("--clang-build", type=Path, help="the same for a second build, which the sweep times too")
    add("--gromacs", type=Path, help="the program gmx, which the part md then times too")
    add("--linkcell", type=Path, help="a Python with linkcell, which the part python then times")
    add("--docs", type=Path, default="docs", help="the folder with benchmarks.md")
    add("--json", type=Path, default="build/benchmarks.json", help="gets every figure")
    options = parser.parse_args()
    for part in set(options.parts) - set(PARTS):
        parser.error(f"there is no part named {part}")
    return options


def place_tables(page: Path, tables: list[Table]) -> None:
    """Each replaces the table that follows a comment with its name."""
    text = page.read_text()
    for table in tables:
        mark = f"<!-- {table.name} -->\n\n"
        if found := re.search(re.escape(mark) + r"((?:\|.*\n)*)", text):
            text = text[: found.start(1)] + table.markdown() + text[found.end(1) :]
    page.write_text(text)


def main() -> None:
    options = parse_arguments()
    results = json.loads(options.json.read_text()) if options.json.exists() else {}
    for part in options.parts or PARTS:
        with tempfile.TemporaryDirectory() as scratch:
            settings = {name: getattr(options, name) for name in ("seed", "scale", "seconds")}
            plan = Plan(
                options.build.resolve(),
                Path(scratch),
                only=options.only,
                clang_build=options.clang_build,
                gromacs=options.gromacs and options.gromacs.absolute(),
                linkcell=options.linkcell and options.linkcell.absolute(),
                **settings,
            )
            tables = importlib.import_module(f"part_{part}").measure(plan)
        tables = [table for table in tables if table.rows]
        for table in tables:
            print(f"\n{table.name}\n\n{table.markdown()}", end="", flush=True)
        if options.only:
            continue
        host = machine.describe(plan)
        results[part] = {
            "time": datetime.datetime.now(datetime.timezone.utc).isoformat(timespec="seconds"),
            **settings,
            "machine": {str(key): value for key, value in host.rows},
            "tables": [asdict(table) for table in tables],
        }
        options.json.write_text(json.dumps(results, indent=1))
        place_tables(options.docs / "benchmarks.md", tables if options.parts else [host, *tables])
        known = {t["name"]: Table(**t) for each in results.values() for t in each["tables"]}
        plots.draw(known, options.docs / "plots")


if __name__ == "__main__":
    main()
