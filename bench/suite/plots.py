"""Draws the plots for which there are figures."""

from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt

from plan import Table, mean

OURS, OURS_IN_PYTHON, PEER = "#1f6fb2", "#6fb1e3", "#9a9a9a"
CURVES = {
    "C++": ("nearcell", OURS),
    "Python": ("nearcell from Python", OURS_IN_PYTHON),
    "nanoflann": ("nanoflann", "#333333"),
    "vesin": ("vesin", "#d9822b"),
    "matscipy-neighbours": ("matscipy-neighbours", "#b5507b"),
    "SciPy": ("SciPy", "#4d9a52"),
    "pykdtree": ("pykdtree", "#8a6bbf"),
}
# The start of the names of a series' cases, its title, and the column or name of its axis.
SERIES = (
    ("radius, n = ", "30 neighbours", "Points"),
    ("radius, neighbours = ", "Radius search", "Entries a point"),
    ("nearest, n = ", "10 nearest", "Points"),
    ("nearest, k = ", "Nearest search", "Entries a point"),
)


def save(figure: Any, path: Path) -> None:
    path.parent.mkdir(exist_ok=True)
    figure.savefig(path, metadata={"Date": None})
    plt.close(figure)


def draw_series(sweep: Table, path: Path) -> None:
    figure, panels = plt.subplots(2, 2, figsize=(9, 7), layout="constrained")
    legend = {}
    for axes, (start, title, across) in zip(panels.flat, SERIES, strict=True):
        series = Table("", sweep.columns, [r for r in sweep.rows if str(r[0]).startswith(start)])
        for program, (label, color) in CURVES.items():
            pairs = zip(series.column(across), series.column(program), strict=True)
            if points := [(x, y) for x, y in pairs if y]:
                (legend[label],) = axes.loglog(*zip(*points, strict=True), ".-", color=color)
        label = "k" if "k =" in start else across.lower().replace("entries", "neighbours")
        axes.set(title=title, xlabel=label, ylabel="ns a point")
    figure.legend(legend.values(), legend.keys(), loc="outside lower center", ncols=4)
    save(figure, path)


def draw_bars(tables: dict[str, Table], path: Path) -> None:
    figure, panels = plt.subplots(1, 2, figsize=(9, 2.6), layout="constrained")
    for axes, kind in zip(panels, ("radius", "nearest"), strict=True):
        core = {row[0]: row[-1] for row in tables[kind].rows}
        python = tables[f"python {kind}"]
        times: dict[str, Any] = {n: core[f"{n}, ns a point"] for n in ("nearcell", "nanoflann")}
        for program in python.columns[1:-2]:
            name = "nearcell from Python" if program == "nearcell" else program
            times[name] = mean(filter(None, python.column(program)[:-1]))
        names = sorted(times, key=times.__getitem__, reverse=True)
        colors = [
            {"nearcell": OURS, "nearcell from Python": OURS_IN_PYTHON}.get(n, PEER) for n in names
        ]
        bars = axes.barh(names, [times[name] for name in names], color=colors)
        axes.bar_label(bars, fmt="{:,.0f}", padding=3)
        axes.set(title=f"{kind.capitalize()} search, ns a point", xticks=[])
        axes.margins(x=0.15)
        axes.spines[["top", "right", "bottom"]].set_visible(False)
    save(figure, path)


def draw(tables: dict[str, Table], folder: Path) -> None:
    plt.switch_backend("agg")
    # Text stays text, and the same figures give the same file.
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "nearcell"})
    if "sweep" in tables:
        draw_series(tables["sweep"], folder / "sweep.svg")
    if {"radius", "python radius"} <= tables.keys():
        draw_bars(tables, folder / "peers.svg")
