import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

import strudel

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of reference data, which is not part of the project."""
    folder = Path(os.environ.get("STRUDEL_DATA", Path(__file__).parents[2] / "shared"))
    if not (folder / "conformance").is_dir():
        pytest.skip("no reference data: set STRUDEL_DATA")
    return folder


@pytest.fixture(scope="session")
def demo_text():
    return Path(__file__).parents[1] / "examples/demo.txt"


@pytest.fixture(scope="session")
def demo(demo_text, tmp_path_factory):
    """The default model of the demo text. Its file is `demo.archive.path`."""
    return strudel.build(demo_text, tmp_path_factory.mktemp("demo") / "demo.strudel")


@pytest.fixture(scope="session")
def run():
    """Runs the command in a process of its own, and checks its exit status."""

    def run(*arguments, status=0, **options):
        command = [sys.executable, "-m", "strudel", *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", check=False, **options)
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        return done

    return run
