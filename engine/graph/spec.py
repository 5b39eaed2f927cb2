"""A graph file, checked whole before any work is done."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, TypeVar, get_args, get_origin

from pydantic import BaseModel, Field, ValidationError

from agents.providers.base import DEFAULT_MAX_TOKENS, LLMSettings, Provider, SetupError
from agents.role import Role
from engine.errors import InputError, unknown
from engine.graph import registry, wiring
from engine.graph.source import GraphError, Location, Source
from engine.graph.steps import ChainStep, PopulationStep
from engine.scoring.instances import GENERATE, family_of
from engine.settings import Budget, SandboxSettings, Section, TaskSettings, available_cores
from solver_adapters.settings import LP_SETTINGS

MAX_NODES = 200
_SHAPING_KEYS = (
    *("chains", "nodes", "edges", "evidence", "patience", "budget.candidates"),
    *("task.instances", "task.families", "task.split"),
    *("task.features", "task.set_size", "task.work_penalty"),
)

Model = TypeVar("Model", bound=BaseModel)


class _ChainFile(Section):
    nodes: dict[str, Any] = Field(max_length=MAX_NODES)
    edges: list[Any]


class Settings(_ChainFile):
    """The file's keys. `nodes`, `edges` and `chains` are as written; `Graph` has their meaning."""

    seed: int = Field(default=0, ge=0)
    workers: int = Field(default_factory=available_cores, ge=1, le=1024)
    patience: int = Field(default=3, ge=1)
    evidence: bool = True
    task: TaskSettings
    llm: LLMSettings = LLMSettings()
    budget: Budget = Budget()
    sandbox: SandboxSettings = SandboxSettings()
    chains: dict[str, Any]


class Breed(Section):
    """A node that sends `count` offspring down a chain."""

    chain: str
    count: int = Field(default=10, ge=1, le=100_000)
    parents: Literal["proportional", "tournament"] = "proportional"


@dataclass(frozen=True)
class Chain:
    nodes: dict[str, Role | ChainStep]
    routes: wiring.Routes


@dataclass(frozen=True)
class Graph:
    path: Path
    overrides: tuple[str, ...]
    settings: Settings
    provider: Provider
    chains: dict[str, Chain]
    nodes: dict[str, Breed | PopulationStep]
    routes: wiring.Routes

    @property
    def recipe(self) -> str:
        """The file's name, and the overrides that shape the search. Paths lose their folders."""
        shaping = (override for override in self.overrides if override.startswith(_SHAPING_KEYS))
        return " --set ".join([self.path.name, *(re.sub(r"=.*/(?=.)", "=", o) for o in shaping)])


def load_graph(path: Path, overrides: Sequence[str] = ()) -> Graph:
    """Raises `InputError`, with the file and line of the fault."""
    source = Source(path, overrides)
    try:
        return _Reader(source).graph()
    except GraphError as error:
        raise InputError(source.explain(error)) from error


class _Reader:
    def __init__(self, source: Source) -> None:
        self._source = source

    def graph(self) -> Graph:
        settings = validated(Settings, self._source.data, ())
        settings = settings.model_copy(update={"task": self._task(settings.task)})
        chains = {name: self._chain(name, data) for name, data in settings.chains.items()}
        nodes = {name: self._loop_node(name, data, chains) for name, data in settings.nodes.items()}
        breeders = [name for name, node in nodes.items() if isinstance(node, Breed)]
        if not breeders:
            raise GraphError(("nodes",), "no node runs a chain, so nothing would be made")
        routes = wiring.read_routes(settings.edges, nodes, wiring.LOOP_CONDITIONS, ())
        wiring.require_ending(routes, breeders)
        origin = self._source.path, self._source.overrides
        return Graph(*origin, settings, self._provider(settings), chains, nodes, routes)

    def _task(self, task: TaskSettings) -> TaskSettings:
        if task.lp not in ("auto", *LP_SETTINGS):
            raise GraphError(
                ("task", "lp"), unknown("LP settings", task.lp, ["auto", *LP_SETTINGS])
            )
        families = {
            name: family.model_copy(
                update={"instances": instances_at(self._source, family.instances, "families", name)}
            )
            for name, family in task.families.items()
        }
        resolved = {
            "instances": task.instances and instances_at(self._source, task.instances),
            "optima": task.optima and self._source.resolve(("task", "optima"), task.optima),
        }
        return task.model_copy(update={"families": families, **resolved})

    def _provider(self, settings: Settings) -> Provider:
        llm, budget = settings.llm, settings.budget
        kind: type[Provider] = self._plugin("provider", llm.provider, Provider, ("llm", "provider"))
        if kind.is_llm and budget.usd is not None and not llm.price:
            raise GraphError(
                ("budget", "usd"),
                "the model's price is not known; set llm.price to {input: X, output: Y}, "
                "in dollars per million tokens",
            )
        # A budget can be kept only if each reply is bounded.
        if (budget.usd, budget.tokens) != (None, None) and not llm.max_tokens:
            llm = llm.model_copy(update={"max_tokens": DEFAULT_MAX_TOKENS})
        llm = llm.model_copy(update={"folder": self._source.resolve(("llm", "folder"), llm.folder)})
        try:
            return kind(llm)
        except SetupError as error:
            raise GraphError(("llm", "provider"), str(error)) from error

    def _chain(self, name: str, data: Any) -> Chain:
        at = ("chains", name)
        written = validated(_ChainFile, data, at)
        nodes = {
            key: self._node(node, Role | ChainStep, (*at, "nodes", key))
            for key, node in written.nodes.items()
        }
        if not any(isinstance(node, Role) for node in nodes.values()):
            raise GraphError(at, "a chain needs a role, such as generator")
        if not any(isinstance(node, ChainStep) for node in nodes.values()):
            raise GraphError(at, "a chain needs a step that scores, such as evaluate")
        return Chain(nodes, wiring.read_routes(written.edges, nodes, wiring.CHAIN_CONDITIONS, at))

    def _loop_node(self, name: str, data: Any, chains: dict[str, Chain]) -> Any:
        at = ("nodes", name)
        if not (isinstance(data, dict) and "chain" in data):
            return self._node(data, PopulationStep, at)
        check_name(at)
        breed = validated(Breed, data, at)
        if breed.chain not in chains:
            raise GraphError((*at, "chain"), unknown("chain", breed.chain, chains))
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
        found = self._plugin(kind, name, Role | ChainStep | PopulationStep, (*at, kind))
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


def instances_at(source: Source, instances: str, *section: str) -> str:
    at = ("task", *section, "instances")
    if not instances.startswith(GENERATE):
        return source.resolve(at, instances)
    try:
        return GENERATE + family_of(instances)
    except InputError as error:
        raise GraphError(at, str(error)) from error


def check_name(at: Location) -> None:
    if at[-1] in (wiring.START, wiring.END) or not re.fullmatch(r"[^\W_][\w-]*", str(at[-1])):
        raise GraphError(at, "a node's name is letters, digits, _ and -, and not start or end")


def validated(model: type[Model], data: Any, at: Location) -> Model:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        # A misspelt key also makes the right one go missing; the misspelling explains both.
        fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
    location = fault["loc"]
    match fault["type"]:
        case "extra_forbidden":
            section: Any = model
            for key in location[:-1]:
                if get_origin(section) is not dict:
                    section = section.model_fields[key].annotation
                else:
                    section = get_args(section)[1]
                if get_origin(section) is not dict:
                    section = (get_args(section) or [section])[0]
            message = unknown("key", location[-1], section.model_fields)
        case "literal_error":
            message = unknown("value", fault["input"], re.findall("'(.*?)'", fault["msg"]))
        case "missing":
            message = "this key is required"
        case "model_type":
            message = f"expected keys and values, found {fault['input']!r:.60}"
        case "value_error":
            message = fault["msg"].removeprefix("Value error, ")
        case "string_pattern_mismatch":  # Not quoted: it may hold a password.
            message = "expected a URL such as http://localhost:11434/v1, with no password in it"
        case _:
            message = (
                f"{fault['msg'].replace('Input should', 'should')}, found {fault['input']!r:.60}"
            )
    raise GraphError((*at, *location), message)
