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
_FENCE = re.compile(r"```+[\w+ ]{0,20}$|~~~+\w{0,20}$|```+|</?(?:code|python|program)>", re.M)
_CODE_BEGINS = re.compile(r"^[ \t]*(?:def \w+ ?\(|import \w+$|from \w+ import )", re.M)
_DEFINITION = re.compile(r"^[ \t]*def \w+ ?\(", re.M)
_TAG = re.compile(r"</?\w{1,20}>|\*\*")
_LABEL = re.compile(r"^[# ]*(?:description|code)(?: ?:|$)", re.IGNORECASE | re.M)
_KEPT = ast.FunctionDef | ast.Import | ast.ImportFrom | ast.Assign | ast.AnnAssign


class BadReply(Exception):
    """A reply with no usable code. `status` is one word for the cause."""

    def __init__(self, status: str, message: str) -> None:
        super().__init__(message)
        self.status = status


def parse_reply(text: str, brief: Brief) -> Program:
    """Code that does not parse is returned as it is, for the gate to explain."""
    if len(text) > MAX_REPLY_CHARACTERS:
        raise BadReply("too_large", f"the reply is over {MAX_REPLY_CHARACTERS:,} characters")
    answer = _THINKING_ENDS.split(text.replace("\r\n", "\n"))[-1]
    pieces = [] if _THINKING_BEGINS.match(answer) else _FENCE.split(answer)
    blocks, prose = [], []
    for number, piece in enumerate(pieces):
        before, code, after = ("", piece, "") if number % 2 else _unfenced(piece)
        blocks.append(textwrap.dedent(code).strip("\n"))
        prose += [before, after]
    with_functions = [block for block in blocks if _DEFINITION.search(block)]
    if not with_functions:
        raise BadReply("no_code", "the reply holds no Python function")
    named = [block for block in with_functions if f"def {brief.function}" in block]
    main = (named or with_functions)[-1]
    try:
        with warnings.catch_warnings(action="ignore"):
            code = _assemble(main, blocks, brief)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        code = main
    return Program(code, _description(prose))


def _unfenced(text: str) -> tuple[str, str, str]:
    """Split prose, code, prose. The code ends at the first line of prose at its margin."""
    start = _CODE_BEGINS.search(text)
    if not start:
        return text, "", ""
    margin = len(start[0]) - len(start[0].lstrip())
    lines = text[start.start() :].split("\n")
    code = re.compile(r"\s|$|[#)@]|def |import |from |\w+ ?=")
    end = next((i for i, line in enumerate(lines) if not code.match(line[margin:])), len(lines))
    return text[: start.start()], "\n".join(lines[:end]), "\n".join(lines[end:])


def _assemble(main: str, blocks: list[str], brief: Brief) -> str:
    """The intended function and what it needs, without usage examples and earlier drafts."""
    definitions: dict[str, ast.stmt] = {"math": ast.Import([ast.alias("math")])}
    for block in [*(block for block in blocks if block is not main), main]:
        try:
            statements = ast.parse(block).body
        except SyntaxError:
            if block is main:
                raise
            continue
        for statement in statements:
            for name in _names_bound(statement):
                definitions.pop(name, None)
                definitions[name] = statement
    functions = [s for s in definitions.values() if isinstance(s, ast.FunctionDef)]
    if not functions:
        return main
    target = max(
        reversed(functions),
        key=lambda f: (f.name == brief.function, len(f.args.args) == len(brief.features)),
    )
    needed, unvisited = set(), [target.name]
    while unvisited:
        if (name := unvisited.pop()) in definitions and name not in needed:
            needed.add(name)
            unvisited += _free_names(definitions[name])
    target.name = brief.function
    kept = dict.fromkeys(statement for name, statement in definitions.items() if name in needed)
    return ast.unparse(ast.Module(list(kept), []))


def _names_bound(statement: ast.stmt) -> list[str]:
    if isinstance(statement, ast.FunctionDef):
        return [statement.name]
    if isinstance(statement, ast.Import | ast.ImportFrom):
        return [alias.asname or alias.name for alias in statement.names]
    return _names(statement, ast.Store) if isinstance(statement, _KEPT) else []


def _free_names(statement: ast.stmt) -> list[str]:
    """A usage example often sets variables named like the parameters: those are not needed."""
    parameters = {node.arg for node in ast.walk(statement) if isinstance(node, ast.arg)}
    local = parameters.union(_names(statement, ast.Store))
    # "*" stands for `from math import *`, which may bind any name.
    return [name for name in _names(statement, ast.Load) if name not in local] + ["*"]


def _names(tree: ast.AST, context: type[ast.expr_context]) -> list[str]:
    return [n.id for n in ast.walk(tree) if isinstance(n, ast.Name) and isinstance(n.ctx, context)]


def _description(prose: list[str]) -> str:
    texts = [_TAG.sub("", text) for text in prose if text.strip()]
    labelled = [text for text in texts if re.search(r"(?i)description ?[:\n]", text)]
    text = labelled[-1] if labelled else next(iter(texts), "")
    text = re.split(r"(?i)description ?[:\n]", text)[-1]
    return " ".join(_LABEL.sub("", text).split())[:MAX_DESCRIPTION_CHARACTERS]
