"""Put a graph file's edges on a LangGraph `StateGraph`."""

from collections.abc import Callable, Hashable
from typing import Any

from langgraph import graph as langgraph

from engine.graph import wiring

Condition = Callable[[Any], bool]
_TERMINALS = {wiring.START: langgraph.START, wiring.END: langgraph.END}


def add_edges(
    builder: langgraph.StateGraph[Any, Any, Any, Any],
    routes: wiring.Routes,
    conditions: dict[str, Condition],
) -> None:
    for origin, choices in routes.items():
        source = _TERMINALS.get(origin, origin)
        targets = {name: _TERMINALS.get(target, target) for name, target in choices.items()}
        if list(targets) == [wiring.ELSE]:
            builder.add_edge(source, targets[wiring.ELSE])
        else:
            builder.add_conditional_edges(
                source, _router(list(targets), conditions), dict[Hashable, str](targets.items())
            )


def _router(names: list[str], conditions: dict[str, Condition]) -> Callable[[Any], Any]:
    async def route(state: Any) -> str:
        return next(name for name in names if name == wiring.ELSE or conditions[name](state))

    return route
