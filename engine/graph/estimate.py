"""The calls that a graph will make, and their cost, before any is made."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from agents.role import Role
from agents.roles import Repair
from engine.graph.chain import MAX_CHAIN_STEPS
from engine.graph.model import Breed, Chain, Graph, Model
from engine.graph.wiring import ELSE, END, START, is_routed

BRIEF_TOKENS, PROGRAMS_SHOWN, REPLY_TOKENS = 1300, 2, 800
WITHOUT_LIMIT = 1000
"""The candidates to estimate for, if only time limits a run."""


@dataclass(frozen=True)
class Estimate:
    model: str
    calls: int
    """If every draft is valid at once."""
    calls_if_all_fail: int
    input_tokens: int
    output_tokens: int
    usd: float | None


def estimate(graph: Graph) -> tuple[int, list[Estimate]]:
    """The candidates, and a row for each model. Routers are taken to share out evenly."""
    offspring = _offspring(graph)
    calls: dict[str, list[float]] = defaultdict(lambda: [0.0, 0.0])
    models: dict[str, Model] = {}
    for name, made in offspring.items():
        chain = graph.chains[name]
        for column, outcome in enumerate(("valid", "invalid")):
            for key, visits in _visits(chain, outcome).items():
                if isinstance(role := chain.nodes[key], Role) and role.calls:
                    model = chain.models.get(key, graph.model)
                    label = ", ".join(filter(None, [model.settings.provider, model.settings.model]))
                    models[label] = model
                    calls[label][column] += made * role.calls * min(visits, _most_visits(role))
    read = BRIEF_TOKENS + PROGRAMS_SHOWN * graph.settings.task.program_tokens
    rows = []
    for label, (usual, failing) in calls.items():
        settings, paid = models[label].settings, round(usual) * models[label].kind.is_llm
        tokens = paid * read, paid * min(REPLY_TOKENS, settings.max_tokens or REPLY_TOKENS)
        usd = settings.price.of(*tokens) if settings.price else None if paid else 0.0
        rows.append(Estimate(label, round(usual), round(failing), *tokens, usd))
    return offspring.total(), rows


def _offspring(graph: Graph) -> Counter[str]:
    """By chain, for a run that never stagnates."""
    made, left, name = Counter[str](), graph.settings.budget.candidates or WITHOUT_LIMIT, START
    seen: dict[str, tuple[int, Counter[str]]] = {}
    while left and (name := _next(graph.routes[name], "budget_left")) != END:
        if name in seen:  # Whole laps at once, however large the budget.
            before, made_before = seen[name]
            laps = left // (before - left)
            left -= laps * (before - left)
            made.update({chain: laps * n for chain, n in (made - made_before).items()})
            seen.clear()
        seen[name] = left, made.copy()
        if isinstance(node := graph.nodes[name], Breed):
            made[node.chain] += min(node.count, left)
            left -= min(node.count, left)
    return made


def _visits(chain: Chain, outcome: str) -> dict[str, float]:
    """How often an offspring meets each node, if every evaluation ends like that."""
    visits, shares = defaultdict[str, float](float), {START: 1.0}
    for _ in range(MAX_CHAIN_STEPS):
        following: dict[str, float] = defaultdict(float)
        for name, share in shares.items():
            choices, node = chain.routes[name], chain.nodes.get(name)
            if visits[name] > _most_visits(node):
                continue
            went = "valid" if isinstance(node, Role) else outcome
            targets = list(choices.values()) if is_routed(choices) else [_next(choices, went)]
            for target in set(targets) - {END}:
                following[target] += share / len(targets)
                visits[target] += share / len(targets)
        shares = following
    return {name: count for name, count in visits.items() if name in chain.nodes}


def _most_visits(node: object) -> float:
    return node.tries if isinstance(node, Repair) else MAX_CHAIN_STEPS


def _next(choices: dict[str, str], holding: str) -> str:
    return next(target for condition, target in choices.items() if condition in (holding, ELSE))
