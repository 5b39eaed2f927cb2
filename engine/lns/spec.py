"""A graph file whose task is `lns`."""

from dataclasses import dataclass
from typing import Any, Literal

from pydantic import Field

from engine.errors import InputError, unknown
from engine.graph import wiring
from engine.graph.source import GraphError, Source
from engine.graph.validation import check_name, instances_at, validated
from engine.lns.steps import STEPS, Step
from engine.settings import Section, available_cores


class _Split(Section):
    train: int = Field(default=12, ge=1, le=10_000)
    validation: int = Field(default=2, ge=1, le=10_000)
    test: int = Field(default=3, ge=1, le=10_000)


class _Task(Section):
    kind: Literal["lns"]
    instances: str = Field(min_length=1)
    split: _Split = _Split()


class _File(Section):
    seed: int = Field(default=0, ge=0)
    workers: int = Field(default_factory=available_cores, ge=1, le=1024)
    task: _Task
    nodes: dict[str, Any] = Field(min_length=1, max_length=len(STEPS))
    edges: list[Any]


@dataclass(frozen=True)
class Pipeline:
    settings: _File
    instances: str
    nodes: dict[str, tuple[str, Step]]
    """The name of each node's step, and the step."""
    routes: wiring.Routes


def read_pipeline(source: Source) -> Pipeline:
    """Raises `InputError`, with the file and line of the fault."""
    try:
        settings = validated(_File, source.data, ())
        nodes = {name: _node(name, data) for name, data in settings.nodes.items()}
        routes = wiring.read_routes(settings.edges, nodes, (), ())
        _require_order(nodes, routes)
        return Pipeline(settings, instances_at(source, settings.task.instances), nodes, routes)
    except GraphError as error:
        raise InputError(source.explain(error)) from error


def _node(name: str, data: Any) -> tuple[str, Step]:
    check_name(at := ("nodes", name))
    options = dict(data) if isinstance(data, dict) else {"step": data}
    if (step := str(options.pop("step", ""))) not in STEPS:
        raise GraphError(at, unknown("step", step, STEPS))
    return step, validated(STEPS[step], options, at)


def _require_order(nodes: dict[str, tuple[str, Step]], routes: wiring.Routes) -> None:
    node = wiring.START
    for expected in list(STEPS)[: len(nodes)]:
        node = routes[node][wiring.ELSE]
        if nodes[node][0] != expected:
            raise GraphError(("nodes", node), f"the steps go in the order {', '.join(STEPS)}")
