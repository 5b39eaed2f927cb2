"""What roles are given and what they make."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Program:
    """An individual: untrusted code, and its idea in words."""

    code: str
    description: str = ""
    fitness: float | None = None
    """Lower is better. None until it has been scored."""
    behaviour: str = ""
    """How it did, in words."""
    results: tuple[float, ...] = ()
    """One for each training instance; lower is better."""


@dataclass(frozen=True)
class Feature:
    """A parameter of the function to write, with the values seen on the training instances."""

    name: str
    kind: type
    meaning: str
    signed: bool = True
    """False if it can never be negative."""
    low: float = 0.0
    high: float = 1.0
    typical: float = 1.0
    """Mean absolute value."""
    optional: bool = False
    """Computed only for a function that names it."""

    @property
    def seen(self) -> str:
        """Its range, in words."""
        low, high = self.kind(self.low), self.kind(self.high)
        if self.kind is bool:
            return f"always {low}" if low == high else "both values"
        return f"always {low:.3g}" if low == high else f"from {low:.3g} to {high:.3g}"


@dataclass(frozen=True)
class Output:
    name: str
    kind: type
    meaning: str


@dataclass(frozen=True)
class Brief:
    """The task, as much as a role may know of it."""

    background: str
    fitness: str
    function: str = ""
    features: tuple[Feature, ...] = ()
    outputs: tuple[Output, ...] = ()
    initial: Program | None = None
    """If given, candidates are whole programs that descend from this one, and not one function."""
    language: str = "python"
    edits: bool = False
    """Whether to ask for SEARCH/REPLACE edits of a whole program."""

    @property
    def standard(self) -> list[str]:
        """The features that need not be asked for, in their order."""
        return [feature.name for feature in self.features if not feature.optional]

    @property
    def signature(self) -> str:
        return f"def {self.function}({', '.join(self.standard)}):"
