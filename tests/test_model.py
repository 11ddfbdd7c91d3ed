"""Scores, sketches, the model file and the commands that show it."""

import json
import math
import subprocess
import sys
import zipfile

import polars as pl
import pytest

import strudel
from strudel.score.pairs import log_likelihood

TEXT = [
    "The layers in an onion. The layers in the onion. The layers of an onion. The layers in an onion.",
    "The wheels of a car. The wheels on a car. The red car. The red onion. A kettle.",
]


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    return strudel.build(iter(TEXT), tmp_path_factory.mktemp("small") / "small.strudel", preset="paper", threshold=1)


def test_the_ratio_by_hand():
    expected = 2 * (3 * math.log(3 / 1.2) + 1 * math.log(1 / 2.8) + 6 * math.log(6 / 4.2))
    assert log_likelihood([3], [4], [3], 10) == pytest.approx([expected])
    assert log_likelihood([1], [5], [5], 10)[0] < 0


def test_scores_count_distinct_patterns_and_sketches_count_occurrences(small):
    row = small.describe("onion").row(0, named=True)
    assert (row["property"], row["patterns"], row["count"]) == ("layer", 3, 4)
    assert row["llr"] == row["score"] == pytest.approx(log_likelihood([3], [4], [3], 12)[0])
    assert row["sketch"] == "P_in_C 75%, P_of_C 25%"


def test_lists_keep_their_order_and_spelling_and_report_the_rest(small):
    with pytest.warns(strudel.StrudelWarning) as notes:
        rows = small.describe(["Onions", "unicorn", "car_(vehicle)", "kettle"], 1)
    assert rows["concept"].to_list() == ["Onions", "car_(vehicle)"]
    assert [str(each.message).split(": ")[-1] for each in notes] == ["unicorn", "kettle"]
    assert "no significant property" in str(notes[1].message)


def test_an_unknown_concept_gets_near_matches(small, run):
    assert (
        run("describe", "onoin", "-m", small.archive.path, status=1).stderr
        == "error: the model has no concept onoin (did you mean onion?)\n"
    )


def test_the_authors_layout(small, tmp_path):
    small.export(tmp_path / "model.txt", "onion", 1, layout="authors")
    concept, name, score, *sketch = (tmp_path / "model.txt").read_text().rstrip("\n").split("\t")
    assert (concept, name, sketch) == ("onion", "layer-n", ["in+right+n", "3", "0.75", "of+right+n", "1", "0.25"])
    assert float(score) == pytest.approx(small.describe("onion")["llr"][0], abs=1e-4)


@pytest.mark.parametrize(
    ("ending", "read"),
    [
        ("csv", pl.read_csv),
        ("tsv", lambda path: pl.read_csv(path, separator="\t")),
        ("parquet", pl.read_parquet),
        ("jsonl", pl.read_ndjson),
    ],
)
def test_exports_read_back(small, run, tmp_path, ending, read):
    run("export", "-m", small.archive.path, "-o", tmp_path / f"out.{ending}")
    rows = read(tmp_path / f"out.{ending}")
    assert rows.columns[:5] == ["concept", "property", "pos", "score", "llr"]
    assert (
        rows["concept", "property", "count"].rows() == small.describe(top=None)["concept", "property", "count"].rows()
    )


def test_a_saved_copy_is_the_same(small, run, tmp_path):
    small.save(tmp_path / "copy.strudel")
    assert strudel.load(tmp_path / "copy.strudel").describe().equals(small.describe())
    assert json.loads(run("info", "-m", tmp_path / "copy.strudel", "--format", "json").stdout) == small.info()
    assert {entry.compress_type for entry in zipfile.ZipFile(tmp_path / "copy.strudel").infolist()} == {
        zipfile.ZIP_STORED
    }


def test_a_damaged_model_is_named(small, tmp_path):
    whole = small.archive.path.read_bytes()
    inside = whole.index(b"PAR1", whole.index(b"properties/")) + 20
    for content in (b"", b"text", whole[:-40], whole[:inside] + bytes(9) + whole[inside + 9 :]):
        (tmp_path / "bad.strudel").write_bytes(content)
        with pytest.raises(strudel.ModelError, match=r"bad\.strudel: not a Strudel model, or damaged.*build it again"):
            strudel.load(tmp_path / "bad.strudel").describe("onion")


def test_a_newer_model_asks_for_an_upgrade(run, tmp_path):
    with zipfile.ZipFile(tmp_path / "new.strudel", "w") as archive:
        archive.writestr("manifest.json", '{"format": 99}')
    assert (
        "format 99, and this Strudel reads up to 1; upgrade"
        in run("info", "-m", tmp_path / "new.strudel", status=1).stderr
    )


def test_a_failed_build_leaves_the_old_model(small, run, tmp_path):
    small.save(tmp_path / "m.strudel")
    before = (tmp_path / "m.strudel").read_bytes()
    (tmp_path / "empty.txt").write_text("\n")
    assert "empty" in run("build", tmp_path / "empty.txt", "-o", tmp_path / "m.strudel", status=1).stderr
    assert (tmp_path / "m.strudel").read_bytes() == before
    assert sorted(each.name for each in tmp_path.iterdir()) == ["empty.txt", "m.strudel"]


@pytest.mark.parametrize("preset", ["default", "paper"])
@pytest.mark.parametrize("text", ["Come here.", "A kettle.", "A red kettle."])
def test_a_corpus_with_next_to_nothing_in_it(preset, text):
    rows = strudel.build(iter([text]), preset=preset).describe()
    assert rows["property"].to_list() == (["red"] if preset == "default" and "red" in text else [])


def test_a_closed_pipe_is_quiet(demo):
    command = [sys.executable, "-m", "strudel", "describe", "-m", demo.archive.path, "--top", "99", "--format", "tsv"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


def test_pipes_are_utf8_whatever_the_code_page(run, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    assert "café" in run("explain", "-", input="The café has tables.").stdout
