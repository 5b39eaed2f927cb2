"""Put several scorers in one file."""

import ast
import re
from collections.abc import Sequence

from engine.scoring.signature import FUNCTION, SET


def joined(codes: Sequence[str]) -> str:
    """Every top-level name gets its member's number, except the first member's function."""
    words = set(re.findall(r"\w+", "\n".join(codes)))
    uses_math, parts, members = False, list[str](), list[str]()
    for number, code in enumerate(codes, 1):
        tree = ast.parse(code)
        statements = [s for s in tree.body if not isinstance(s, ast.Import)]
        uses_math |= len(statements) < len(tree.body)
        suffix, bound = f"_{number}", _bound(statements)
        while any(name + suffix in words for name in bound):
            suffix += "_"
        names = {name: name + suffix for name in bound} | ({} if members else {FUNCTION: FUNCTION})
        renamer = _Renamer(names)
        parts += (ast.unparse(renamer.visit(statement)) for statement in statements)
        members.append(names[FUNCTION])
    listed = f"{SET} = ({', '.join(members)},)"
    return "\n\n".join(["import math"] * uses_math + [*parts, listed]) + "\n"


def _bound(nodes: Sequence[ast.AST]) -> set[str]:
    """The names that these bind in their own scope."""
    names = set()
    for node in nodes:
        match node:
            case ast.FunctionDef(name) | ast.Name(name, ast.Store()) | ast.arg(name):
                names.add(name)
            case ast.ImportFrom(names=aliases):
                names |= {alias.asname or alias.name for alias in aliases}
            case ast.Lambda():
                pass
            case ast.comprehension():  # Renaming its variable along with a global does no harm.
                names |= _bound([node.iter, *node.ifs])
            case _:
                names |= _bound(list(ast.iter_child_nodes(node)))
    return names


class _Renamer(ast.NodeTransformer):
    def __init__(self, names: dict[str, str]) -> None:
        self._names = names

    def visit_Name(self, node: ast.Name) -> ast.Name:
        node.id = self._names.get(node.id, node.id)
        return node

    def visit_alias(self, node: ast.alias) -> ast.alias:
        new = self._names.get(node.asname or node.name, node.asname)
        return ast.alias(node.name, None if new == node.name else new)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        node.name = self._names.get(node.name, node.name)
        return self._scope(node, node.body)

    def visit_Lambda(self, node: ast.Lambda) -> ast.AST:
        return self._scope(node, [node.body])

    def _scope(self, node: ast.FunctionDef | ast.Lambda, body: Sequence[ast.AST]) -> ast.AST:
        self.visit(node.args)  # Defaults belong to the scope outside.
        local = _bound([node.args, *body])
        inner = _Renamer({old: new for old, new in self._names.items() if old not in local})
        for part in body:
            inner.visit(part)
        return node
