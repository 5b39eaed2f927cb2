"""One run: its folder and store, its spending, and what it reports at the end."""
