import zipfile

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest

import strudel
from strudel.show.sentences import short_names
from strudel.show.workbook import write_workbook

STIMULI = ["Tigers", "lion", "wolf", "hammer", "apple"]
READERS = {
    ".csv": pd.read_csv,
    ".tsv": lambda path: pd.read_csv(path, sep="\t"),
    ".xlsx": pd.read_excel,
    ".jsonl": lambda path: pd.read_json(path, lines=True),
    ".parquet": lambda path: pd.DataFrame(pl.read_parquet(path).to_dict(as_series=False)),
}


@pytest.mark.parametrize("ending", READERS)
@pytest.mark.parametrize("layout", ["properties", "norms", "features", "similarity"])
def test_pandas_reads_back_the_values(demo, tmp_path, layout, ending):
    expected = {
        "properties": lambda: demo.describe(STIMULI, None),
        "norms": lambda: demo.norms(STIMULI),
        "features": lambda: demo.feature_matrix(STIMULI),
        "similarity": lambda: demo.similarity_matrix(STIMULI),
    }[layout]()
    path = tmp_path / f"out{ending}"
    assert demo.export(path, STIMULI, layout=layout) == len(expected) >= len(STIMULI)
    expected = pd.DataFrame(expected.to_dict(as_series=False))
    pd.testing.assert_frame_equal(READERS[ending](path), expected, check_dtype=False, atol=1e-4)


def test_norms_count_features_over_the_listed_concepts(demo):
    norms = demo.norms(["tiger", "lion", "hammer"], top=None)
    assert not any("prod" in name.lower() for name in norms.columns)
    claws, stripes = (norms.filter(Feature=name) for name in ("has_claws", "has_stripes"))
    assert claws.select("Concept", "CPF", "Distinct").rows() == [("tiger", 2, 0.5), ("lion", 2, 0.5)]
    assert claws["CV"].to_list() == pytest.approx((claws["Score"] / claws["Score"].sum()).to_list())
    assert stripes.select("Concept", "CPF", "Disting", "CV").rows() == [("tiger", 1, "D", 1)]
    assert stripes["Corpus_Count"].item() == demo.describe("tiger", None).filter(property="stripe")["count"].item()
    tiger = norms.filter(Concept="tiger")
    assert tiger["Rank"].to_list() == list(range(1, tiger["Num_Feats"][0] + 1))
    assert set(demo.norms(STIMULI, top=None).filter(Feature="is_an_animal")["Disting"]) == {"ND"}


def test_two_spellings_of_a_concept_count_once(demo):
    assert demo.norms(["tiger", "Tigers"]).select("CPF", "CV").unique().rows() == [(1, 1)]


def test_singular_and_plural_are_one_feature(demo):
    parts = demo.norms(None, top=None).filter(Relation="part", Property="leg")
    assert len(parts) > 1
    assert parts["Feature"].n_unique() == 1


def test_the_feature_matrix_holds_the_norms(demo):
    matrix = demo.feature_matrix(STIMULI, top=5)
    cells = matrix.unpivot(index="concept").filter(pl.col("value") != 0)
    assert matrix["concept"].to_list() == STIMULI
    assert sorted(cells.rows()) == sorted(demo.norms(STIMULI, top=5).select("Concept", "Feature", "Score").rows())


@pytest.mark.parametrize("weighting", [None, "score", "ppmi"])
def test_the_similarity_matrix_agrees_with_similarity(demo, weighting):
    matrix = demo.similarity_matrix(STIMULI, weighting=weighting)
    expected = [[demo.similarity(one, other, weighting=weighting) for other in STIMULI] for one in STIMULI]
    assert matrix.columns == ["concept", *STIMULI]
    np.testing.assert_allclose(matrix.drop("concept").to_numpy(), expected, atol=1e-5)


def test_sentences_are_exported_only_when_asked_for(demo, demo_text, tmp_path, run):
    command = ["export", "-m", demo.archive.path, "-o", tmp_path / "out.csv", "--layout", "norms"]
    demo.export(tmp_path / "plain.csv", "tiger")
    assert "Tigers" not in (tmp_path / "plain.csv").read_text()
    assert "holds sentences of the corpus" in run(*command, "--examples", 2).stderr
    row = pd.read_csv(tmp_path / "out.csv").set_index(["Concept", "Feature"]).loc["tiger", "has_stripes"]
    for nth in 1, 2:
        name, line = row[f"Source_{nth}"].split(":")
        assert name == "demo.txt"
        assert "stripes" in row[f"Example_{nth}"]
        assert row[f"Example_{nth}"] in demo_text.read_text().splitlines()[int(line) - 1]


def test_short_names_keep_only_the_folders_that_tell_files_apart():
    paths = ["/home/me/a/x.txt", "/home/me/b/x.txt", "C:\\me\\y.txt", "x.txt"]
    assert short_names(paths) == dict(zip(paths, ["a/x.txt", "b/x.txt", "y.txt", "x.txt"], strict=True))


@pytest.mark.filterwarnings("ignore::strudel.StrudelWarning")
@pytest.mark.parametrize("layout", ["properties", "norms", "features", "similarity"])
def test_text_stays_text_in_a_spreadsheet(hostile, hostile_list, tmp_path, layout):
    examples = int(layout in ("properties", "norms"))
    for name in "out.csv", "out.xlsx":
        hostile.export(tmp_path / name, hostile_list, layout=layout, examples=examples)
    cells = pd.read_csv(tmp_path / "out.csv", header=None, dtype=str).fillna("").to_numpy().ravel()
    assert "'=cmd()" in cells
    assert not [cell for cell in cells if cell.startswith(("=", "@", "+")) or "\x1b" in cell]
    cells = [cell for row in openpyxl.load_workbook(tmp_path / "out.xlsx")[layout] for cell in row]
    assert {"=cmd()", "<r>&x</r>", "</script><b>x", "concept (\ufffd[31m)", "^a.*$"} <= {cell.value for cell in cells}
    assert {cell.data_type for cell in cells} <= {"s", "n", "b"}
    with zipfile.ZipFile(tmp_path / "out.xlsx") as book:
        assert not any(b"private-folder" in book.read(name) for name in book.namelist())


def test_a_concept_may_be_called_concept(hostile):
    assert hostile.similarity_matrix(["concept", "=cmd()"]).columns == ["concept_", "concept", "=cmd()"]


def test_control_characters_do_not_reach_the_terminal(hostile, hostile_list, run):
    shown = run("describe", *hostile_list, "-m", hostile.archive.path).stdout
    assert "concept (\ufffd[31m)" in shown
    assert "\x1b" not in shown


def test_a_workbook_names_its_model(demo, tmp_path):
    demo.export(tmp_path / "out.xlsx", "tiger")
    assert (
        dict(openpyxl.load_workbook(tmp_path / "out.xlsx")["about"].values)["fingerprint"] == demo.info()["fingerprint"]
    )


def test_a_table_too_long_for_a_sheet_is_refused(tmp_path):
    with pytest.raises(strudel.OptionError, match="a sheet holds"):
        write_workbook(pl.DataFrame({"n": np.zeros(1 << 20)}), tmp_path / "out.xlsx", "n", {})


@pytest.mark.filterwarnings("ignore::strudel.StrudelWarning")
@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("out.xls", {}, "must end in"),
        ("out.csv", {"layout": "wide"}, "no layout wide"),
        ("out.csv", {"layout": "features", "examples": 1}, "take examples"),
        ("out.csv", {"layout": "similarity", "top": 3}, "leave out top"),
        ("out.csv", {"weighting": "log"}, "takes a weighting"),
        ("out.csv", {"examples": -1}, "0 or more"),
        *[
            ("out.csv", {"concepts": ["zzz", "yyy"], "layout": layout}, "none of these")
            for layout in ("properties", "norms", "features", "similarity", "authors")
        ],
    ],
)
def test_a_bad_request_leaves_the_old_file(demo, tmp_path, name, options, message):
    (tmp_path / name).write_text("old")
    with pytest.raises(strudel.OptionError, match=message):
        demo.export(tmp_path / name, **options)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_the_list_is_not_overwritten(demo, tmp_path):
    (path := tmp_path / "words.csv").write_text("tiger\nlion\n")
    with pytest.raises(strudel.OptionError, match="the list of concepts itself"):
        demo.export(path, path)


def test_a_matrix_too_large_is_refused(demo, monkeypatch):
    monkeypatch.setattr("strudel.show.layouts.MOST_CELLS", 16)
    for make in demo.similarity_matrix, demo.feature_matrix:
        for concepts in None, STIMULI:
            with pytest.raises(strudel.OptionError, match="--concepts"):
                make(concepts)
