"""What a run of the suite is asked for, and the tables that its parts return."""

import json
import math
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Figure = str | int | float | None

# The first calls of a large job pay for memory that the process has not touched yet.
LEAST_CALLS = 3


@dataclass(frozen=True)
class Plan:
    build: Path
    scratch: Path
    seed: int
    scale: float
    seconds: float
    """How long a timing is repeated. The best repeat counts."""
    only: str
    """A regular expression that the names of cases must match."""
    clang_build: Path | None
    gromacs: Path | None
    linkcell: Path | None
    """A Python that has it."""

    @property
    def command(self) -> Path:
        return self.build / "nearcell"

    def size(self, full: float) -> int:
        """Sets of under 100,000 points keep their size, unless the scale is tiny."""
        scale = self.scale if full >= 1e5 else min(1, 10 * self.scale)
        return round(full * scale if full >= 1e3 else full)


@dataclass(frozen=True)
class Table:
    name: str
    columns: list[str]
    rows: list[list[Figure]]

    def column(self, title: str) -> list[Any]:
        return [row[self.columns.index(title)] for row in self.rows]

    def markdown(self) -> str:
        is_text = [any(isinstance(x, str) for x in each) for each in zip(*self.rows, strict=True)]
        rule = "".join("---|" if text else "--:|" for text in is_text)
        cells = [self.columns, *([shown(x) for x in row] for row in self.rows)]
        lines = ["| " + " | ".join(row) + " |" for row in cells]
        return "\n".join([lines[0], "|" + rule, *lines[1:]]) + "\n"


def shown(figure: Figure) -> str:
    """Three digits, which is more than a timing holds."""
    if isinstance(figure, float) and figure != 0:
        return f"{figure:,.{0 if figure >= 99.95 else 1 if figure >= 9.995 else 2}f}"
    return "" if figure is None else figure if isinstance(figure, str) else f"{figure:,.0f}"


def mean(figures: Iterable[float | None]) -> float | None:
    """Geometric, and only if no figure is missing."""
    values = list(figures)
    product = math.prod(math.nan if value is None else value for value in values)
    return None if math.isnan(product) or not values else float(product ** (1 / len(values)))


def best_time(call: Callable[[], object], seconds: float, least_calls: int = LEAST_CALLS) -> float:
    """Each call includes freeing its result."""
    times: list[float] = []
    end = time.perf_counter() + seconds
    while len(times) < least_calls or time.perf_counter() < end:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return min(times)


def json_from(*command: object) -> Any:
    return json.loads(subprocess.check_output([str(word) for word in command]))


def on_ranks(ranks: int) -> list[object]:
    return ["mpirun", "--allow-run-as-root", "--oversubscribe", "-n", ranks]


def require(condition: object, claim: str) -> None:
    if not condition:
        sys.exit(f"Wrong answer: it is not so that {claim}.")


def announce(text: str) -> None:
    print(text, file=sys.stderr, flush=True)
