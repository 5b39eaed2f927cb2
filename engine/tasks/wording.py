"""A run's findings in words and rows, the same in the terminal, the report and the files."""

import textwrap

from engine.errors import InputError
from engine.scoring.signature import Signature
from engine.tasks.base import Summary
from engine.text import printable
from sandbox.errors import Misconduct


def sentence(summary: Summary) -> str:
    count, together = len(summary["instances"]["test"]), summary["set"]
    against = summary["against_scip"]
    parts = [
        _compared("the winner", f"SCIP's best diver, {against['diver']}", against, count),
        warning("the winner", summary["best"]),
    ]
    if together:
        name = f"the set of {len(together['members'])}"
        parts.append(
            _compared(name, "SCIP's seven divers together", together["against_scip"], count)
        )
        parts.append(warning("the set", together))
    return " ".join(filter(None, parts))


def warning(name: str, result: Summary) -> str:
    """Empty unless the scorer itself failed on an instance that the search never saw."""
    if not (faults := result["faults"]):
        return ""
    return f"Warning: {name} fails on {len(faults)} held-out instances, first with {faults[0]}."


def comparison(summary: Summary) -> tuple[tuple[str, ...], list[tuple[str, ...]]]:
    """A header, and a row for each scorer on the test instances, best first."""
    families = list(summary["best"]["train_gaps_by_family"]) if summary["pareto"] else []
    order = "ratio" if families else "gap"
    rows = [
        (
            name,
            f"{row['gap']:z.2f}",
            "-" if row["standard_error"] is None else f"{row['standard_error']:.2f}",
            f"{row['solved']}/{len(row['gaps'])}",
            *(f"{row['gaps_by_family'][family]:z.2f}" for family in families),
            *([f"{row['ratio']:.3f}"] if families else []),
        )
        for name, row in sorted(summary["test"].items(), key=lambda item: item[1][order])
    ]
    ratio = ["ratio"] if families else []
    return ("scorer", "test gap %", "std. error", "solved", *families, *ratio), rows


def scorer_file(
    signature: Signature, summary: Summary, code: str, notes: list[str], *settings: str
) -> bytes:
    """Users import this file, so it passes the gate again, whatever step or store it came from."""
    try:
        code = signature.pure(code)
    except Misconduct as refusal:
        raise InputError(f"a result is not written out, being impure: {refusal}") from refusal
    # Python looks for an encoding in the first two lines, and we for the first LP line.
    header = [f"# A {signature.kind} scorer for SCIP, evolved by Fathom.", *(settings or ["#"])]
    lines = [*header, *map(comment, filter(None, [origin(summary), *notes])), "", code]
    return "\n".join(lines).encode(errors="backslashreplace")


def origin(summary: Summary) -> str:
    return f"Graph: {summary['graph']}. Seed: {summary['seed']}. Provider: {summary['provider']}."


def comment(text: str) -> str:
    return textwrap.fill(
        printable(text), 100, initial_indent="# ", subsequent_indent="# ", break_on_hyphens=False
    )


def _compared(name: str, rival: str, against: Summary, count: int) -> str:
    if not against["interval"]:
        return f"One test instance is too few to compare {name} with {rival}."
    low, high = against["interval"]
    finding = "better than" if high < 0 else "worse than" if low > 0 else "not shown to differ from"
    return (
        f"On {count} test instances {name} is {finding} {rival}: its gap differs by "
        f"{against['difference']:+z.2f} points (95% interval {low:+z.2f} to {high:+z.2f})."
    )
