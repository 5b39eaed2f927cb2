"""The pure subset of Python: the only code that may leave the sandbox.

The jail holds without this gate. The gate matters for what users import afterwards, and it gives
a model a quick, clear reason. It reads the source and never runs it.
"""

import ast
import builtins
import math
import symtable
import warnings
from collections.abc import Iterator
from typing import NoReturn

from sandbox.errors import Misconduct

MAX_SOURCE_BYTES = 64_000
MAX_NESTING = 100

_BUILTINS = frozenset(
    "abs all any bool divmod enumerate float int len list max min pow range reversed round sorted "
    "sum tuple zip ArithmeticError Exception OverflowError ValueError ZeroDivisionError".split()
)
_MATH = frozenset(name for name in dir(math) if not name.startswith("_"))
_OTHER_BUILTINS = frozenset(dir(builtins)) - _BUILTINS
_IMMUTABLE = (
    *(ast.Constant, ast.Name, ast.Tuple, ast.BinOp, ast.UnaryOp, ast.Attribute),
    *(ast.operator, ast.unaryop, ast.expr_context),
)
_ALLOWED = (
    *_IMMUTABLE,
    *(ast.Module, ast.FunctionDef, ast.Lambda, ast.arguments, ast.arg, ast.Return, ast.Expr),
    *(ast.Assign, ast.AugAssign, ast.NamedExpr, ast.Import, ast.ImportFrom, ast.alias),
    *(ast.If, ast.IfExp, ast.For, ast.While, ast.Break, ast.Continue, ast.Pass),
    *(ast.Try, ast.ExceptHandler, ast.BoolOp, ast.boolop, ast.Compare, ast.cmpop),
    *(ast.Call, ast.keyword, ast.List, ast.Dict, ast.Subscript, ast.Slice, ast.Starred),
    *(ast.ListComp, ast.GeneratorExp, ast.comprehension),
)


def require_small(source: str) -> None:
    if len(source) > MAX_SOURCE_BYTES or len(source.encode(errors="replace")) > MAX_SOURCE_BYTES:
        raise Misconduct("too_large", f"the source is over {MAX_SOURCE_BYTES:,} bytes")


def purify(source: str, function: str, arguments: int) -> str:
    """The source written again from its syntax tree, without comments or annotations.

    Raises `Misconduct` unless it lies in the pure subset and defines a function of that arity.
    """
    require_small(source)
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source)
            _check_nesting(tree)
            tree = _Unannotated().visit(tree)
            for node in ast.walk(tree):
                _check_node(node)
            _check_strings(tree)
            _check_module(tree, function, arguments)
            pure = ast.unparse(tree) + "\n"
            compile(pure, "<candidate>", "exec")  # For faults such as a stray `break`.
            _check_names(symtable.symtable(pure, "<candidate>", "exec"))
    except SyntaxError as error:
        raise Misconduct("syntax", f"line {error.lineno}: {error.msg}") from None
    except ValueError as error:
        raise Misconduct("syntax", str(error)) from None
    except (RecursionError, MemoryError):
        raise Misconduct("too_large", "the source is nested too deeply") from None
    return pure


class _Unannotated(ast.NodeTransformer):
    """An annotation is an expression that Python would run."""

    def visit_arg(self, node: ast.arg) -> ast.arg:
        node.annotation = None
        return node

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        node.returns = None
        return self.generic_visit(node)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        plain = ast.Assign([node.target], node.value) if node.value else ast.Pass()
        return ast.copy_location(plain, node)

    def visit_Module(self, node: ast.Module) -> ast.AST:
        node.body = [statement for statement in node.body if not _imports_typing(statement)]
        return self.generic_visit(node)


def _imports_typing(statement: ast.stmt) -> bool:
    match statement:
        case ast.ImportFrom("typing" | "__future__") | ast.Import([ast.alias("typing")]):
            return True
    return False


def _check_nesting(tree: ast.AST) -> None:
    level = [tree]
    for _ in range(MAX_NESTING):
        level = [child for node in level for child in ast.iter_child_nodes(node)]
    if level:
        raise RecursionError


def _check_node(node: ast.AST) -> None:
    match node:
        case ast.Attribute(ast.Name("math"), name, ast.Load()) if name in _MATH:
            pass
        case ast.Attribute():
            _refuse(node, f".{node.attr}: the only attributes allowed are those of math")
        case ast.Import([ast.alias("math", None)]):
            pass
        case ast.ImportFrom("math", names, 0) if all(n.name in _MATH for n in names):
            pass
        case ast.Import() | ast.ImportFrom():
            _refuse(node, "the only imports allowed are `import math` and `from math import NAME`")
        case ast.FunctionDef(decorator_list=[_, *_]):
            _refuse(node, "decorators are not allowed")
        case ast.arguments():
            for default in filter(None, [*node.defaults, *node.kw_defaults]):
                _check_constant(default)
        case _ if not isinstance(node, _ALLOWED):
            _refuse(node, f"{type(node).__name__} is outside the allowed subset of Python")


def _check_strings(tree: ast.Module) -> None:
    """`"%r" % f` spells out an address, which differs from run to run. A docstring is inert."""
    inert = {node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and node not in inert and "%" in repr(node.value):
            _refuse(node, "a string may not hold %")


def _check_module(tree: ast.Module, function: str, arguments: int) -> None:
    """Nothing runs on import, and nothing lives from one call to the next."""
    found = None
    for statement in tree.body:
        match statement:
            case ast.FunctionDef():
                found = statement if statement.name == function else found
            case ast.Assign(targets, value):
                for part in (*targets, value):
                    _check_constant(part)
            case ast.AugAssign(target, _, value):
                _check_constant(ast.Tuple([target, value]))
            case ast.Import() | ast.ImportFrom() | ast.Expr(ast.Constant()):
                pass
            case _:
                _refuse(statement, "only imports, constants and functions may stand at the top")
    if not found:
        raise Misconduct("forbidden", f"there is no function named {function}")
    most = len(found.args.posonlyargs + found.args.args)
    if most - len(found.args.defaults) > arguments or (most < arguments and not found.args.vararg):
        _refuse(found, f"{function} must take {arguments} parameters, and takes {most}")


def _check_constant(tree: ast.expr) -> None:
    for node in ast.walk(tree):
        match node:
            case ast.Call(ast.Attribute() | ast.Name("float")):
                pass
            case _ if not isinstance(node, _IMMUTABLE):
                _refuse(node, "a constant or default must be a number or a tuple")


def _check_names(module: symtable.SymbolTable) -> None:
    """Every name is a local, a definition of the module's, or a harmless built-in."""
    defined = {s.get_name() for s in module.get_symbols() if s.is_assigned() or s.is_imported()}
    for scope in _scopes(module):
        for symbol in scope.get_symbols():
            name = symbol.get_name()
            # A definition is no cover for a built-in: `eval = eval` would pass for one.
            known = name in _BUILTINS or (name in defined and name not in _OTHER_BUILTINS)
            if name.startswith("__") or (symbol.is_global() and not known):
                raise Misconduct("forbidden", f"the name {name} is not defined or not allowed")
            # `_check_constant` lets these two be called when the module is imported.
            if name in ("math", "float") and (symbol.is_assigned() or symbol.is_parameter()):
                raise Misconduct("forbidden", f"the name {name} may not be given another meaning")


def _scopes(table: symtable.SymbolTable) -> Iterator[symtable.SymbolTable]:
    yield table
    for child in table.get_children():
        yield from _scopes(child)


def _refuse(node: ast.AST, reason: str) -> NoReturn:
    raise Misconduct("forbidden", f"line {getattr(node, 'lineno', '?')}: {reason}")
