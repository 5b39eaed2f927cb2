"""Put a module, and the definitions of ours that it needs, in one file. Nothing is run."""

import ast
import symtable
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path

_OURS = ("solver_adapters", "lns_model")


@dataclass(frozen=True, eq=False)
class _Definition:
    text: str
    binds: frozenset[str]
    uses: frozenset[str]


@dataclass(frozen=True)
class _Module:
    ours: dict[str, str]
    """For each name that it imports from us, the module."""
    imports: dict[str, str]
    """For each other imported name, a statement."""
    definitions: list[_Definition]


def bundle(source: str) -> str:
    imports, needed, main = set[str](), set[_Definition](), _parse(source)

    def need(module: _Module, name: str) -> None:
        if name in module.ours:
            need(_load(module.ours[name]), name)
        elif name in module.imports:
            imports.add(module.imports[name])
        for definition in module.definitions:
            if name in definition.binds and definition not in needed:
                needed.add(definition)
                for used in definition.uses:
                    need(module, used)

    for definition in main.definitions:
        need(main, min(definition.binds))
    everything = (d for module in _in_order(main, set()) for d in module.definitions)
    definitions = {d.text: d for d in everything if d in needed}
    names = [name for definition in definitions.values() for name in definition.binds]
    assert len(names) == len(set(names)), sorted(n for n in names if names.count(n) > 1)
    header = "\n".join(sorted(imports, key=lambda line: (line.startswith("from"), line)))
    return "\n\n\n".join([header, *definitions]) + "\n"


def _in_order(module: _Module, seen: set[str]) -> Iterator[_Module]:
    for name in module.ours.values():
        if name not in seen:
            seen.add(name)
            yield from _in_order(_load(name), seen)
    yield module


@cache
def _load(name: str) -> _Module:
    specification = find_spec(name)
    assert specification
    return _parse(Path(str(specification.origin)).read_text(encoding="utf-8"))


def _parse(source: str) -> _Module:
    module, lines = _Module({}, {}, []), source.splitlines()
    for statement in ast.parse(source).body:
        match statement:
            case ast.ImportFrom(str(home), aliases) if home.startswith(_OURS):
                module.ours.update({alias.name: home for alias in aliases})
            case ast.ImportFrom(home, aliases):
                module.imports.update({a.name: f"from {home} import {a.name}" for a in aliases})
            case ast.Import(aliases):
                module.imports.update(
                    {a.asname or a.name: f"import {ast.unparse(a)}" for a in aliases}
                )
            case ast.FunctionDef() | ast.ClassDef() | ast.Assign() | ast.AnnAssign():
                first = min(
                    n.lineno for n in (statement, *getattr(statement, "decorator_list", ()))
                )
                text = "\n".join(lines[first - 1 : statement.end_lineno])
                module.definitions.append(_Definition(text, *_names(text)))
    return module


def _names(text: str) -> tuple[frozenset[str], frozenset[str]]:
    """The global names that it binds, and those that it reads."""
    scopes = [symtable.symtable(text, "", "exec")]
    for scope in scopes:
        scopes += scope.get_children()
    binds = (symbol.get_name() for symbol in scopes[0].get_symbols() if symbol.is_assigned())
    symbols = (symbol for scope in scopes for symbol in scope.get_symbols())
    return frozenset(binds), frozenset(s.get_name() for s in symbols if s.is_global())
