"""Runs untrusted code under limits and says how it ended. Knows no MILP and no LLM."""
