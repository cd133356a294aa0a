"""Every benchmark, or the named ones, as Markdown tables: `.venv/bin/python tests/benchmarks/run.py [NAME...]`."""

import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
# Each gets a process of its own, so that none measures what another has imported or left running.
PRINT_ROWS = "import {module} as bench\nfor row in bench.measure(): print('|', ' | '.join(row), '|', flush=True)"

if __name__ == "__main__":
    failures = 0
    for name in sys.argv[1:] or sorted(path.stem.removeprefix("bench_") for path in HERE.glob("bench_*.py")):
        print(f"\n## {name}\n\n| What | Paoding Desktop | Baseline or target |\n|---|---|---|", flush=True)
        code = f"import sys; sys.path[:1] = {[str(HERE), str(HERE.parent)]!r}\n" + PRINT_ROWS.format(
            module=f"bench_{name}"
        )
        failures += subprocess.run([sys.executable, "-c", code], check=False).returncode != 0
    sys.exit(bool(failures))
