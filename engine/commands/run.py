"""`engine run`."""

from collections.abc import Sequence
from pathlib import Path

from engine.commands import Result, table
from engine.graph.source import Source
from engine.graph.spec import load_graph
from engine.progress import Progress
from engine.runs.folder import REPORT, SUMMARY
from engine.runs.identity import default_folder
from engine.runs.run import run_graph


def run(path: Path, out: Path | None, overrides: Sequence[str]) -> Result:
    source = Source(path, overrides)
    if source.task_kind == "lns":
        from engine.commands import lns_run

        return lns_run.run(source, out)
    graph = load_graph(path, overrides)
    folder = out or default_folder(graph)
    with Progress() as progress:
        summary, findings = run_graph(graph, folder, progress)
    best = summary["best"]
    written = dict.fromkeys([*(name.partition("/")[0] for name in findings.files), SUMMARY, REPORT])
    paragraphs = [
        f"\nWinner: candidate {best['id']}, written by {summary['provider']}",
        best["description"],
        "" if graph.task.runs_programs else best["code"].rstrip(),
        table(findings.header, findings.rows),
        "\n".join([*findings.notes, findings.verdict]),
        f"In {folder}: {', '.join(written)}",
    ]
    return Result(summary, "\n\n".join(filter(None, paragraphs)))
