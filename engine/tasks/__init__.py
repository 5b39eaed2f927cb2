"""What can be evolved. Each task is an entry point in the group `fathom.tasks`."""
