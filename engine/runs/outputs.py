"""The files that a run leaves: `best.py`, `summary.json` and `report.html`."""

import json
import textwrap
from importlib.resources import files
from pathlib import Path
from typing import Any

from jinja2 import StrictUndefined, Template

from engine.errors import InputError
from engine.runs.folder import BEST, REPORT, SUMMARY, write_whole
from engine.runs.verdict import sentence, warning
from engine.scoring.gaps import HOW_COUNTED
from engine.scoring.jobs import FUNCTION, LP_COMMENT
from engine.text import printable
from sandbox.errors import Misconduct
from sandbox.gate import purify
from solver_adapters.dive import FEATURES


def write_outputs(folder: Path, summary: dict[str, Any]) -> None:
    contents = {
        BEST: _scorer_file(summary),
        REPORT: _report(summary),
        SUMMARY: json.dumps(summary, indent=2, allow_nan=False) + "\n",
    }
    for name, text in contents.items():
        write_whole(folder / name, text)


def comparison_rows(summary: dict[str, Any]) -> list[tuple[str, ...]]:
    """Name, gap, standard error and instances solved, best first."""
    return [
        (
            name,
            f"{row['gap']:z.2f}",
            "-" if row["standard_error"] is None else f"{row['standard_error']:.2f}",
            f"{row['solved']}/{len(row['gaps'])}",
        )
        for name, row in sorted(summary["test"].items(), key=lambda item: item[1]["gap"])
    ]


def _scorer_file(summary: dict[str, Any]) -> str:
    """Users import this file, so it passes the gate again, whatever step or store it came from."""
    best = summary["best"]
    try:
        code = purify(best["code"], FUNCTION, len(FEATURES))
    except Misconduct as refusal:
        raise InputError(
            f"candidate {best['id']} won, but is not written out, being impure: {refusal}"
        ) from refusal
    # Python looks for an encoding in the first two lines, and we for the first LP line.
    header = [
        "# A diving scorer for SCIP, evolved by Fathom.",
        f"{LP_COMMENT}{summary['lp']}",
        _comment(f"Written by {summary['provider']}; seed {summary['seed']}."),
        _comment(f"Test gap {best['test_gap']:z.2f}%, against {summary['reference']}."),
        _comment(warning(summary)),
        _comment(best["description"]),
    ]
    return "\n".join(filter(None, header)) + f"\n\n{code}"


def _comment(text: str) -> str:
    return textwrap.fill(printable(text), 100, initial_indent="# ", subsequent_indent="# ")


def _report(summary: dict[str, Any]) -> str:
    source = files("engine").joinpath("assets/report.html.j2").read_text(encoding="utf-8")
    template: Template = Template(source, autoescape=True, undefined=StrictUndefined)
    rows = comparison_rows(summary)
    return template.render(summary, verdict=sentence(summary), rows=rows, how_counted=HOW_COUNTED)
