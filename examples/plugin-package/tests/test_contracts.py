from fathom_extras.outside import Command
from fathom_extras.search import Brief, Underdog, Young

from engine import LLMSettings, check_backend, check_provider, check_role, check_step


def test_role():
    check_role(Underdog())


def test_steps():
    check_step(Brief())
    check_step(Young(size=2))


def test_provider():
    check_provider(Command(LLMSettings(provider="command", options={"command": ["cat"]})))


def test_backend():
    check_backend("fathom_extras.outside:Nice", by=1)
