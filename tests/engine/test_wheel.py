import os
import subprocess
import sys
import zipfile
from pathlib import Path

from engine.scoring.backends import image_files

ROOT = Path(__file__).parents[2]


def test_a_wheel_is_enough_to_start_a_graph_and_build_the_image(engine):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", engine.folder]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    site = engine.folder / "site"
    with zipfile.ZipFile(next(engine.folder.glob("*.whl"))) as wheel:
        wheel.extractall(site)
    environment = {**os.environ, "PYTHONPATH": str(site)}
    engine.graph.unlink()
    engine("init", env=environment)
    assert engine.graph.read_text() == (ROOT / "configs/default.yaml").read_text()
    small = "task.split={train: 1, validation: 1, test: 1}", "budget.candidates=2"
    assert engine.run(*small, "sandbox.backend=process", env=environment)["candidates"] == 2
    assert (site / "engine/assets/Dockerfile").read_bytes() == image_files()["Dockerfile"]
    assert all((site / name).exists() for name in image_files().keys() - {"Dockerfile"})
