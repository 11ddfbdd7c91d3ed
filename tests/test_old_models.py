"""Every later version must read the models in models/. Add one with each new format, and never write one again.

Each is from `strudel build examples/demo.txt -o tests/models/format-N.strudel`, run at the project's root.
"""

from pathlib import Path

import pytest

import strudel
from strudel.model.archive import FORMAT

FOLDER = Path(__file__).parent / "models"


@pytest.fixture(params=range(1, FORMAT + 1))
def old(request):
    return strudel.load(FOLDER / f"format-{request.param}.strudel")


def test_it_opens_whole(old):
    totals = old.info()["totals"]
    for name in old.archive.names():
        assert len(old.archive.table(name.removesuffix(".parquet")) if ".parquet" in name else old.archive.read(name))
    assert len(old.concepts) == totals["concepts"]
    assert len(old.describe(top=None)) == totals["properties"]
    assert old.stored("counts")["count"].sum() == totals["occurrences"]


def test_it_describes(old):
    assert ("stripe", "part", "has stripes") in old.describe("tiger").select("property", "relation", "gloss").rows()
    example = old.examples("tiger", "stripe").row(0, named=True)
    assert example["file"] == "examples/demo.txt"
    assert example["sentence"][example["property_start"] : example["property_end"]] == "stripes"
    assert "lion" in old.similar("tiger")["concept"]


def test_its_counts_merge_with_new_ones(old):
    """A sentence that it has seen adds no pattern, which holds only while patterns are hashed alike."""

    def counts(model):
        return model.describe("tiger", None).filter(property="stripe").select("patterns", "count").row(0)

    patterns, count = counts(old)
    assert counts(strudel.add(old, [old.examples("tiger", "stripe")["sentence"][0]])) == (patterns, count + 1)
    assert counts(strudel.merge([old, old], allow_repeats=True)) == (patterns, 2 * count)


def test_commands_take_its_url(old, run):
    pytest.importorskip("fsspec")
    assert "has stripes" in run("describe", "tiger", "-m", old.archive.path.as_uri()).stdout
