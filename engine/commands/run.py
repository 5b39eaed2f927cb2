"""`engine run`."""

from collections.abc import Sequence
from pathlib import Path

from engine.commands import Result, table
from engine.graph.source import Source
from engine.graph.spec import load_graph
from engine.progress import Progress
from engine.runs.folder import OUTPUTS
from engine.runs.identity import default_folder
from engine.runs.run import run_graph
from engine.runs.wording import comparison, sentence
from engine.scoring.gaps import HOW_COUNTED


def run(path: Path, out: Path | None, overrides: Sequence[str]) -> Result:
    source = Source(path, overrides)
    if isinstance(task := source.data.get("task"), dict) and task.get("kind") == "lns":
        from engine.commands import lns_run

        return lns_run.run(source, out)
    graph = load_graph(path, overrides)
    folder = out or default_folder(graph)
    with Progress() as progress:
        summary = run_graph(graph, folder, progress)
    best = summary["best"]
    paragraphs = [
        f"\nWinner: candidate {best['id']}, written by {summary['provider']}",
        best["description"],
        best["code"].rstrip(),
        table(*comparison(summary)),
        f"Gaps are against {summary['reference']}. {HOW_COUNTED}\n{sentence(summary)}",
        f"In {folder}: {', '.join(name for name in OUTPUTS if (folder / name).exists())}",
    ]
    return Result(summary, "\n\n".join(filter(None, paragraphs)))
