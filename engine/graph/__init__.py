"""`graph.yaml`: reading it, checking it, and compiling it to LangGraph."""
