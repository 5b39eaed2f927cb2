import pytest

from sandbox.errors import Misconduct
from sandbox.gate import purify


def gated(source):
    return purify(source, "f", 1)


def with_body(body):
    return "def f(x):\n" + "".join(f"    {line}\n" for line in body.splitlines())


@pytest.mark.parametrize(
    "source",
    [
        "import math\ndef f(x): return math.floor(x) + 2",
        "from math import floor as down\ndef f(x): return down(x) + 2",
        "from typing import Tuple\ndef f(x: float) -> Tuple[float, bool]:\n y: int = 3\n return y",
        "WEIGHTS = (1, 2)\nBIG = float('inf')\ndef f(x): return min(BIG, sum(WEIGHTS))",
        "def helper(y, k=2): return y + k\ndef f(x): return helper(1)",
        "def f(größe): return 3",
        "K = 1\nK *= 3\ndef f(x):\n '100% sure'\n return K % 4",
        "def f(*row): return len(row) + 2",
        with_body("t = 0\nfor i in range(3):\n    t += i\nreturn t"),
        with_body("try:\n    return 1 / 0\nexcept ZeroDivisionError:\n    return 3"),
    ],
)
def test_pure_code_passes_and_keeps_its_meaning(source):
    namespace = {}
    exec(pure := gated(source), namespace)
    assert namespace["f"](1.5) == 3
    assert gated(pure) == pure


@pytest.mark.parametrize(
    "source",
    [
        "import os\ndef f(x): return 1",
        "import math, os\ndef f(x): return 1",
        "import os as math\ndef f(x): return 1",
        "from math import *\ndef f(x): return 1",
        "from math import __loader__ as a\ndef f(x): return 1",
        "from .math import floor\ndef f(x): return 1",
        "def f(x): return 1\nf(1)",
        "def f(x): return 1\nY = f(1)",
        "def g(x): return x\n@g\ndef f(x): return 1",
        "SEEN = [0]\ndef f(x):\n SEEN[0] += 1",
        "def f(x, seen=[]): return 1",
        "class A: pass\ndef f(x): return 1",
        "eval = eval\ndef f(x): return eval('1')",
        "def float(x):\n while True: pass\nA = float(1)\ndef f(x): return 1",
        "def g(x): return 1",
        "def f(x, y): return 1",
        *map(
            with_body,
            [
                "return open('file')",
                "return __import__('os')",
                "return __builtins__",
                "return x.__class__",
                "return getattr(x, 'real')",
                "return f'{x.real}'",
                "import math\nmath.pi = 3",
                "import math\nreturn math.__loader__",
                "global y\ny = 1",
                "print(x)",
                "return len('%r' % f)",
                "return [len(k % f) for k in {b'%r': 1}][0]",
                "yield x",
                "match x:\n    case float(real=r): return r",
            ],
        ),
    ],
)
def test_everything_else_is_forbidden(source):
    with pytest.raises(Misconduct) as refusal:
        gated(source)
    assert refusal.value.status == "forbidden"


def test_comments_and_annotations_do_not_leave():
    source = "# coding: utf-7\ndef f(x: open('a')) -> exit():  # +AAo-import os\n    return x\n"
    assert gated(source) == "def f(x):\n    return x\n"


@pytest.mark.parametrize(
    ("source", "status"),
    [
        ("def f(x) return 1", "syntax"),
        ("def f(x): return 1\0", "syntax"),
        ("def f(x): return 1\nreturn 2", "forbidden"),
        ("def f(x):\n break", "syntax"),
        (with_body("return " + "(" * 10_000 + ")" * 10_000), "syntax"),
        (with_body("return " + "-" * 10_000 + "1"), "too_large"),
        (with_body("return " + "1+" * 10_000 + "1"), "too_large"),
        ("#" * 50_000_000, "too_large"),
    ],
    ids=lambda value: value[:24],
)
def test_broken_or_huge_source_is_named(source, status):
    with pytest.raises(Misconduct) as refusal:
        gated(source)
    assert refusal.value.status == status
