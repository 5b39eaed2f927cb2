"""The training container's command: DATASET OUT RECIPE. It reports in lines of JSON."""

import json
import os
import sys
import threading
from pathlib import Path

from lns_model.files import UnusableFile
from lns_model.recipe import Recipe


def report(**message: object) -> None:
    print(json.dumps(message), flush=True)


def leave_with_the_engine() -> None:
    """Stdin closes when the engine ends, however that ends."""
    os.read(0, 1)
    os._exit(1)


threading.Thread(target=leave_with_the_engine, daemon=True).start()
try:
    from lns_model.training import train

    dataset, out, recipe = Path(sys.argv[1]), Path(sys.argv[2]), Recipe(**json.loads(sys.argv[3]))
    report(result=train(dataset, out, recipe, lambda *step: report(step=step)))
except UnusableFile as error:
    report(unusable=str(error))
