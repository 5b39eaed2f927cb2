"""A graph file, checked whole before any work is done."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import create_model

from agents.providers.base import DEFAULT_MAX_TOKENS, LLMSettings, Provider, SetupError
from agents.role import Role
from engine.errors import EngineError, InputError, unknown
from engine.graph import registry, wiring
from engine.graph.blame import blamed
from engine.graph.model import MAIN, Breed, Chain, ChainFile, Graph, Model, Select, Settings
from engine.graph.parents import ParentPool
from engine.graph.source import GraphError, Location, Source
from engine.graph.steps import ChainStep, PopulationStep, Router
from engine.graph.validation import check_name, validated
from engine.scoring.backends import Backend
from engine.settings import SandboxSettings
from engine.tasks.base import Task

_IN_CHAIN = Role | ChainStep | Router


def load_graph(path: Path, overrides: Sequence[str] = ()) -> Graph:
    """Raises `InputError`, with the file and line of the fault."""
    graph = read_graph(Source(path, overrides))
    if graph.unready:
        raise InputError(graph.unready[0])
    return graph


def read_graph(source: Source) -> Graph:
    """As `load_graph`, but a provider may lack its key."""
    try:
        return _Reader(source).graph()
    except GraphError as error:
        raise InputError(source.explain(error)) from error


class _Reader:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._made: dict[str, Provider] = {}
        self._providers: dict[str, Provider] = {}
        self._unready: list[str] = []

    def graph(self) -> Graph:
        self._task = task = self._task_kind()
        settings = validated(_settings_with(task), self._source.data, ())
        resolved = {
            "task": settings.task.resolved(self._source),
            "sandbox": self._sandbox(settings.sandbox),
        }
        self._settings = settings = settings.model_copy(update=resolved)
        self._model = self._model_of(settings.llm, ("llm",))
        chains = {name: self._chain(name, data) for name, data in settings.chains.items()}
        nodes = {name: self._loop_node(name, data, chains) for name, data in settings.nodes.items()}
        breeders = {name: node for name, node in nodes.items() if isinstance(node, Breed)}
        if not breeders:
            raise GraphError(("nodes",), "no node runs a chain, so nothing would be made")
        parents = {
            name: self._plugin("parent", node.parents, ParentPool, ("nodes", name, "parents"))
            for name, node in breeders.items()
        }
        selections = {
            name: Select(
                self._node(n.select, PopulationStep, ("nodes", name, "select")), n.population
            )
            for name, n in breeders.items()
            if n.window
        }
        _require_populations(nodes | selections, {node.population for node in breeders.values()})
        routes = wiring.read_routes(settings.edges, nodes, wiring.LOOP_CONDITIONS, ())
        wiring.require_ending(routes, breeders)
        origin = self._source.path, self._source.overrides, settings, task, self._model
        levels = chains, nodes, routes, parents, selections
        return Graph(*origin, *levels, self._providers, list(dict.fromkeys(self._unready)))

    def _task_kind(self) -> type[Task]:
        name, known = self._source.task_kind, registry.installed("task")
        if name not in known:
            raise GraphError(("task", "kind"), unknown("task", name, [*known, "lns"]))
        kind: type[Task] = self._plugin("task", name, Task, ("task", "kind"))
        return kind

    def _sandbox(self, sandbox: SandboxSettings) -> SandboxSettings:
        at = "sandbox", "backend"
        name = "docker" if sandbox.backend == "auto" else sandbox.backend
        if ":" not in name and name not in (known := registry.installed("backend")):
            raise GraphError(at, unknown("backend", name, ["auto", *known]))
        kind = self._plugin("backend", name, Backend, at)
        validated(kind.Options, sandbox.options, ("sandbox", "options"))
        if self._task.runs_programs and not kind.isolates:
            raise GraphError(at, f"{name} cannot confine a whole program; this task needs docker")
        if ".py:" not in name:
            return sandbox
        return sandbox.model_copy(update={"backend": str(self._source.path.parent / name)})

    def _model_of(self, llm: LLMSettings, at: Location) -> Model:
        kind = self._plugin("provider", llm.provider, Provider, (*at, "provider"))
        validated(kind.Options, llm.options, (*at, "options"))
        budget = self._settings.budget
        # A budget can be kept only if each reply is bounded.
        if (budget.usd, budget.tokens) != (None, None) and not llm.max_tokens:
            llm = llm.model_copy(update={"max_tokens": DEFAULT_MAX_TOKENS})
        folder = self._source.resolve((*at, "folder"), llm.folder)
        return Model(kind, llm.model_copy(update={"folder": folder}))

    def _own_model(self, written: Any, at: Location) -> Model:
        """With a provider of its own it inherits nothing, so that no key goes to another's URL."""
        if isinstance(written, dict) and "provider" not in written:
            shared = self._settings.llm.model_dump(exclude_unset=True)
            written = shared | ({"price": None} if "model" in written else {}) | written
        return self._model_of(validated(LLMSettings, written, at), at)

    def _connect(self, node: str, model: Model, at: Location) -> None:
        if model.kind.is_llm and self._settings.budget.usd is not None and not model.settings.price:
            raise GraphError(
                ("budget", "usd"),
                f"the model's price is not known; set {'.'.join(map(str, at))}.price to "
                "{input: X, output: Y}, in dollars per million tokens",
            )
        key = model.settings.model_dump_json()
        try:
            with blamed("provider", model.kind, "", SetupError):
                self._made[key] = self._made.get(key) or model.kind(model.settings)
            self._providers[node] = self._made[key]
        except (SetupError, EngineError) as error:
            self._unready.append(self._source.explain(GraphError((*at, "provider"), str(error))))

    def _chain(self, name: str, data: Any) -> Chain:
        at = ("chains", name)
        written, nodes, models = validated(ChainFile, data, at), {}, {}
        for key, given in written.nodes.items():
            here = (*at, "nodes", key)
            given, llm = _without("llm", given)
            nodes[key] = node = self._node(given, _IN_CHAIN, here)
            if llm is not None:
                if not (isinstance(node, Role) and node.calls):
                    raise GraphError((*here, "llm"), "this node asks no model")
                models[key] = self._own_model(llm, (*here, "llm"))
                self._connect(f"{name}.{key}", models[key], (*here, "llm"))
            elif isinstance(node, Role) and node.calls:
                self._connect(f"{name}.{key}", self._model, ("llm",))
            elif isinstance(node, ChainStep) and node.needs_instances and self._task.runs_programs:
                raise GraphError(here, "racing and tuning need instances, and this task has none")
        if not any(isinstance(node, Role) for node in nodes.values()):
            raise GraphError(at, "a chain needs a role, such as generator")
        if not any(isinstance(node, ChainStep) for node in nodes.values()):
            raise GraphError(at, "a chain needs a step that scores, such as evaluate")
        routes = wiring.read_routes(written.edges, nodes, wiring.CHAIN_CONDITIONS, at)
        for key, choices in routes.items():
            if wiring.is_routed(choices) != isinstance(nodes.get(key), Router):
                rule = "a router, and no other node, has an edge like {from: it, to: [a, b]}"
                raise GraphError((*at, "nodes", key), rule)
        return Chain(nodes, routes, models)

    def _loop_node(self, name: str, data: Any, chains: dict[str, Chain]) -> Breed | Select:
        at = ("nodes", name)
        if not (isinstance(data, dict) and "chain" in data):
            data, population = _without("population", data)
            return Select(self._node(data, PopulationStep, at), str(population or MAIN))
        check_name(at)
        # A custom task's score has no zero that chances could be in proportion to.
        defaults = {"parents": "ranked"} if self._task.runs_programs else {}
        breed = validated(Breed, defaults | data, at)
        if breed.chain not in chains:
            raise GraphError((*at, "chain"), unknown("chain", breed.chain, chains))
        if (breed.window is None) != (breed.select is None):
            raise GraphError(at, "window and select go together")
        return breed

    def _node(self, data: Any, allowed: Any, at: Location) -> Any:
        """A node is `NAME`, `{role: NAME, OPTION: ...}` or `{step: NAME, OPTION: ...}`."""
        check_name(at)
        if isinstance(data, str):
            known = [*registry.installed("role"), *registry.installed("step")]
            if ":" not in data and data not in known:
                raise GraphError(at, unknown("role or step", data, known))
            data = {"step" if data in registry.installed("step") else "role": data}
        if not isinstance(data, dict) or len(data.keys() & {"role", "step"}) != 1:
            raise GraphError(at, "expected a name, or one of the keys role, step and chain")
        options = dict(data)
        kind = "role" if "role" in options else "step"
        name = str(options.pop(kind))
        found = self._plugin(kind, name, _IN_CHAIN | PopulationStep, (*at, kind))
        if not issubclass(found, allowed):
            place = "outside the chains" if issubclass(found, PopulationStep) else "in a chain"
            raise GraphError(at, f"{name} belongs {place}")
        return validated(found, options, at)

    def _plugin(self, kind: str, name: str, base: Any, at: Location) -> Any:
        try:
            found = registry.find(kind, name, self._source.path.parent)
        except registry.PluginError as error:
            raise GraphError(at, str(error)) from error
        if not (isinstance(found, type) and issubclass(found, base)):
            raise GraphError(at, f"{name} is not a {kind}")
        if missing := getattr(found, "__abstractmethods__", None):
            raise GraphError(at, f"{name} lacks the method {min(missing)}")
        return found


@cache
def _settings_with(task: type[Task]) -> type[Settings]:
    return create_model("Settings", __base__=Settings, task=(task.Settings, ...))


def _without(key: str, node: Any) -> tuple[Any, Any]:
    """The node less a key that is the engine's and not its own, and that key's value."""
    if not isinstance(node, dict):
        return node, None
    return {name: value for name, value in node.items() if name != key}, node.get(key)


def _require_populations(nodes: dict[str, Breed | Select], bred: set[str]) -> None:
    steps = {name: node for name, node in nodes.items() if isinstance(node, Select)}
    known = bred | {node.population for node in steps.values() if node.step.reads}
    for name, node in steps.items():
        for population in (node.population, *node.step.reads):
            if population not in known:
                raise GraphError(("nodes", name), unknown("population", population, known))
