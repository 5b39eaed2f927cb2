"""`engine run`."""

import asyncio
from collections.abc import Sequence
from pathlib import Path

from engine.commands import Result, table
from engine.graph.spec import load_graph
from engine.progress import Progress
from engine.runs.identity import default_folder
from engine.runs.outputs import FILENAMES, comparison_rows, verdict
from engine.runs.run import run_graph


def run(path: Path, out: Path | None, overrides: Sequence[str]) -> Result:
    graph = load_graph(path, overrides)
    folder = out or default_folder(graph)
    with Progress() as progress:
        summary = asyncio.run(run_graph(graph, folder, progress))
    best = summary["best"]
    paragraphs = [
        f"\nWinner: candidate {best['id']}, written by {summary['provider']}",
        best["description"],
        best["code"].rstrip(),
        table(("scorer", "test gap %", "std. error", "solved"), [*comparison_rows(summary)]),
        f"Gaps are against {summary['reference']}; lower is better.\n{verdict(summary)}",
        f"In {folder}: {', '.join(FILENAMES)}",
    ]
    return Result(summary, "\n\n".join(filter(None, paragraphs)))
