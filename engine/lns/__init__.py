"""CL-LNS put together: solving, collecting and training."""
