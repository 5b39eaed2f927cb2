"""The search methods in `configs/`, at an equal number of candidates on one task.

    python benchmarks/search_graphs.py [--candidates N] [--seeds N] [--llm SETTINGS] [--work DIR]

Every winner dives on the same 60 generated auctions, which no run has seen. Finished runs are kept
in DIR, so the same command resumes.
"""

import argparse
import sqlite3
from contextlib import closing
from pathlib import Path
from statistics import fmean

from lab import CONFIGS, Lab, mean_and_error, print_table

GRAPHS = [
    "default.yaml",
    "paper/single-objective.yaml",
    *(f"search/{path.name}" for path in sorted((CONFIGS / "search").glob("*.yaml"))),
]
TASK = (
    "task={instances: generate:cauctions, lp: unscaled-steep, simplify: false, "
    "split: {train: 6, validation: 6, test: 1, tuning: 100}}"
)


def dives(run):
    with closing(sqlite3.connect(run / "run.sqlite")) as store:
        return store.execute("SELECT count(*) FROM dives").fetchone()[0]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--candidates", type=int, default=50)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--llm", default="{provider: offline}")
    parser.add_argument("--work", type=Path, default=Path("runs/graphs"))
    arguments = parser.parse_args()
    lab = Lab(arguments.work, None)
    shared = (
        TASK,
        "sandbox.backend=process",
        f"budget.candidates={arguments.candidates}",
        f"llm={arguments.llm}",
    )
    runs = {
        graph: [
            lab.run(Path(graph).stem, graph, *shared, f"seed={s}") for s in range(arguments.seeds)
        ]
        for graph in GRAPHS
    }
    winners = [run / "best.py" for folders in runs.values() for run in folders]
    results = lab.on_generated(winners, "cauctions", 60)
    rows = []
    for graph, folders in runs.items():
        gaps = [fmean(results[run / "best.py"].gaps) for run in folders]
        each = ", ".join(f"{gap:.2f}" for gap in gaps)
        rows.append((graph, mean_and_error(gaps), each, f"{fmean(map(dives, folders)):,.0f}"))
    title = "Gap in percent to the best that any winner finds"
    print_table(title, ("", "Mean (error)", "By seed", "Dives a run"), rows)


if __name__ == "__main__":
    main()
