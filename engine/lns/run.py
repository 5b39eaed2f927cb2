"""Run a graph whose task is `lns`, or resume it."""

import hashlib
import json
import operator
from functools import partial
from pathlib import Path
from typing import Annotated, Any, TypedDict

from langgraph.graph import StateGraph
from langsmith import tracing_context

from engine.errors import InputError
from engine.graph.routing import add_edges
from engine.lns.spec import Pipeline
from engine.lns.steps import CURVES, DATASET, SEARCHES, Site, Step
from engine.progress import Progress
from engine.runs.folder import INSTANCES, STORE, SUMMARY, locked, write_whole
from engine.scoring.instances import SPLITS, split_instances
from engine.settings import Split
from lns_model.recipe import CHECKPOINT, PLOT, POLICY

FORMAT = 1
_IDENTITY = "lns-run.json"
_OURS = (STORE, SUMMARY, DATASET, SEARCHES, CURVES, POLICY, CHECKPOINT, PLOT)


class _State(TypedDict):
    results: Annotated[dict[str, Any], operator.or_]


def default_folder(pipeline: Pipeline, graph: Path) -> Path:
    recipe = json.dumps([_identity(pipeline), pipeline.instances]).encode()
    return Path("runs") / f"{graph.stem}-{hashlib.sha256(recipe).hexdigest()[:8]}"


def run_pipeline(pipeline: Pipeline, folder: Path, progress: Progress) -> dict[str, Any]:
    settings = pipeline.settings
    with locked(folder):
        progress.status("Reading the instances")
        sizes = Split(**settings.task.split.model_dump())
        where = settings.seed, folder / INSTANCES, progress.note
        splits = split_instances(pipeline.instances, sizes, *where)
        digests = {name: [instance.digest for instance in splits[name]] for name in SPLITS}
        _require_same_run(folder, _identity(pipeline) | {"instances": digests})
        site = Site(folder, splits, settings.seed, settings.workers, progress)
        builder = StateGraph(_State)
        for name, (kind, step) in pipeline.nodes.items():
            builder.add_node(name, partial(_run_step, kind, step, site))
        add_edges(builder, pipeline.routes, {})
        with tracing_context(enabled=False):
            results = builder.compile().invoke(_State(results={}))["results"]
        names = {name: [instance.name for instance in splits[name]] for name in SPLITS}
        summary = {"format": FORMAT, "folder": str(folder), "instances": names, **results}
        write_whole(folder / SUMMARY, json.dumps(summary, indent=2) + "\n")
    return summary


def _run_step(kind: str, step: Step, site: Site, state: _State) -> _State:
    return _State(results={kind: step.run(site)})


def _identity(pipeline: Pipeline) -> dict[str, Any]:
    """A checkpoint knows its own training, and each test search is stored with its settings."""
    collect = dict(pipeline.nodes.values())["collect"].model_dump()
    split = pipeline.settings.task.split.model_dump()
    return {"format": FORMAT, "seed": pipeline.settings.seed, "split": split, "collect": collect}


def _require_same_run(folder: Path, now: dict[str, Any]) -> None:
    path = folder / _IDENTITY
    if not path.exists():
        if taken := [name for name in _OURS if (folder / name).exists()]:
            raise InputError(f"{folder / taken[0]} is not from this run; choose another --out")
        write_whole(path, json.dumps(now))
    before = json.loads(path.read_bytes())
    if changed := [key for key in now if before.get(key) != now[key]]:
        raise InputError(
            f"this folder holds a run that differs in: {', '.join(changed)}. "
            "Undo that to resume, or start anew with --out."
        )
