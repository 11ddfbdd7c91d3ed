"""The default preset's lists, their evidence, and the ranker."""

import numpy as np
import polars as pl
import pytest
from Stemmer import Stemmer

import strudel
from strudel.analyse import fitting
from strudel.score.pairs import ranks
from strudel.score.salience.known import Known
from strudel.score.salience.peers import Peers
from strudel.score.salience.ranker import Ranker

GIRAFFES = [
    "Giraffes have long necks. The long neck of a giraffe is strong. We saw a giraffe with a long neck.",
    "The giraffe's long neck helps. The giraffe has a tail. Horses have tails and manes.",
]


def glosses(model, concept):
    return set(model.describe(concept, None)["gloss"])


def test_a_small_corpus_gives_useful_lists(demo):
    best = {concept: set(demo.describe(concept)["property"]) for concept in ("tiger", "knife", "banana")}
    assert {"stripe", "jungle"} <= best["tiger"]
    assert {"blade", "cut"} <= best["knife"]
    assert {"fruit", "yellow"} <= best["banana"]


def test_glosses(demo):
    assert {"has stripes", "is an animal"} <= glosses(demo, "tiger")
    assert "used for cutting" in glosses(demo, "knife")
    assert "made of glass" in glosses(demo, "bottle")
    assert glosses(demo, "penguin") & {"cannot fly", "does not fly"}


def test_a_negated_property_has_its_own_name(demo):
    assert {name for name in demo.describe("penguin", None)["property"] if "fly" in name} == {"not fly"}


def test_phrases(demo):
    assert "fur" in set(demo.describe("Polar bears")["property"])
    assert "polar" not in set(demo.describe("polar bear", None)["property"])
    rows = strudel.build(iter(GIRAFFES)).describe("giraffe")
    assert rows.filter(property="long neck")["count", "relation"].row(0) == (4, "part")
    assert not {"neck", "long"} & set(rows["property"])


def test_a_stem_is_in_a_list_once(demo):
    for _, names in demo.describe(top=None).group_by("concept").agg("property").rows():
        stems = Stemmer("english").stemWords([word for name in names for word in name.removeprefix("not ").split()])
        assert len(stems) == len(set(stems))


def test_the_order_can_be_the_log_likelihood_ratio(demo):
    rows = demo.describe("tiger", order="llr")
    assert rows["llr"].is_sorted(descending=True)
    assert rows["score"].to_list() == rows["llr"].to_list()
    assert demo.describe("tiger")["score"].is_sorted(descending=True)


def test_a_concept_list_does_not_change_a_description(demo, demo_text):
    with pytest.warns(strudel.StrudelWarning, match="never occur.*unicorn"):
        listed = strudel.build(demo_text, concepts=["Tigers", "unicorn"])
    assert listed.manifest["fingerprint"] == demo.manifest["fingerprint"]


def test_examples_point_at_their_lines_and_words(demo, demo_text):
    lines = demo_text.read_text(encoding="utf-8").splitlines()
    rows = demo.examples(None, top=50)
    assert rows.group_by("concept", "property").len()["len"].max() == 3
    assert set(rows["concept", "property"].rows()) == set(demo.describe(top=50)["concept", "property"].rows())
    assert all(sentence in lines[line - 1] for sentence, line in rows["sentence", "line"].rows())
    for row in demo.examples("tiger", "stripes").iter_rows(named=True):
        assert row["sentence"][row["concept_start"] : row["concept_end"]].lower() in ("tiger", "tigers")
        assert row["sentence"][row["property_start"] : row["property_end"]] == "stripes"


def test_no_sentences_are_kept_if_none_are_wanted(demo_text):
    model = strudel.build(demo_text, examples=0)
    assert not model.archive.parts("examples")
    with pytest.raises(strudel.ModelError, match="holds no sentences"):
        model.examples("tiger")


def test_a_concordance_has_as_many_rows_as_the_model_counted(demo):
    for concept, name, pos, count in demo.describe(["tiger", "polar bear", "penguin"], 7)[
        "concept", "property", "pos", "count"
    ].rows():
        assert len(demo.concordance(concept, f"{name}-{pos}")) == count
    assert len(strudel.build(iter(GIRAFFES)).concordance("giraffe", "long neck", iter(GIRAFFES))) == 4


def test_inferred_properties_come_only_when_asked_for_and_marked(demo):
    plain, both = demo.describe(top=None), demo.describe(top=None, inferred=True)
    assert plain["count"].min() >= 1
    assert (
        both.filter(~pl.col("inferred"))
        .drop("inferred")
        .sort("concept", "property")
        .equals(plain.sort("concept", "property"))
    )
    borrowed = both.filter("inferred")
    assert set(borrowed["count"]) == {0}
    assert borrowed.join(plain, on=["concept", "property"]).is_empty()
    assert borrowed.filter(concept="penguin", property="fly").is_empty()


def test_a_slim_copy_describes_alike_and_holds_no_sentence_or_path(demo, tmp_path):
    demo.slim(tmp_path / "slim.strudel", top=5, most=30, about="A demo.")
    slim = strudel.load(tmp_path / "slim.strudel")
    columns = ["property", "gloss", "count", "sketch"]
    assert slim.describe("tiger")[columns].equals(demo.describe("tiger", 5)[columns])
    assert (len(slim.concepts), slim.has_examples, slim.info()["about"]) == (30, False, "A demo.")
    assert [each["name"] for each in slim.info()["inputs"]] == ["demo.txt"]
    with pytest.raises(strudel.OptionError, match="the model itself"):
        demo.slim(demo.archive.path)


def test_users_can_fit_their_own_ranker(demo, run, tmp_path):
    verbs = demo.describe(top=None).filter(pos="v")
    verbs.select("concept", feature="property", count=10).write_csv(tmp_path / "norms.csv")
    run("fit", tmp_path / "norms.csv", "-m", demo.archive.path, "-o", tmp_path / "verbs.json")
    run("merge", demo.archive.path, "--ranker", tmp_path / "verbs.json", "-o", tmp_path / "verbs.strudel")
    model = strudel.load(tmp_path / "verbs.strudel")
    assert set(model.describe(["tiger", "knife"], 2)["pos"]) == {"v"}
    assert model.manifest["fingerprint"] != demo.manifest["fingerprint"]
    assert strudel.merge(model).describe("tiger").equals(model.describe("tiger"))


def test_our_trees_predict_as_scikit_learn_does():
    from sklearn.ensemble import HistGradientBoostingClassifier

    values = np.random.default_rng(0).integers(0, 20, (500, 2)).astype(np.float32)
    salient = values[:, 0] > values[:, 1]
    features, schedule = {"count": values[:, 0], "other": values[:, 1]}, {"max_iter": 20}
    trees = fitting.boost(pl.DataFrame(features).with_columns(concept=0, property=0, salient=salient), schedule)
    booster = HistGradientBoostingClassifier(**fitting.BOOSTING, **schedule, random_state=0).fit(values, salient)
    stored = Ranker.parse(Ranker(trees, trees).dumps()).second
    assert stored.predict(features) == pytest.approx(booster.predict_proba(values)[:, 1], abs=1e-3)


@pytest.mark.parametrize("content", ["", "[]", '{"first": {"features": ["a"], "trees": [[[0, 1, 0, 0]]]}}'])
def test_a_damaged_ranker_is_refused(content, demo_text, tmp_path):
    (tmp_path / "bad.json").write_text(content)
    with pytest.raises(strudel.InputError, match="not a ranker"):
        strudel.build(demo_text, ranker=tmp_path / "bad.json")


def test_ranks_by_hand():
    assert ranks(np.array([0, 0, 0, 0, 1, 1]), np.array([-1, 2, -0.0, 0, -3, -2])).tolist() == [3, 0, 1, 2, 1, 0]


def test_the_lists_leave_out_the_evaluation_concepts(shared, demo_text):
    lists = pl.read_csv(demo_text.parents[1] / "training/salience/feature-lists.tsv", separator="\t", quote_char=None)
    held_out = (shared / "gold/evaluation-concepts.txt").read_text().split()
    plain = {word.replace("-", " ").replace("_", " ").removesuffix("s") for word in held_out}
    assert not {concept.replace("-", " ").removesuffix("s") for concept in lists["concept"]} & plain


def test_a_noun_takes_an_article_if_the_corpus_gives_it_one():
    texts = ["A fox has a tail. A wolf has a tail. A fox has fur. A wolf has fur. Its tail is long. Its fur is red."]
    texts += ["The otter's tail is flat. The otter's fur is thick."]
    assert {"has a tail", "has fur"} <= glosses(strudel.build(iter(texts)), "otter")


def test_the_best_attested_word_stands_for_its_stem():
    texts = [
        "Zebras have stripes. A zebra has black stripes. The stripes of a zebra help. We saw a black-striped zebra."
    ]
    names = strudel.build(iter(texts)).describe("zebra", None)["property"]
    assert [name for name in names if "strip" in name] == ["stripe"]


def test_the_bundled_tiger_has_its_stripes_and_its_jungle():
    assert {"stripe", "jungle"} <= set(strudel.load().describe("tiger")["property"])


def test_peers_by_hand():
    """References 0 and 1 share both their properties, and 2 shares one with them."""
    known = Known.of([(np.array([2, 2, 2]), np.uint32([1, 2, 1, 2, 2, 3]), np.full((6, 8), 255, np.uint8))], 4)
    near = Peers(known).find(np.array([0, 0]), np.uint32([1, 2]), np.ones(2), np.array([0]))
    assert near.references[0, :2].tolist() == [1, 2]
    assert near.weights[0, 0] == pytest.approx(1) and 0 < near.weights[0, 1] < 0.5 and not near.weights[0, 2:].any()
