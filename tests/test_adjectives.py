"""Adjective classes from text to table, in Python and on the command line."""

import io
import itertools
import zipfile

import polars as pl
import pytest
from typer.testing import CliRunner

import strudel
from strudel.cli import commands

GROUPS = {
    "colour": ("red green yellow", "banana apple leaf shirt"),
    "size": ("big small huge", "house ship city army"),
    "taste": ("sweet sour bitter", "wine sauce juice drink"),
}
CLASSES = {frozenset(adjectives.split()) for adjectives, _ in GROUPS.values()}
METHODS = ["default", "kmeans", "rooth", "lex", "bidir-leaf", "bidir-topmost"]


def partition(table):
    return {frozenset(words) for words in table.group_by("cluster").agg("adjective")["adjective"]}


def run(*arguments):
    result = CliRunner().invoke(commands(), [*map(str, arguments), "--format", "tsv"], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return pl.read_csv(io.StringIO(result.stdout), separator="\t") if result.stdout else None


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    lines = []
    for attribute, (adjectives, nouns) in GROUPS.items():
        for adjective, noun in itertools.product(adjectives.split(), nouns.split()):
            lines += [f"We saw the {adjective} {noun}.", f"The {noun} is {adjective}."] * 3
            if attribute != "taste":
                lines += [f"It is {adjective} in {attribute}.", f"It has a {adjective} {attribute}."]
    path = tmp_path_factory.mktemp("adjectives") / "corpus.txt"
    path.write_text("\n\n".join(lines))
    return path


@pytest.fixture(scope="module")
def counts(corpus):
    return strudel.AdjectiveCounts.from_corpus(corpus)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The soup is very hot.", {("hot", "predicate", "soup")}),
        ("It is red in colour.", {("red", "attribute", "colour")}),
        ("It is common in winter.", set()),
        ("Is it hot or cold?", {("hot", "alternative", "cold")}),
        ("It was hot and we were tired.", {("hot", "sentence", "tired")}),
        ("Big red balls bounce.", {("big", "stacked", "red"), ("big", "outer", "ball"), ("red", "modifier", "ball")}),
    ],
)
def test_the_grammar(tmp_path, text, expected):
    (tmp_path / "text.txt").write_text(text)
    assert set(strudel.AdjectiveCounts.from_corpus(tmp_path / "text.txt").table.drop("count").rows()) == expected


def test_classes_have_names_and_nouns(counts):
    found = strudel.adjectives(counts)
    assert partition(found.adjectives) == CLASSES
    about = {adjectives[0]: (name, set(nouns)) for _, name, _, adjectives, nouns in found.classes.rows()}
    assert about["green"] == ("colour", {"banana", "apple", "leaf", "shirt", "colour"})
    assert (about["big"][0], about["bitter"][0]) == ("size", None)


@pytest.mark.filterwarnings("ignore:Number of distinct clusters")
@pytest.mark.parametrize("method", METHODS)
def test_every_method_gives_its_tables(corpus, counts, method):
    table = run("adjectives", corpus, "--method", method, "--threads", 1)
    found = strudel.adjectives(counts, method, threads=3)
    assert table.columns[:2] == ["adjective", "cluster"]
    assert table[:, :2].rows() == found.adjectives[:, :2].rows()
    assert set(table["adjective"]) == set().union(*CLASSES)
    assert (found.pairs is not None, found.tree is not None) == (method in ("rooth", "lex"), "bidir" in method)


def test_pairs_use_the_numbers_of_the_classes(corpus):
    options = "--method", "rooth", "-k", 3, "--set", "n_chains=8", "--set", "alpha=1.5"
    classes, pairs = (run("adjectives", corpus, *options, "--show", view) for view in ("adjectives", "pairs"))
    assert partition(classes) == CLASSES
    assert set(pairs.select("adjective", "cluster").rows()) == set(classes[:, :2].rows())


def test_the_tree_and_the_noun_classes(corpus):
    tree, nouns = (run("adjectives", corpus, "--method", "bidir-topmost", "--show", view) for view in ("tree", "nouns"))
    assert partition(tree.drop_nulls("adjective").rename({"parent": "cluster"})) == CLASSES
    assert nouns.filter(pl.col("noun").is_in(["wine", "juice"]))["cluster"].n_unique() == 1


def test_a_list_keeps_its_order_and_spelling(counts):
    with pytest.warns(strudel.StrudelWarning, match="1 of the listed adjectives .*: purple"):
        found = strudel.adjectives(counts, words=["Sour", "big", "purple", "sweet", "sour"])
    assert found.adjectives[:, :2].rows() == [("Sour", 1), ("big", 0), ("sweet", 1), ("sour", 1)]
    assert len(strudel.adjectives(counts, words=["red"]).classes) == 1


@pytest.mark.parametrize("separator", ["\t", ",", ";"])
def test_a_table_of_pairs(tmp_path, counts, separator):
    pairs = counts.table.filter(link="modifier").select(Noun="word", Adjective="adjective", Count="count")
    pairs.write_csv(tmp_path / "pairs.csv", separator=separator, include_bom=True, line_terminator="\r\n")
    assert partition(run("adjectives", "--pairs", tmp_path / "pairs.csv")) == CLASSES
    assert partition(strudel.adjectives(pairs.drop("Count"), min_count=1).adjectives) == CLASSES


def test_counts_as_programs_write_them(tmp_path):
    (tmp_path / "pairs.txt").write_text("hot soup 1e+05\nHot soup 2.0\nhot soup 1.2E+03\n")
    assert strudel.AdjectiveCounts.from_pairs(tmp_path / "pairs.txt").table["count"].to_list() == [101_202]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("adjective,noun,weight\nhot,soup,3\n", "head them"),
        ("hot soup 3 4\n", "line 1: too many columns"),
        ("hot;soup;1.000\n", "digits alone"),
        ("adjective,noun,count\nhot,soup,many\n", "pair 1 .* needs"),
        ("adjective,noun,count\nhot,soup,1\nhot,tea,-1\n", "pair 2 .* needs"),
        ("adjective,noun\nhot,\n", "pair 1 .* needs"),
        ("", "is empty"),
    ],
)
def test_bad_tables(tmp_path, text, message):
    (tmp_path / "pairs.csv").write_text(text)
    with pytest.raises(strudel.InputError, match=message):
        strudel.AdjectiveCounts.from_pairs(tmp_path / "pairs.csv")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "best"}, "no method best"),
        ({"k": 3}, "finds the number of classes itself"),
        ({"method": "lex", "k": 99}, "only 9 adjectives"),
        ({"method": "lex", "k": 0}, "must be 1 or more"),
        ({"method": "lex", "alpha": -1}, "alpha is -1"),
        ({"alpha": 1}, "no setting alpha; it takes threshold"),
        ({"min_count": 1000}, "lower --min-count"),
        ({"words": ["purple"]}, "check the list"),
    ],
)
def test_bad_options(counts, options, message):
    with pytest.raises(strudel.StrudelError, match=message):
        strudel.adjectives(counts, **options)


def test_classes_from_a_model_and_saved_in_it(tmp_path, corpus):
    path = tmp_path / "toy.strudel"
    before = strudel.build(corpus, path, preset="paper", threshold=0)
    with pytest.raises(strudel.ModelError, match="--save"):
        before.attributes("banana")
    assert partition(run("adjectives", "-m", path)) == CLASSES
    for _ in range(2):
        run("adjectives", corpus, "--save", path)
    after = strudel.load(path)
    assert after.describe().equals(before.describe())
    assert strudel.adjectives(after).adjectives.equals(strudel.adjectives(corpus).adjectives)
    rows = run("describe", "banana", "wine", "-m", path, "--by-attribute").rows()
    assert [(concept, name, set(words.split(", "))) for concept, name, words, _ in rows] == [
        ("banana", "colour", {"red", "green", "yellow"}),
        ("wine", None, {"sweet", "sour", "bitter"}),
    ]


def test_a_model_without_its_counts(tmp_path, corpus):
    full = strudel.build(corpus, preset="paper", threshold=0).archive
    with zipfile.ZipFile(tmp_path / "slim.strudel", "w") as slim:
        for name in full.names():
            if not name.startswith("counts/"):
                slim.writestr(name, full.read(name))
    with pytest.warns(strudel.StrudelWarning, match="best properties"):
        assert partition(run("adjectives", "-m", tmp_path / "slim.strudel")) == CLASSES


def test_k_by_the_gap_statistic(corpus):
    with pytest.warns(strudel.StrudelWarning, match="k = 3"):
        assert partition(run("adjectives", corpus, "--method", "kmeans", "-k", "gap")) == CLASSES


def test_evaluation_worked_by_hand(tmp_path):
    gold = tmp_path / "gold.txt"
    gold.write_text("HEAT hot soup\nHEAT hot tea\n\nHEAT cold tea\nMOOD cold look\nMOOD glad face\nSIZE big car\n")
    found = pl.DataFrame({"adjective": ["hot", "cold", "other"], "cluster": [7, 7, 7]})
    triple, adjective = strudel.evaluate.adjectives(found, gold).rows()
    # Of 15 pairs of triples, 4 share an attribute, 6 a cluster and 3 both; 2 share an adjective, 1 of them rightly.
    assert triple == pytest.approx(("triple", 6, 4 / 6, 11 / 15, 1.4 / 3.4, 11 / 15, (1 - 8 / 15) / (3 - 8 / 15)))
    # The tie for cold goes to HEAT, so the one pair is right.
    assert adjective == pytest.approx(("adjective", 4, 0.5, 1, 1, 5 / 6, 0))
    gold.write_text("HEAT hot soup\nHEAT hot\n")
    with pytest.raises(strudel.InputError, match="'HEAT hot' needs"):
        strudel.evaluate.adjectives(found, gold)


def test_the_evaluate_command(tmp_path, corpus):
    triples = [f"{name} {word} thing\n" for name, (words, _) in GROUPS.items() for word in words.split()]
    (tmp_path / "gold.txt").write_text("".join(triples))
    assert run("evaluate", "adjectives", tmp_path / "gold.txt", corpus)["ari"].to_list() == [1, 1]


def test_the_singleton_baseline_on_heiplas(shared):
    nothing = pl.DataFrame(schema={"adjective": pl.String, "cluster": pl.Int64})
    scores = strudel.evaluate.adjectives(nothing, shared / "gold/heiplas-dev.txt")
    assert scores["ari"].to_list() == scores["singleton_ari"].to_list() == pytest.approx([0.231, 0], abs=5e-4)
