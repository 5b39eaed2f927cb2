from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agents.replies import BadReply, parse_reply
from engine.scoring.signature import DIVING
from sandbox.gate import purify
from tests.support.scorers import BRIEF, PARAMETERS, RICH_BRIEF, function_of, scorer

CODE = scorer("2 * candsfrac, True")
DRAFT = scorer("-1, False")
ROW = (False, True, 0.25, 0.25, 1, 0, 3.0, 9.0, 0.1, 0.2, 0.25, 4, True)
INDENTED = "".join(f"    {line}\n" for line in CODE.splitlines())
HELPER = "def twice(x):\n    return 2 * x\n"
USES_K = scorer("K * candsfrac, True")
USES_HELPER = scorer("twice(candsfrac), True")

SHAPES = {
    "as asked": f"Description: Idea.\n\n```python\n{CODE}```",
    "prose around": f"Sure! Here it is:\n```python\n{CODE}```\nThis rounds up. Hope it helps!",
    "bare fence": f"```\n{CODE}```",
    "tildes": f"~~~py\n{CODE}~~~",
    "unclosed fence": f"```python\n{CODE}",
    "windows line ends": f"```python\n{CODE}```".replace("\n", "\r\n"),
    "indented in a list": f"1. The code:\n    ```python\n{INDENTED}    ```",
    "no fence": f"Here is my function.\n\n{CODE}\nIt prefers large fractions.",
    "tags": f"<description>Idea.</code>\n<code>\n{CODE}</code>",
    "reasoning first": f"<think>Try\n```python\n{DRAFT}```\n</think>\n```python\n{CODE}```",
    "a draft, then the answer": f"```python\n{DRAFT}```\nBetter:\n```python\n{CODE}```",
    "usage after": f"```python\n{CODE}```\nUse:\n```python\nobj = 1\nprint(myheurdiving(*r))\n```",
    "usage inside": f"```python\n{CODE}\nif __name__ == '__main__':\n    print(1)\n```",
    "formula before": f"```text\nscore = 2f\n```\n```python\n{CODE}```",
    "renamed": f"```python\n{CODE.replace('myheurdiving', 'score_variable')}```",
    "renamed, helper after": f"```python\n{USES_HELPER.replace('myheur', '')}\n{HELPER}```",
    "helper in its own block": f"```python\n{HELPER}```\nand\n```python\n{USES_HELPER}```",
    "the parent, then a version 2": f"```python\n{DRAFT}\n{CODE.replace('ing(', 'ing_v2(')}```",
    "a wrapper of the parent": f"```python\n{scorer('candsfrac')}\ndef better({PARAMETERS}):\n"
    f"    return 2 * myheurdiving({PARAMETERS}), True\n```",
    "a stub after": f"```python\n{CODE}```\nSo:\n```python\n{BRIEF.signature}\n    ...\n```",
    "a constant in steps": f"```python\nK = 1\nK = K - 3\nK *= -1\n{USES_K}```",
    "a constant, no fence": f"Here it is.\n\nK = 2  # weight\n\n{USES_K}\nDone.",
    "a fence in tags": f"<code>\n```python\nK = float(2)\n{USES_K}```\n</code>",
    "a long rule": f"{'~' * 300_000} \n```python\n{CODE}```",
    "a constant": f"```python\nK = 2\n{USES_K}```",
    "import math": f"```python\nimport math\n{scorer('math.sqrt(candsfrac), True')}```",
    "math not imported": f"```python\n{scorer('math.sqrt(candsfrac), True')}```",
    "an unused import": f"```python\nimport numpy as np\n{CODE}```",
    "annotated": f"```python\nfrom typing import Tuple\ndef myheurdiving({PARAMETERS})"
    ' -> Tuple[float, bool]:\n    """Doc."""\n    return 2 * candsfrac, True\n```',
}


@pytest.mark.parametrize("shape", SHAPES)
def test_the_intended_function_is_found(shape):
    code = purify(parse_reply(SHAPES[shape], BRIEF).code, BRIEF.function, len(ROW))
    assert function_of(code)(*ROW) == (0.5, True)


# Model-written: Claude's replies to the prompts of configs/general.yaml, through `exchange`.
MODEL_WRITTEN = sorted(Path(__file__).with_name("model_written").glob("*.txt"))


@pytest.mark.parametrize("path", MODEL_WRITTEN, ids=lambda path: path.stem)
def test_a_model_written_reply_gives_a_scorer_that_answers(path):
    program = parse_reply(path.read_text(encoding="utf-8"), RICH_BRIEF)
    (features,) = DIVING.members(code := DIVING.pure(program.code)).values()
    kinds = {feature.name: feature.kind for feature in RICH_BRIEF.features}
    score, roundup = function_of(code)(*(kinds[name](0.5) for name in features))
    assert (type(score), type(roundup)) == (float, bool)
    assert len(program.description) > 50


@pytest.mark.parametrize("shape", ["as asked", "tags"])
def test_the_description_is_kept(shape):
    assert parse_reply(SHAPES[shape], BRIEF).description == "Idea."


@pytest.mark.parametrize(
    ("reply", "status"),
    [
        ("", "no_code"),
        ("I would weigh the objective.", "no_code"),
        (f"<think>\n```python\n{DRAFT}```", "no_code"),
        ("x" * 500_000, "too_large"),
    ],
    ids=lambda value: value[:12],
)
def test_a_reply_without_code_is_a_named_failure(reply, status):
    with pytest.raises(BadReply) as bad:
        parse_reply(reply, BRIEF)
    assert bad.value.status == status


def test_broken_code_is_kept_for_the_repair_role():
    assert "return (" in parse_reply(f"```python\n{scorer('(')}```", BRIEF).code


pieces = st.sampled_from(
    [
        *"```python ``` ~~~ <code> </code> <think> </think> ( ) : \0 \n".split(" "),
        *("\n    ", "def f(", "def f(): pass", "import math", "Description:", CODE, HELPER),
    ]
)


@given(st.lists(pieces | st.text(max_size=10), max_size=25).map("".join))
def test_any_text_gives_a_program_or_a_named_failure(text):
    try:
        outcome = "def" in parse_reply(text, BRIEF).code
    except BadReply as bad:
        outcome = bad.status
    assert outcome in (True, "no_code")
