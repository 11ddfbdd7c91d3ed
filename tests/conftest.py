import itertools
import os
import random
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


@pytest.fixture(scope="session")
def shards(tmp_path_factory):
    """Three vertical files of random sentences, in which each noun has its favourite words."""
    folder, chance = tmp_path_factory.mktemp("shards"), random.Random(0)
    words = ["".join(letters) for letters in itertools.product("bdgkt", "aeiou", "lmnr")]
    shapes = ["the/DT J C V the/DT N", "a/DT C is/VBZ J"] * 10
    for link in itertools.product(["of/IN", "with/IN", "in/IN", "on/IN", "for/IN"], ["the/DT", "a/DT"]):
        shapes += ["the/DT C {} {} N".format(*link), "the/DT N {} {} C V".format(*link)]
    for name in "abc":
        lines = []
        for _ in range(4000):
            concept = chance.randrange(len(words))
            lines.append("<s>")
            for slot in chance.choice(shapes).split():
                word = words[concept if slot == "C" else (concept + int(chance.expovariate(0.5))) % len(words)]
                tag = {"C": "NN", "N": "NN", "J": "JJ", "V": "VVD"}.get(slot)
                form, tag = (word, tag) if tag else slot.split("/")
                lines.append(f"{form}\t{tag}\t{'be' if form == 'is' else form}")
            lines += [".\tSENT\t.", "</s>"]
        (folder / f"{name}.vrt").write_text("\n".join(lines) + "\n")
    return sorted(folder.iterdir())


@pytest.fixture(scope="session")
def whole(shards):
    """The default model of the shards, made in one pass."""
    return strudel.build(shards)


@pytest.fixture(scope="session")
def plain(shards):
    """The same under `paper`, which is quicker to make, with examples."""
    return strudel.build(shards, preset="paper", examples=2)


@pytest.fixture(scope="session")
def content():
    """All that two models must share to be the same, however their tables are cut into parts."""

    def content(model, examples=True):
        names = [name.removesuffix(".parquet") for name in model.archive.names() if name.endswith(".parquet")]
        tables = {name: model.stored(name) for name in {name.partition("/")[0] for name in names if "/" in name}}
        tables |= {name: model.archive.table(name) for name in names if "/" not in name} | {"concepts": model.concepts}
        if (sentences := tables.pop("examples", None)) is not None and examples:
            tables["examples"] = sentences.with_columns(sentences["file"].str.extract(r"(\w+\.vrt)"))
        assert len(tables["counts"]) and len(tables["properties"])
        digests = {name: (len(rows), rows.with_row_index().hash_rows().sum()) for name, rows in tables.items()}
        inputs = [{**each, "name": None} for each in model.manifest["inputs"]]
        return digests, inputs, model.manifest["totals"], model.manifest["fingerprint"]

    return content
