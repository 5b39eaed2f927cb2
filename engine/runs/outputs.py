"""The files that a run leaves."""

import json
from importlib.resources import files
from pathlib import Path

from jinja2 import StrictUndefined, Template

from engine.runs.folder import BEST_SET, FRONT, REPORT, SUMMARY, write_whole
from engine.tasks.base import Findings, Summary


def write_outputs(folder: Path, summary: Summary, findings: Findings) -> None:
    contents: dict[Path, str | bytes] = {folder / name: c for name, c in findings.files.items()}
    contents[folder / REPORT] = _report(summary, findings)
    contents[folder / SUMMARY] = json.dumps(summary, indent=2, allow_nan=False) + "\n"
    for path, content in contents.items():
        path.parent.mkdir(exist_ok=True)
        write_whole(path, content)
    # An earlier sitting's, which the search has since passed. The store still holds their code.
    for path in {folder / BEST_SET, *folder.glob(f"{FRONT}/candidate-*.py")} - contents.keys():
        path.unlink(missing_ok=True)


def _report(summary: Summary, findings: Findings) -> str:
    source = files("engine").joinpath("assets/report.html.j2").read_text(encoding="utf-8")
    template: Template = Template(source, autoescape=True, undefined=StrictUndefined)
    return template.render(summary, findings=findings)
