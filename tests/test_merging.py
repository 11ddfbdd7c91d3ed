"""Merging models and adding text to them."""

import gzip
import shutil
from pathlib import Path

import polars as pl
import pytest

import strudel
from strudel.model.archive import Archive


def rewritten(model, path, change):
    """A copy of a model, in which `change` gives each table anew, or `None` to leave it out."""
    with Archive(path, "w") as copy:
        for name in model.archive.names():
            table = name.removesuffix(".parquet")
            if table == name:
                copy.write(name, model.archive.read(name))
            elif (rows := change(table, model.archive.table(table))) is not None:
                copy.put(table, rows)
    return path


@pytest.mark.parametrize("options", [{}, {"preset": "paper"}, {"preset": "paper", "concepts": ["bal", "bam", "tun"]}])
@pytest.mark.filterwarnings("ignore:scores compare")
def test_merged_halves_and_added_text_equal_one_pass(shards, content, options):
    options = options | ({"threshold": 3} if "concepts" in options else {})
    first, rest = strudel.build(shards[0], **options), strudel.build(shards[1:], **options)
    expected, merged, added = (
        strudel.build(shards, **options),
        strudel.merge([first, rest]),
        strudel.add(first, shards[1:]),
    )
    assert content(merged, examples=False) == content(added, examples=False) == content(expected, examples=False)
    if not options:
        assert added.stored("examples").height > 0.85 * expected.stored("examples").height
        # A merge can choose only among the examples that its models kept, and each names its own file and line.
        for file, line, sentence in added.stored("examples").select("file", "line", "sentence").rows()[::200]:
            assert Path(file).read_text().split("\n")[line].split("\t")[0] == sentence.split()[1]


def test_the_commands_merge_and_add_in_place(shards, plain, content, run, tmp_path):
    a, b = (strudel.build(shard, tmp_path / shard.stem, preset="paper").archive.path for shard in shards[:2])
    run("merge", a, b, "-o", a, "--memory", "256M")
    assert "Wrote" in run("add", a, shards[2], "-o", a).stderr
    assert content(strudel.load(a)) == content(plain, examples=False)
    assert sorted(tmp_path.iterdir()) == [a, b]


def test_one_model_is_scored_again(shards, content):
    strict, lax = (strudel.build(shards[0], preset="paper", threshold=threshold) for threshold in (10, 3))
    assert strict.manifest["totals"]["properties"] < lax.manifest["totals"]["properties"]
    assert content(strudel.merge(strict, threshold=3)) == content(lax)


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"window": 3}, r"the window \(\d+ and 3\); build them"),
        ({"threshold": 5}, r"the threshold \(19.51 and 5\); choose one"),
        ({"stop": ["bal"]}, r"the stop list \(only one has bal\)"),
        ({"concepts": ["bal"]}, r"the concept list \(only the second"),
        ({"lists": {"kept_verbs": ["use"]}}, "the list kept_verbs"),
    ],
)
@pytest.mark.filterwarnings("ignore:scores compare")
def test_other_settings_are_refused_by_name(shards, options, named):
    models = strudel.build(shards[0], preset="paper"), strudel.build(shards[1], preset="paper", **options)
    with pytest.raises(strudel.ModelError, match=named):
        strudel.merge(models)


def test_grammars_may_differ_in_comments_but_not_in_rules(shards, tmp_path):
    paper, text = strudel.build(shards[0], preset="paper"), strudel.grammar("paper")
    (tmp_path / "same.toml").write_text("# Mine.\n" + text)
    strudel.merge([paper, strudel.build(shards[1], grammar=tmp_path / "same.toml")])
    (tmp_path / "other.toml").write_text(text.replace('relation = "category"', 'relation = "kind"'))
    with pytest.raises(strudel.ModelError, match=r"their grammars \(paper and other.toml, at types\..*relation"):
        strudel.merge([paper, strudel.build(shards[1], grammar=tmp_path / "other.toml")])


def test_the_same_text_is_refused_under_any_name(shards, plain, tmp_path):
    (copy := tmp_path / "renamed.vrt.gz").write_bytes(gzip.compress(shards[1].read_bytes(), 1))
    with pytest.raises(strudel.ModelError, match=r"renamed.vrt.gz has the same text as .*b\.vrt in "):
        strudel.add(plain, copy, tmp_path / "new.strudel")
    with pytest.raises(strudel.ModelError, match="3 inputs are repeats"):
        strudel.merge([plain, plain])
    assert list(tmp_path.iterdir()) == [copy]
    twice = strudel.merge([plain, plain], allow_repeats=True)
    assert twice.manifest["totals"]["occurrences"] == 2 * plain.manifest["totals"]["occurrences"]
    with pytest.warns(strudel.StrudelWarning, match="every copy is counted"):
        strudel.build([shards[1], copy], preset="paper")


def test_new_text_under_an_old_name_is_taken(shards, tmp_path):
    model = strudel.build(shutil.copy(shards[0], tmp_path / "today.vrt"), preset="paper")
    assert len(strudel.add(model, shutil.copy(shards[1], tmp_path / "today.vrt")).manifest["inputs"]) == 2


def test_more_models_than_files_may_be_open(tmp_path):
    resource = pytest.importorskip("resource")
    strudel.build(["Tigers have stripes."], tmp_path / "model", preset="paper")
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (100, limits[1]))
    try:
        assert strudel.merge([tmp_path / "model"] * 110, allow_repeats=True).manifest["totals"]["tokens"] == 440
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)


def test_a_slim_model_is_refused(plain, shards, tmp_path):
    slim = rewritten(plain, tmp_path / "slim", lambda name, rows: None if name.startswith("counts") else rows)
    with pytest.raises(strudel.ModelError, match="is a slim model"):
        strudel.add(slim, shards[0])
    with pytest.raises(strudel.OptionError, match="nothing to merge"):
        strudel.merge([])


@pytest.mark.parametrize(
    ("table", "damage"),
    [
        ("counts", lambda rows: rows.reverse()),
        ("counts", lambda rows: rows.with_columns(pl.col("property") + 10**6)),
        ("counts", lambda rows: rows.drop("pattern")),
        ("counts", lambda rows: rows.cast({"count": pl.Int64})),
        ("words", lambda rows: rows.reverse()),
        ("types", lambda rows: rows.head(1)),
    ],
)
def test_damaged_counts_are_an_error(plain, tmp_path, table, damage):
    bad = rewritten(plain, tmp_path / "bad", lambda name, rows: damage(rows) if name.startswith(table) else rows)
    with pytest.raises(strudel.ModelError, match="damaged"):
        strudel.merge(bad)
