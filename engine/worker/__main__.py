import os

# A thread pool in NumPy would not survive our forks, and nothing here needs one.
os.environ["OPENBLAS_NUM_THREADS"] = "1"

from engine.worker.server import serve

serve()
