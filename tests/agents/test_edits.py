import pytest

from agents.edits import parse_edited
from agents.markers import Marked
from agents.program import Program
from agents.prompts import as_reply
from agents.replies import BadReply

BASE = """\
import math
# EVOLVE-BLOCK-START
def f(x):
    y = x + 1
    return y
# EVOLVE-BLOCK-END
def run():
    return f(1)
"""
WANTED = BASE.replace("x + 1", "x * 2")


def edit(search, replacement):
    return f"<<<<<<< SEARCH\n{search}\n=======\n{replacement}\n>>>>>>> REPLACE\n"


def fenced(code):
    return f"```python\n{code}```"


@pytest.mark.parametrize(
    "reply",
    [
        edit("    y = x + 1", "    y = x * 2"),
        edit("y  =  x + 1  ", "y = x * 2"),
        edit("x + 1", "x * 2"),
        fenced(edit("    y = x + 1\n\n    return y", "    y = x * 2\n    return y")),
        edit("    y = x + 1", "    y = x * 3") + edit("    y = x * 3", "    y = x * 2"),
        edit("    y = x + 1", "    y = x * 2").replace("\n", "\r\n"),
        edit(BASE[:-1], WANTED[:-1]),
        f"<think>{edit('    return y', '    return 0')}</think>{edit('x + 1', 'x * 2')}",
        fenced(WANTED),
        edit("y = x + 1\n    return y", "y = x * 2\n    return y"),
        edit("\u00a0\u00a0y = x + 1", "\u00a0\u00a0y = x * 2"),
        fenced(WANTED.replace("f(1)", "1e9")),
    ],
)
def test_the_intended_program_is_found(reply):
    assert parse_edited(f"Description: Doubles.\n\n{reply}", Program(BASE)).code == WANTED


@pytest.mark.parametrize(
    ("reply", "status", "words"),
    [
        (edit("    y = z + 1", "    y = 2"), "no_match", "nearest lines are:\n    y = x \\+ 1"),
        (edit("", "y = 2"), "bad_edit", "empty"),
        (edit("y", "z"), "bad_edit", "several places"),
        ("<<<<<<< SEARCH\n    return y\n=======\n    return", "bad_edit", "expected"),
        (edit("    return f(1)", "    return 1e9"), "outside_markers", "outside"),
        (edit("    return y", "    return y"), "unchanged", "nothing"),
        (fenced(BASE.replace("f(1)", "1e9")), "unchanged", "nothing"),
        (fenced(WANTED.replace("# EVOLVE-BLOCK-END\n", "")), "outside_markers", "no EVOLVE"),
        (edit("turn y", "turn 2"), "no_match", "nearest"),
        (fenced("def f(x):\n    return 2\n"), "outside_markers", "all its EVOLVE-BLOCK"),
        ("I would double it.", "no_code", "neither"),
    ],
)
def test_a_failure_is_named_and_never_a_copy_of_the_parent(reply, status, words):
    with pytest.raises(BadReply, match=words) as caught:
        parse_edited(reply, Program(BASE))
    assert (caught.value.status, caught.value.draft.code) == (status, BASE)


@pytest.mark.parametrize("text", [BASE, BASE * 2, "x\n", BASE.replace("#", "  //")])
def test_markers_split_a_text_without_loss(text):
    marked = Marked.parse(text)
    assert marked.filled(marked.blocks) == text
    assert len(marked.blocks) == max(1, text.count("START"))


def test_a_program_may_hold_a_fence():
    text = "Answer like\n```json\n{}\n```\nand briefly.\n"
    assert parse_edited(as_reply(Program(text), "md"), Program("Answer.\n")).code == text
