"""`engine check`."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from engine.commands import Result, table
from engine.graph import drawing, estimate, registry
from engine.graph.model import MAIN, Breed, Chain, Graph
from engine.graph.source import Source
from engine.graph.spec import read_graph

_KINDS = ("role", "step", "parent", "provider", "backend", "task")
_HEADER = "model", "calls", "if all drafts fail", "tokens in", "tokens out", "dollars"


def check(path: Path | None, overrides: Sequence[str], mermaid: bool) -> Result:
    installed = {f"{kind}s": sorted(registry.installed(kind)) for kind in _KINDS}
    installed["tasks"].append("lns")
    listing = "\n".join(["Installed", *(f"  {k}: {', '.join(v)}" for k, v in installed.items())])
    data: dict[str, Any] = {"installed": installed}
    if not path:
        return Result(data, listing)
    source = Source(path, overrides)
    if source.task_kind == "lns":
        from engine.lns.spec import read_pipeline

        pipeline = read_pipeline(source)
        steps = {name: step for name, (step, _) in pipeline.nodes.items()}
        levels, costs = [("Graph", steps, pipeline.routes)], "It calls no model."
    else:
        graph = read_graph(source)
        candidates, rows = estimate.estimate(graph)
        levels, costs = _levels(graph), _costs(graph, candidates, rows)
        data |= {"candidates": candidates, "estimate": list(map(asdict, rows))}
        data["unready"] = graph.unready
    data["mermaid"] = drawing.as_mermaid(levels)
    paragraphs = [listing, drawing.as_text(levels), costs, f"{path} is valid."]
    paragraphs += (f"Before it can run: {reason}" for reason in data.get("unready", ()))
    return Result(data, data["mermaid"] if mermaid else "\n\n".join(paragraphs))


def _levels(graph: Graph) -> list[drawing.Level]:
    def outer(name: str) -> str:
        if isinstance(node := graph.nodes[name], Breed):
            text = f"{node.count} of chain {node.chain}"
            text += f", {node.window} at a time" if node.window else ""
        else:
            text = type(node.step).__name__
        return text + f", in {node.population}" * (node.population != MAIN)

    def inner(chain: Chain, name: str) -> str:
        own = chain.models.get(name)
        model = f", by {own.settings.model or own.settings.provider}" if own else ""
        return type(chain.nodes[name]).__name__ + model

    used = {node.chain for node in graph.nodes.values() if isinstance(node, Breed)}
    levels = [("Graph", {name: outer(name) for name in graph.nodes}, graph.routes)]
    for name, chain in graph.chains.items():
        title = f"Chain {name}" + ", which no node runs" * (name not in used)
        levels.append((title, {key: inner(chain, key) for key in chain.nodes}, chain.routes))
    return levels


def _costs(graph: Graph, candidates: int, estimates: list[estimate.Estimate]) -> str:
    if not estimates:
        return f"It makes {candidates:,} candidates, and calls no model."
    rows = [
        (
            row.model,
            *(
                f"{n:,}"
                for n in (row.calls, row.calls_if_all_fail, row.input_tokens, row.output_tokens)
            ),
            "no llm.price" if row.usd is None else f"{row.usd:.2f}",
        )
        for row in estimates
    ]
    each = "" if graph.settings.budget.candidates else "every "
    return (
        f"For {each}{candidates:,} candidates, at up to {estimate.REPLY_TOKENS} tokens a reply "
        f"(a model that thinks may use ten times as many):\n{table(_HEADER, rows)}"
    )
