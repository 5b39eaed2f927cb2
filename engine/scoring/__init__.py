"""The host's side of scoring: instances, sandboxed workers, verification and gaps."""
