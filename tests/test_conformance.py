"""The paper preset against the output of the authors' program."""

import polars as pl
import pytest

import strudel

pytestmark = pytest.mark.filterwarnings("ignore::strudel.StrudelWarning")


@pytest.fixture(scope="module")
def job(shared):
    return {"corpus": shared / "tagged/sample.vrt.zst", "preset": "paper", "concepts": shared / "paper/concepts.txt"}


@pytest.fixture(scope="module")
def model(job):
    return strudel.build(**job)


def reference(shared, name):
    return pl.read_csv(shared / "conformance" / name, separator="\t", has_header=False, quote_char=None)


def test_tuples(job, shared, run):
    printed = run("tuples", job["corpus"], "--preset", "paper", "--concepts", job["concepts"]).stdout
    expected = ["\t".join(map(str, row)) for row in reference(shared, "tuples.tsv.zst").rows()]
    assert sorted(printed.splitlines()) == sorted(expected)


def test_types(job, shared):
    typed = (
        strudel.tuples(**job).filter(pl.col("type") != "").group_by("concept", "property", "type").agg(pl.sum("count"))
    )
    assert sorted(typed.rows()) == sorted(reference(shared, "types.tsv.zst").rows())


def test_scores(model, shared):
    ours = {
        (c, f"{p}-{pos}"): rest
        for c, p, pos, *rest in model.describe(top=None)["concept", "property", "pos", "patterns", "llr"].rows()
    }
    theirs = {(concept, prop): rest for concept, prop, *rest in reference(shared, "pairs.tsv").rows()}
    assert ours.keys() == theirs.keys()
    assert all(ours[pair] == pytest.approx(theirs[pair], abs=6e-5) for pair in theirs)


def test_sketches(model, shared):
    kept = model.stored("properties").with_columns(pl.format("{}-{}", "property", "pos").alias("property"))
    ours = kept.filter(pl.col("types").list.len() > 0).explode("types", "type_counts")
    pairs = set(kept["concept", "property"].rows())
    theirs = [row for row in reference(shared, "types.tsv.zst").rows() if row[:2] in pairs]
    assert sorted(ours["concept", "property", "types", "type_counts"].rows()) == sorted(theirs)
