"""Make text from users and models safe to show."""

import unicodedata


def printable(text: str) -> str:
    """Spell out control characters, which could steer a terminal or reorder a line."""
    return "".join(
        ascii(c)[1:-1] if c != "\n" and unicodedata.category(c) in _UNSAFE else c for c in text
    )


_UNSAFE = {"Cc", "Cf", "Cs", "Zl", "Zp"}
