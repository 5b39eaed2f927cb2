"""Find the intended program in what a model wrote. Parses; never runs."""

import ast
import re
import textwrap
import warnings

from agents.program import Brief, Program

MAX_REPLY_CHARACTERS = 400_000
MAX_DESCRIPTION_CHARACTERS = 1_000

_THINKING_ENDS = re.compile(r"</(?:think|thinking|reasoning)>", re.IGNORECASE)
_THINKING_BEGINS = re.compile(r"\s*<(?:think|thinking|reasoning)>", re.IGNORECASE)
_CODE_TAG = "(?:code|python|program)>"
_FENCE = re.compile(
    rf"(?:<{_CODE_TAG}\s*)?```++(?:\s*</{_CODE_TAG}|[\w+ ]{{0,20}}$)?"
    rf"|(?<!~)~~~++\w{{0,20}}$|</?{_CODE_TAG}",
    re.M,
)
_CONSTANT_OR_BLANK = re.compile(r"(?:\w+ ?= ?[-+*/(),.\deE ]++(?:#.*)?)?\s*")
_CODE_BEGINS = re.compile(r"^[ \t]*(?:def \w+ ?\(|import \w+$|from \w+ import )", re.M)
_DEFINITION = re.compile(r"^[ \t]*def \w+ ?\(", re.M)
_TAG = re.compile(r"</?\w{1,20}>|\*\*")
_LABEL = re.compile(r"^[# ]*(?:description|code)(?: ?:|$)", re.IGNORECASE | re.M)


class BadReply(Exception):
    """A reply with no usable code. `status` is one word for the cause."""

    def __init__(self, status: str, message: str) -> None:
        super().__init__(message)
        self.status = status
        self.draft: Program | None = None
        """The program that the reply failed to change."""


def answer_in(text: str) -> str:
    """The reply without the model's thinking."""
    if len(text) > MAX_REPLY_CHARACTERS:
        raise BadReply("too_large", f"the reply is over {MAX_REPLY_CHARACTERS:,} characters")
    answer = _THINKING_ENDS.split(text.replace("\r\n", "\n"))[-1]
    return "" if _THINKING_BEGINS.match(answer) else answer


def parse_reply(text: str, brief: Brief) -> Program:
    """Code that does not parse is returned as it is, for the gate to explain."""
    blocks, prose = [], []
    for number, piece in enumerate(_FENCE.split(answer_in(text))):
        before, code, after = ("", piece, "") if number % 2 else _unfenced(piece)
        blocks.append(textwrap.dedent(code).strip("\n"))
        prose += [before, after]
    with_functions = [block for block in blocks if _DEFINITION.search(block)]
    if not with_functions:
        raise BadReply("no_code", "the reply holds no Python function")
    main = max(reversed(with_functions), key=lambda block: _block_rank(block, brief))
    try:
        code = _assemble(main, blocks, brief)
    except RecursionError:
        code = main
    return Program(code, description_in(prose))


def _unfenced(text: str) -> tuple[str, str, str]:
    """Split prose, code, prose. The code ends at the first line of prose at its margin."""
    start = _CODE_BEGINS.search(text)
    if not start:
        return text, "", ""
    margin = len(start[0]) - len(start[0].lstrip())
    before, lines = text[: start.start()].split("\n"), text[start.start() :].split("\n")
    code = re.compile(r"\s|$|[#)@]|def |import |from |\w+ ?=")
    end = next((i for i, line in enumerate(lines) if not code.match(line[margin:])), len(lines))
    first = len(before)
    while first and _CONSTANT_OR_BLANK.fullmatch(before[first - 1][margin:]):
        first -= 1
    parts = before[:first], before[first:] + lines[:end], lines[end:]
    return "\n".join(parts[0]), "\n".join(parts[1]), "\n".join(parts[2])


def _statements(block: str) -> list[ast.stmt]:
    """None at all if the block does not parse."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(block).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return []


def _functions(statements: list[ast.stmt]) -> list[ast.FunctionDef]:
    return [statement for statement in statements if isinstance(statement, ast.FunctionDef)]


def _rank(function: ast.FunctionDef, brief: Brief) -> tuple[bool, bool]:
    """Whether it is more than a stub, and whether it looks like what was asked for."""
    returns = any(isinstance(node, ast.Return) for node in ast.walk(function))
    fits = function.name.startswith(brief.function) or len(function.args.args) >= len(
        brief.standard
    )
    return returns, fits


def _block_rank(block: str, brief: Brief) -> tuple[bool, bool]:
    unparsed = "return" in block, f"def {brief.function}" in block
    return max((_rank(f, brief) for f in _functions(_statements(block))), default=unparsed)


def _intended(functions: list[ast.FunctionDef], brief: Brief) -> ast.FunctionDef:
    """The last of the likeliest, unless it only serves another of them."""
    best = max(_rank(function, brief) for function in functions)
    likeliest = [function for function in functions if _rank(function, brief) == best]
    helpers = {name for function in likeliest for name in _free_names(function)}
    return max(reversed(likeliest), key=lambda function: function.name not in helpers)


def _assemble(main: str, blocks: list[str], brief: Brief) -> str:
    """The intended function and what it needs, without usage examples and earlier drafts."""
    own = _statements(main)
    if not (functions := _functions(own)):
        return main
    target = _intended(functions, brief)
    statements = [_statements(block) for block in blocks if block is not main]
    statements = [[ast.Import([ast.alias("math")])], *statements, own]
    bindings: dict[str, list[ast.stmt]] = {}
    for block in statements:
        bindings |= _bindings(block)
    bindings[target.name] = [target]
    needed, unvisited = set[ast.stmt](), [target.name]
    while unvisited:
        for statement in bindings.pop(unvisited.pop(), ()):
            if statement not in needed:
                needed.add(statement)
                unvisited += _free_names(statement)
    module = ast.Module([s for block in statements for s in block if s in needed], [])
    _swap_names(module, target.name, brief.function)
    return ast.unparse(module)


def _bindings(statements: list[ast.stmt]) -> dict[str, list[ast.stmt]]:
    """For each name, the statements that make its value."""
    bindings: dict[str, list[ast.stmt]] = {}
    for statement in statements:
        match statement:
            case ast.FunctionDef(name):
                bindings[name] = [statement]
            case ast.Import(aliases) | ast.ImportFrom(names=aliases):
                bindings |= {alias.asname or alias.name: [statement] for alias in aliases}
            case ast.If(ast.Compare(ast.Name("__name__"))):
                pass
            case _:
                for name in _names(statement, ast.Store):
                    bindings.setdefault(name, []).append(statement)
    return bindings


def _swap_names(tree: ast.AST, one: str, other: str) -> None:
    """A swap, because the function may call a helper that has the name it is to get."""
    swapped = {one: other, other: one}
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef):
            node.name = swapped.get(node.name, node.name)
        elif isinstance(node, ast.Call) and isinstance(called := node.func, ast.Name):
            called.id = swapped.get(called.id, called.id)


def _free_names(statement: ast.stmt) -> list[str]:
    """A usage example often sets variables named like the parameters: those are not needed."""
    parameters = {node.arg for node in ast.walk(statement) if isinstance(node, ast.arg)}
    local = parameters.union(_names(statement, ast.Store))
    # "*" stands for `from math import *`, which may bind any name.
    return [name for name in _names(statement, ast.Load) if name not in local] + ["*"]


def _names(tree: ast.AST, context: type[ast.expr_context]) -> list[str]:
    return [n.id for n in ast.walk(tree) if isinstance(n, ast.Name) and isinstance(n.ctx, context)]


def description_in(prose: list[str]) -> str:
    texts = [_TAG.sub("", text) for text in prose if text.strip()]
    labelled = [text for text in texts if re.search(r"(?i)description ?[:\n]", text)]
    text = labelled[-1] if labelled else next(iter(texts), "")
    text = re.split(r"(?i)description ?[:\n]", text)[-1]
    return " ".join(_LABEL.sub("", text).split())[:MAX_DESCRIPTION_CHARACTERS]
