"""The contrastive policy of CL-LNS. Only training imports torch."""
