"""The analyses that use the embedding, on a corpus with planted kinds."""

import random
from itertools import product

import numpy as np
import pytest

import strudel

KINDS = "bcdfghjk"


def words(kind, role, count):
    return [f"{kind}{role}{a}{b}" for a, b in product("aeiou", "lmnprt")][:count]


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    """Thirty nouns of each kind draw on its twenty adjectives. The bat is of two kinds, and the gnat is rare."""
    chance, lines = random.Random(0), []
    said = [(noun, chance.sample(words(kind, "y", 20), 14)) for kind in KINDS for noun in words(kind, "o", 30)]
    said += [("bat", words("b", "y", 12) + words("c", "y", 9)), ("gnat", words("d", "y", 1))]
    for noun, adjectives in said:
        lines += 3 * [f"<s>\n{each}\tJJ\t{each}\n{noun}\tNN\t{noun}\n.\tSENT\t.\n</s>\n" for each in adjectives]
    path = tmp_path_factory.mktemp("planted") / "corpus.vrt"
    path.write_text("".join(lines))
    return strudel.build(path, path.with_suffix(".strudel"))


def test_a_word_of_two_kinds_is_split_in_a_slim_model_too(planted, tmp_path):
    planted.slim(tmp_path / "slim.strudel")
    for model in planted, strudel.load(tmp_path / "slim.strudel"):
        senses = model.senses("bat", None).group_by("sense", "like").agg("property").sort("sense")
        assert [sorted(each) for each in senses["property"]] == [words("b", "y", 12), words("c", "y", 9)]
        assert [{noun[0] for noun in each} for each in senses["like"]] == [{"b"}, {"c"}]


def test_other_words_have_one_sense(planted):
    rows = planted.senses([*words("b", "o", 10), "gnat"], 2)
    assert rows["sense"].to_list() == [1] * 21


def test_likeness_is_measured_in_the_embedding(planted):
    names, rows = planted.embedding
    concept, similarity, shared = planted.similar("doal").row(0)
    assert similarity == pytest.approx(rows[names.index_of("doal")] @ rows[names.index_of(concept)], abs=1e-5)
    assert {word[0] for word in [concept, *shared]} == {"d"}


def test_a_concept_outside_the_embedding_falls_back_on_its_properties(planted):
    assert "gnat" not in planted.embedding[0]
    assert planted.similar("gnat")["shared"].to_list() == [["dyal"]] * 10
    found = planted.categorize(["gnat", "doal", "doam", "foal", "foam"], 2)
    assert found.members["cluster"].to_list() == [1, 1, 1, 2, 2]
    assert np.linalg.norm(found.vectors.matrix, axis=1) == pytest.approx(1, abs=1e-5)


def test_the_command(planted, run):
    lines = run("describe", "bat", "--senses", "--top", 1, "-m", planted.archive.path, "--format", "tsv").stdout
    assert [line.split("\t")[5] for line in lines.splitlines()] == ["sense", "1", "2"]
