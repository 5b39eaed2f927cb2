"""The files that a run leaves."""

import json
import textwrap
from importlib.resources import files
from pathlib import Path

from jinja2 import StrictUndefined, Template

from engine.errors import InputError
from engine.runs.folder import BEST, BEST_SET, FRONT, REPORT, SUMMARY, write_whole
from engine.runs.wording import Summary, comparison, sentence, warning
from engine.scoring.gaps import HOW_COUNTED
from engine.scoring.jobs import LP_COMMENT
from engine.scoring.signature import pure
from engine.text import printable
from sandbox.errors import Misconduct


def write_outputs(folder: Path, summary: Summary) -> None:
    best, together = summary["best"], summary["set"]

    def tested(name: str, result: Summary) -> list[str]:
        gap = f"Test gap {result['test_gap']:z.2f}%, against {summary['reference']}."
        return [gap, warning(name, result)]

    notes = [*tested("the winner", best), best["description"]]
    contents = {folder / BEST: _scorer_file(summary, best["code"], notes)}
    if together:
        notes = [*tested("the set", together), "Each of DIVERS dives; the best solution counts."]
        contents[folder / BEST_SET] = _scorer_file(summary, together["code"], notes)
    for member in summary["pareto"]:
        gaps = ", ".join(f"{f} {gap:z.2f}%" for f, gap in member["train_gaps_by_family"].items())
        notes = [f"On the Pareto front. Training gaps: {gaps}.", member["description"]]
        path = folder / FRONT / f"candidate-{member['id']}.py"
        contents[path] = _scorer_file(summary, member["code"], notes)
    contents[folder / REPORT] = _report(summary)
    contents[folder / SUMMARY] = json.dumps(summary, indent=2, allow_nan=False) + "\n"
    for path, text in contents.items():
        path.parent.mkdir(exist_ok=True)
        write_whole(path, text)
    # An earlier sitting's, which the search has since passed. The store still holds their code.
    for path in {folder / BEST_SET, *folder.glob(f"{FRONT}/candidate-*.py")} - contents.keys():
        path.unlink(missing_ok=True)


def _scorer_file(summary: Summary, code: str, notes: list[str]) -> str:
    """Users import this file, so it passes the gate again, whatever step or store it came from."""
    try:
        code = pure(code)
    except Misconduct as refusal:
        raise InputError(f"a result is not written out, being impure: {refusal}") from refusal
    origin = f"Graph: {summary['graph']}. Seed: {summary['seed']}. Provider: {summary['provider']}."
    # Python looks for an encoding in the first two lines, and we for the first LP line.
    header = ["# A diving scorer for SCIP, evolved by Fathom.", f"{LP_COMMENT}{summary['lp']}"]
    return "\n".join([*header, *map(_comment, filter(None, [origin, *notes]))]) + f"\n\n{code}"


def _comment(text: str) -> str:
    return textwrap.fill(
        printable(text), 100, initial_indent="# ", subsequent_indent="# ", break_on_hyphens=False
    )


def _report(summary: Summary) -> str:
    source = files("engine").joinpath("assets/report.html.j2").read_text(encoding="utf-8")
    template: Template = Template(source, autoescape=True, undefined=StrictUndefined)
    header, rows = comparison(summary)
    words = {"verdict": sentence(summary), "how_counted": HOW_COUNTED}
    return template.render(summary, header=header, rows=rows, **words)
