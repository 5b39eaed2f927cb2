"""Changes to a scorer's syntax tree. They take code that has passed the gate, and run nothing."""
