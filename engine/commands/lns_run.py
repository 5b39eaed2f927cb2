"""`engine run`, on a graph whose task is `lns`."""

from pathlib import Path

from engine.commands import Result, table
from engine.graph.source import Source
from engine.lns.run import default_folder, run_pipeline
from engine.lns.spec import read_pipeline
from engine.progress import Progress

_HEADER = "method", "primal integral", "final gap %", "below 1% on %", "best on %"


def run(source: Source, out: Path | None) -> Result:
    pipeline = read_pipeline(source)
    folder = out or default_folder(pipeline, source.path)
    with Progress() as progress:
        summary = run_pipeline(pipeline, folder, progress)
    paragraphs = []
    if test := summary.get("evaluate"):
        rows = [
            (name, *(f"{v:.2f}" for v in row.values())) for name, row in test["methods"].items()
        ]
        count = len(summary["instances"]["test"])
        paragraphs += [
            table(_HEADER, rows),
            f"Means of {count} test instances and {test['seconds']:g} s, against the best solution "
            "that any of these found.",
        ]
    paragraphs.append(f"In {folder}: {', '.join(sorted(path.name for path in folder.iterdir()))}")
    return Result(summary, "\n\n".join(paragraphs))
