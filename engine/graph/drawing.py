"""A graph as text, and as a Mermaid flowchart."""

from collections.abc import Iterator

from engine.graph.wiring import ELSE, END, START, Routes, is_routed

Level = tuple[str, dict[str, str], Routes]
"""Its title, what each of its nodes is, and its edges."""


def as_text(levels: list[Level]) -> str:
    return "\n\n".join(
        "\n".join([title, *_lines(nodes, routes)]) for title, nodes, routes in levels
    )


def as_mermaid(levels: list[Level]) -> str:
    lines = ["flowchart LR"]
    for number, (title, nodes, routes) in enumerate(levels):
        ids = {name: f"n{number}_{place}" for place, name in enumerate([START, *nodes, END])}
        lines.append(f'  subgraph level{number}["{_escaped(title)}"]')
        for name, identity in ids.items():
            label = f"{name}: {nodes[name]}" if name in nodes else name
            lines.append(f'    {identity}["{_escaped(label)}"]')
        for origin, choices in routes.items():
            for label, target in _labelled(choices):
                lines.append(f"    {ids[origin]} -->{f'|{label}|' * bool(label)} {ids[target]}")
        lines.append("  end")
    return "\n".join(lines)


def _lines(nodes: dict[str, str], routes: Routes) -> Iterator[str]:
    for origin in (START, *nodes):
        yield f"  {origin}" + (f": {nodes[origin]}" if origin in nodes else "")
        choices = _labelled(routes[origin])
        for number, (label, target) in enumerate(choices, 1):
            corner = "└" if number == len(choices) else "├"
            yield f"    {corner}─{f' {label} ─' * bool(label)}> {target}"


def _labelled(choices: dict[str, str]) -> list[tuple[str, str]]:
    plain = list(choices) == [ELSE] or is_routed(choices)
    return [("" if plain else condition, target) for condition, target in choices.items()]


def _escaped(text: str) -> str:
    return "".join(c if c.isalnum() or c in " _-:,." else f"#{ord(c)};" for c in text)
