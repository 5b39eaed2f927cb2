"""`engine export`."""

import ast
import base64
import io
import textwrap
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np

from engine.commands import Result
from engine.errors import InputError
from engine.exporting.bundle import bundle
from engine.lns.evolved import policy_beside
from engine.runs.folder import BEST, write_whole
from engine.scoring.signature import BRANCHING, DESTROY, DIVING, Signature, read_scorer
from sandbox.errors import Misconduct

_HEADER = '''\
"""A {kind} scorer evolved by Fathom, for PySCIPOpt. `attach`, at the end, says how to use it.

It needs {needs}. All but `_evolved` is Fathom's own source.
"""
'''
_FIRST_WORDS = "evolved by Fathom, for PySCIPOpt."


def export(run: Path, out: Path | None) -> Result:
    """The run may be somebody else's, so its winner passes the gate again."""
    best, out = run / BEST, out or run / "export.py"
    source = read_scorer(best, "; expected the folder of a finished run")
    if out.exists() and _FIRST_WORDS not in read_scorer(out).partition("\n")[0]:
        raise InputError(f"{out} exists and is no export; name another file with --out")
    kinds = (s for s in (DIVING, BRANCHING, DESTROY) if source.startswith(f"# A {s.kind} scorer"))
    if not (signature := next(kinds, None)):
        raise InputError(f"{best} is no diving, branching or destroy scorer that a run has written")
    try:
        code = signature.pure(source)
    except Misconduct as refusal:
        raise InputError(f"{best}: {refusal}") from refusal
    parts = [_template(signature.kind)]
    if signature is DESTROY:
        parts.insert(0, _policy(best, signature.members(code)[signature.function]))
    needs = "PySCIPOpt, NumPy and SciPy" if signature is DESTROY else "PySCIPOpt and NumPy"
    header = _HEADER.format(kind=signature.kind, needs=needs)
    write_whole(out, f"{header}\n{bundle(''.join([_evolved(signature, code), *parts]))}")
    return Result({"export": str(out)}, f"Wrote {out}. Import it, and call attach(model).")


def _evolved(signature: Signature, code: str) -> str:
    """In a function of its own, so that its names meet none of ours."""
    members = (f"({name}, {features!r})" for name, features in signature.members(code).items())
    tree: Any = ast.parse(
        f"def _evolved():\n    return [{', '.join(members)}]\n\nEVOLVED = _evolved()"
    )
    tree.body[0].body[:0] = ast.parse(code).body
    return ast.unparse(tree) + "\n"


def _policy(best: Path, features: tuple[str, ...]) -> str:
    if not (policy := policy_beside(best, features)):
        return "POLICY = None\n"
    np.savez(packed := io.BytesIO(), allow_pickle=False, **policy.weights)
    lines = textwrap.wrap(base64.b64encode(packed.getvalue()).decode(), 100)
    return "\n".join(['WEIGHTS = """', *lines, '"""', _template("policy")])


def _template(name: str) -> str:
    return (files("engine") / f"assets/export/{name}.py").read_text(encoding="utf-8")
