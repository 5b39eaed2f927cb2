"""Where replies come from. Each SDK is imported only when a graph names its provider."""
