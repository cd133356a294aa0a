"""Every benchmark, or the named ones, as one Markdown table: `.venv/bin/python tests/benchmarks/run.py [NAME...]`.

A benchmark is a `bench_NAME.py` with `SIZES`, which says what its usual size is, and `measure()`, which gives `Row`s.
"""

import importlib
import multiprocessing
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(1, str(HERE.parent))
HEAD = "| What | Through | Usual | Ten times | Baseline | Usual | Ten times |\n|---|---|--:|--:|---|--:|--:|"


def cells(figures, unit):
    return ["" if figure is None else f"{figure:,.0f} {unit}".strip() for figure in figures]


def print_rows(name):
    bench = importlib.import_module(f"bench_{name}")
    print(f"| **{name}**: {bench.SIZES} |" + " |" * 6, flush=True)
    for row in bench.measure():
        line = (row.what, row.through, *cells(row.ours, row.unit), row.baseline, *cells(row.theirs, row.unit))
        print("|", " | ".join(line), "|", flush=True)


def succeeds(name):
    """In a process of its own, so that none measures what another has imported or left running."""
    process = multiprocessing.get_context("spawn").Process(target=print_rows, args=[name])
    process.start()
    process.join()
    return process.exitcode == 0


if __name__ == "__main__":
    names = sys.argv[1:] or sorted(path.stem.removeprefix("bench_") for path in HERE.glob("bench_*.py"))
    print(HEAD, flush=True)
    if failed := [name for name in names if not succeeds(name)]:
        sys.exit(f"Failed: {', '.join(failed)}")
