"""What makes two sittings the same run: everything that could change a result."""

import hashlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from engine.errors import InputError
from engine.graph.model import MAIN, Breed, Chain, Graph, Select
from engine.runs.store import Store
from engine.tasks.base import Task

_BINDING: dict[str, Any] = {
    "seed": True,
    "patience": True,
    "evidence": True,
    "task": True,
    "llm": {"provider", "model", "temperature", "effort", "options"},
}
_AFTER_THE_SEARCH: dict[str, Any] = {"task": {"set_size", "simplify", "test_seconds"}}
_MOST_SHOWN = 8


def default_folder(graph: Graph) -> Path:
    """The same command finds its run again, and a changed graph starts another."""
    digest = hashlib.sha256(json.dumps(_binding(graph), sort_keys=True).encode()).hexdigest()
    return Path("runs") / f"{graph.path.stem}-{digest[:8]}"


def require_same_run(store: Store, graph: Graph, task: Task) -> None:
    """Raises `InputError` with what differs. Until the search has begun, anything may change."""
    now = _binding(graph)
    # Files are known by their content, so that they and the run can be moved.
    now |= task.identity(now["task"])
    before = store.fact("identity", dict)
    if before == now:
        return
    if before and store.has_begun():
        differences = list(_differences(before, now, ""))
        if len(differences) > _MOST_SHOWN:
            differences[_MOST_SHOWN:] = [f"and {len(differences) - _MOST_SHOWN} more"]
        lines = ["this folder holds a different run:", *(f"  {d}" for d in differences)]
        raise InputError("\n".join([*lines, "Undo that to resume, or start anew with --out."]))
    store.forget_trials()
    store.set_fact("identity", now)


def _binding(graph: Graph) -> dict[str, Any]:
    return {
        **graph.settings.model_dump(mode="json", include=_BINDING, exclude=_AFTER_THE_SEARCH),
        **_level(graph),
        "chains": {name: _level(chain) for name, chain in graph.chains.items()},
    }


def _level(level: Graph | Chain) -> dict[str, Any]:
    """By meaning, so that another spelling of the same graph is no change."""
    nodes = {name: _node(node) for name, node in level.nodes.items()}
    if isinstance(level, Chain):
        for name, model in level.models.items():
            nodes[name]["llm"] = model.settings.model_dump(mode="json", include=_BINDING["llm"])
    else:
        for name, selection in level.selections.items():
            nodes[name]["select"] = _node(selection)
    edges = {
        origin: ", ".join(map(": ".join, choices.items()))
        for origin, choices in level.routes.items()
    }
    return {"nodes": nodes, "edges": edges}


def _node(node: Any) -> dict[str, Any]:
    options = node.step if isinstance(node, Select) else node
    described = {"class": type(options).__name__, **options.model_dump(mode="json")}
    if isinstance(node, Breed | Select) and node.population != MAIN:
        described["population"] = node.population
    return described


def _differences(before: Any, now: Any, key: str) -> Iterator[str]:
    if before == now:
        return
    if not (isinstance(before, dict) and isinstance(now, dict)):
        yield f"{key} was {json.dumps(before):.200}, and is {json.dumps(now):.200}"
    elif key == "instances":
        yield from _instance_differences(before, now)
    elif key == "splits":
        yield "the instances of train, validation and test are not the same"
    else:
        for name in {**before, **now}:
            yield from _differences(before.get(name), now.get(name), f"{key}.{name}".lstrip("."))


def _instance_differences(before: dict[str, Any], now: dict[str, Any]) -> list[str]:
    gone = {before[digest] for digest in before.keys() - now.keys()}
    new = {now[digest] for digest in now.keys() - before.keys()}
    changes = {"has changed": gone & new, "is no longer used": gone - new, "is new": new - gone}
    return [f"instance {name} {how}" for how, names in changes.items() for name in sorted(names)]
