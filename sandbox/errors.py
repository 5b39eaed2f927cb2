"""Whose fault it was."""


class SandboxError(RuntimeError):
    """The sandbox itself is missing or broken. Never the candidate's fault."""


class Misconduct(Exception):
    """Untrusted code failed. `status` is one word for the cause."""

    def __init__(self, status: str, message: str) -> None:
        super().__init__(message)
        self.status = status
