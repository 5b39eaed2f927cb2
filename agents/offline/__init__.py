"""The `offline` provider: genetic programming on syntax trees, with no model and no network."""
