"""A winner as one file for the user's own PySCIPOpt code."""
