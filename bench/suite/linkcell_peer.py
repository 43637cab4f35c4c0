"""Times linkcell on one set, and prints JSON. It runs on a Python of its own, since linkcell needs 3.12."""

import json
import sys
from itertools import cycle
from typing import Any

import linkcell  # type: ignore[import-not-found]
import numpy as np

from plan import best_time


def main(path: str, seconds: str) -> None:
    """The file has the points of a few steps, since linkcell reuses its work on equal input."""
    with np.load(path) as data:
        steps, cell, radius = list(data["steps"]), data["cell"], float(data["radius"])
    positions = cycle(steps)

    def search() -> list[Any]:
        return [np.from_dlpack(x) for x in linkcell.pairs_within(next(positions), cell, radius)]

    i, _, shifts, squared = search()
    totals = [len(i), int(np.abs(shifts).sum()), float(np.sqrt(squared).sum())]
    del i, _, shifts, squared
    print(json.dumps({"totals": totals, "seconds": best_time(search, float(seconds))}))


if __name__ == "__main__":
    main(*sys.argv[1:])
