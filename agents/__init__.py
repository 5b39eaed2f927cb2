"""Turns a brief and parents into a proposed program. Knows no SCIP and runs no candidate."""
