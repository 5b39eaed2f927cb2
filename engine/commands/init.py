"""`engine init`."""

import json
import os
import re
from importlib.resources import files
from pathlib import Path

from engine.commands import Result
from engine.errors import InputError
from engine.scoring.instances import GENERATE, SPLITS, family_of, find_files
from engine.tasks.custom import openevolve


def init(instances: str | None, out: Path) -> Result:
    """The starter graph is the default one, pointed at the user's instances."""
    if instances and openevolve.is_task(Path(instances)):
        text, left_out = openevolve.graph_for(Path(instances), out)
        return _written(text, out, f"Not carried over: {', '.join(left_out)}.\n" * bool(left_out))
    text = files("engine").joinpath("assets/default.yaml").read_text(encoding="utf-8")
    if instances:
        line = f"instances: {json.dumps(_as_written(instances, out), ensure_ascii=False)}"
        text = re.sub(r"instances: .*", lambda _: line, text, count=1)
    return _written(text, out, "")


def _written(text: str, out: Path, remark: str) -> Result:
    try:
        with out.open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError:
        raise InputError(f"{out} exists already; name another file with --out") from None
    return Result({"graph": str(out)}, f"{remark}Wrote {out}. Next: engine run {out}")


def _as_written(instances: str, out: Path) -> str:
    if instances.startswith(GENERATE):
        return GENERATE + family_of(instances)
    if not all((Path(instances) / split).is_dir() for split in SPLITS):
        find_files(instances)
    path = Path(os.path.expanduser(instances))
    return str(path) if path.is_absolute() else os.path.relpath(path, out.parent)
