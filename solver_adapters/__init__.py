"""Everything that touches SCIP. Scorers come in as plain callables."""
