"""A graph for a folder that holds an OpenEvolve task."""

import io
import os
import re
from importlib.resources import files
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from engine.errors import InputError
from engine.graph.source import Source

_KEYS = {
    "max_iterations": "budget.candidates",
    "random_seed": "seed",
    "diff_based_evolution": "task.edits",
    "max_code_length": "task.max_characters",
    "prompt.system_message": "task.description",
    "evaluator.timeout": "task.timeout",
    "evaluator.cascade_evaluation": "task.cascade",
    "evaluator.cascade_thresholds": "task.thresholds",
    "evaluator.parallel_evaluations": "workers",
    "llm.primary_model": "llm.model",
    "llm.api_base": "llm.base_url",
    "llm.temperature": "llm.temperature",
    "llm.max_tokens": "llm.max_tokens",
    "llm.timeout": "llm.timeout",
    "llm.reasoning_effort": "llm.effort",
}
_OPENAI = "https://api.openai.com/"
_DIMENSIONS = {"complexity": "length", "score": "fitness", "diversity": None}
_IMPLIED = {"language", "file_suffix"}
"""The initial program's name tells."""


def is_task(folder: Path) -> bool:
    return (folder / "evaluator.py").is_file() and any(folder.glob("initial_program.*"))


def graph_for(folder: Path, out: Path) -> tuple[str, list[str]]:
    """The graph's text, and the keys of `config.yaml` that it does not carry over."""
    yaml = YAML()
    graph = yaml.load((files("engine") / "assets/custom/graph.yaml").read_text(encoding="utf-8"))
    program, task = min(folder.glob("initial_program.*")), graph["task"]
    for key, path in (("program", program), ("evaluator", folder / "evaluator.py")):
        task[key] = os.path.relpath(path, out.parent)
    task["packages"] = _requirements(folder / "requirements.txt")
    config = _flat(Source(path).data) if (path := folder / "config.yaml").is_file() else {}
    if isinstance(models := config.pop("llm.models", None), list) and models:
        config |= _flat(models[0], "llm.")
        config["llm.primary_model"] = config.pop("llm.name", None)
        config |= {"llm.models after the first": True} if models[1:] else {}
    for theirs, ours in _KEYS.items():
        section, _, key = ours.rpartition(".")
        if (value := config.pop(theirs, None)) is not None and (
            section != "llm" or "model" in (key, *graph["llm"])
        ):
            (graph[section] if section else graph)[key] = value
    if "model" in graph["llm"]:
        hosted = str(graph["llm"].get("base_url", _OPENAI)).startswith(_OPENAI)
        graph["llm"]["provider"] = "openai" if hosted else "compatible"
    selection = graph["nodes"]["evolve"]["select"]
    if dimensions := config.pop("database.feature_dimensions", None):
        names = (_DIMENSIONS.get(str(name), name) for name in dimensions)
        task["unscored"] = [name for name in dimensions if str(name) not in _DIMENSIONS]
        selection.clear()
        selection.update(step="map-elites", dimensions=list(filter(None, names)) or ["length"])
    elif size := config.pop("database.population_size", None):
        selection["size"] = size
    yaml.dump(graph, text := io.StringIO())
    return text.getvalue(), sorted(config.keys() - _IMPLIED)


def _flat(data: Any, prefix: str = "") -> dict[str, Any]:
    if not isinstance(data, dict):
        return {prefix.rstrip("."): data}
    return {k: v for key, part in data.items() for k, v in _flat(part, f"{prefix}{key}.").items()}


def _requirements(path: Path) -> list[str]:
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines() if path.is_file() else []
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text; save it as UTF-8") from None
    return list(filter(None, (re.sub(r"#.*|\s", "", line) for line in lines)))
