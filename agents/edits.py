"""Read a reply about a whole program: SEARCH/REPLACE edits, or the file."""

import re
import textwrap
from difflib import SequenceMatcher
from itertools import islice

from agents.markers import Marked
from agents.program import Program
from agents.replies import BadReply, answer_in, description_in

MAX_EDITS = 200
_SIGNS = re.compile(r"^[ \t]*(<{5,} ?SEARCH|={7}|>{5,} ?REPLACE)[ \t]*(?:\n|\Z)", re.M)
_FENCE = re.compile(r"^(`{3,}+).*\n?", re.M)


def parse_edited(text: str, base: Program) -> Program:
    """Raises `BadReply`, and never gives `base` back unchanged."""
    answer = answer_in(text)
    try:
        prose, *pieces = _SIGNS.split(answer)
        if any("SEARCH" in sign for sign in pieces[::2]):
            code, prose = _edited(base.code, pieces), _FENCE.sub("", prose)
        else:
            # A program may hold fences itself, and then has a longer one around it.
            longest = max(_FENCE.findall(answer), key=len, default="```")
            pieces = re.split(rf"(?m)^{longest}.*\n?", answer)
            code, prose = _rewritten(base.code, pieces[1::2]), "\n".join(pieces[::2])
        if code.split() == base.code.split() and _indents(code) == _indents(base.code):
            raise BadReply("unchanged", "the reply changes nothing that may be changed")
    except BadReply as bad:
        bad.draft = base
        raise
    return Program(code, description_in([prose]))


def _indents(code: str) -> list[str]:
    return re.findall(r"^[^\S\n]*+(?=\S)", code, re.M)


def _edited(code: str, pieces: list[str]) -> str:
    """`pieces` are each sign, then the text after it."""
    order = "".join(sign[0] for sign in pieces[::2])
    if order != "<=>" * (len(order) // 3) or len(order) > 3 * MAX_EDITS:
        raise BadReply(
            "bad_edit", f"expected up to {MAX_EDITS} edits, each of SEARCH, ======= and REPLACE"
        )
    marked = _marked(code)
    blocks = list(marked.blocks)
    for search, replacement in zip(pieces[1::6], pieces[3::6], strict=True):
        if not search.strip():
            raise BadReply("bad_edit", "a SEARCH is empty; quote the lines that are to be replaced")
        results = [(n, new) for n, b in enumerate(blocks) for new in _ways(b, search, replacement)]
        if not results:
            blocks = _across_markers(marked, blocks, search, replacement)
        elif len(results) > 1:
            raise BadReply("bad_edit", f"this SEARCH fits several places:\n{search[:300]}")
        else:
            blocks[results[0][0]] = results[0][1]
    return marked.filled(blocks)


def _across_markers(marked: Marked, blocks: list[str], search: str, replacement: str) -> list[str]:
    """An edit may quote fixed lines, if it leaves them as they are."""
    code = marked.filled(blocks)
    if not (results := _ways(code, search, replacement)):
        nearest = _nearest(code, search)
        raise BadReply("no_match", f"a SEARCH matches nothing. The nearest lines are:\n{nearest}")
    if (edited := _marked(results[0])).fixed != marked.fixed:
        raise BadReply("outside_markers", "an edit changes code outside the EVOLVE-BLOCK markers")
    return list(edited.blocks)


def _ways(text: str, search: str, replacement: str) -> list[str]:
    """Up to two results, by the strictest way of matching that gives any."""
    lines = [re.escape(line.strip()) for line in search.splitlines() if line.strip()]
    loose = r"\s*\n[ \t]*".join(re.sub(r"(?:\\[ \t])+", r"[ \\t]+", line) for line in lines)
    for pattern in (f"^{re.escape(search)}", rf"^[ \t]*+{loose}[ \t]*(?:\n|\Z)"):
        if matches := list(islice(re.finditer(pattern, text, re.M), 2)):
            return [
                text[: m.start()] + _indented_as(m[0], search, replacement) + text[m.end() :]
                for m in matches
            ]
    part, new = re.escape(search.strip()), replacement.strip()
    matches = (
        [] if "\n" in new else list(islice(re.finditer(rf"(?<![\w.]){part}(?![\w.])", text), 2))
    )
    return [text[: m.start()] + new + text[m.end() :] for m in matches]


def _indented_as(found: str, search: str, replacement: str) -> str:
    """The replacement, moved as far as the lines that were found are from those quoted."""
    (to, *later), (margin, *quoted) = _indents(found), _indents(search)
    if margin == to:
        return replacement
    if later and later == quoted:  # Only the first line has lost its margin.
        return to + replacement.removeprefix(margin) if replacement else ""
    return textwrap.indent(re.sub(rf"(?m)^{margin}", "", replacement), to)


def _nearest(code: str, search: str) -> str:
    lines, wanted = code.splitlines(), search.strip().splitlines()
    matcher = SequenceMatcher(b=wanted[0][:200])

    def likeness(number: int) -> float:
        matcher.set_seq1(lines[number].strip()[:200])
        return matcher.ratio()

    first = max(range(len(lines)), key=likeness, default=0)
    return "\n".join(lines[first : first + min(len(wanted), 10)])[:1000]


def _rewritten(code: str, fenced: list[str]) -> str:
    """Of a whole file, only the marked parts are taken."""
    if not fenced:
        raise BadReply("no_code", "the reply holds neither an edit nor a fenced program")
    text = max(reversed(fenced), key=lambda piece: ("EVOLVE-BLOCK" in piece, len(piece)))
    old, new = _marked(code), _marked(text)
    if any(old.fixed) and (len(new.blocks) != len(old.blocks) or not any(new.fixed)):
        raise BadReply(
            "outside_markers", "expected edits, or the file with all its EVOLVE-BLOCK lines"
        )
    return old.filled(new.blocks if any(old.fixed) else [text])


def _marked(code: str) -> Marked:
    try:
        return Marked.parse(code)
    except ValueError as error:
        raise BadReply("outside_markers", str(error)) from None
