"""Draws the work of a query against the cell width: cell_width.py NEARCELL OUTPUT.svg"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt

QUERIES = {"Radius 2.8": ["--radius", "2.8"], "12 nearest": ["-k", "12"]}
COUNTS = {"cells": "cells visited", "tests": "distance tests"}


def run(*command: str) -> Any:
    return json.loads(subprocess.check_output([*command, "--json"]))


def draw(axes: Any, title: str, rows: list[dict[str, float]]) -> None:
    widths = [row["width"] for row in rows]
    for key, label in COUNTS.items():
        (curve,) = axes.loglog(widths, [row[f"model_{key}"] for row in rows], label=f"{label}, model")
        axes.loglog(widths, [row[key] for row in rows], "o", color=curve.get_color(), label="measured")
    chosen = next(row["width"] for row in rows if row["chosen"])
    axes.axvline(chosen, color="grey", linestyle=":", label="chosen width")
    axes.set(title=title, xlabel="cell width")


def main(nearcell: str, output: str) -> None:
    plt.switch_backend("agg")
    # Text stays text, and the same counts give the same file.
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "nearcell"})
    figure, panels = plt.subplots(1, 2, figsize=(9, 3.8), sharey=True, layout="constrained")
    with tempfile.TemporaryDirectory() as folder:
        liquid = str(Path(folder) / "liquid.xyz")
        run(nearcell, "generate", "liquid", "-n", "108000", "-o", liquid)
        for axes, (title, query) in zip(panels, QUERIES.items()):
            draw(axes, title, run(nearcell, "stats", liquid, *query)["widths"])
    panels[0].set(ylabel="mean count a query")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=5)
    figure.savefig(output, metadata={"Date": None})


if __name__ == "__main__":
    main(*sys.argv[1:])
