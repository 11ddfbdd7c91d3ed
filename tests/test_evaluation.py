import subprocess
import sys
from collections import Counter
from itertools import permutations

import numpy as np
import polars as pl
import pytest
from scipy import stats

import strudel
from strudel import _core, baselines, evaluate
from strudel.read import gold
from strudel.read.inputs import Reading, find_inputs

pytestmark = pytest.mark.filterwarnings("ignore::strudel.StrudelWarning")

NORMS = """concept,feature,pf
tiger,has stripes,20
tiger,is an animal,10
lion,is an animal,15
lion,has a mane,12
car,has wheels,9
bus,has wheels,7
bus,used for passengers,3
"""
PARSED = [
    [("big", "JJ", 2), ("tiger", "NN", 3), ("hunt", "VBZ", 0), ("small", "JJ", 5), ("deer", "NN", 3)],
    [("my", "PRP$", 2), ("car", "NN", 3), ("need", "VBZ", 0), ("fuel", "NN", 3)],
]


@pytest.fixture
def save(tmp_path):
    def save(text, name="gold.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return save


@pytest.fixture
def people(save):
    return baselines.norms(save(NORMS, "norms.csv"))


@pytest.fixture
def parsed(save):
    line = "{0}\t{1}\t{1}\t_\t{2}\t_\t{3}\tdep\t_\t_\n".format
    text = "".join("".join(line(at, *token) for at, token in enumerate(each, 1)) + "\n" for each in PARSED)
    return save(text * 50, "parsed.conllu")


def test_precision_worked_by_hand(save, people):
    listed = save(
        "concept\tproperty\ntiger\tblack stripe\ntiger\tstriped\nlion\tmane-n\nlion\tanimal\ncar\tred\n", "t.tsv"
    )
    result = evaluate.properties({"ours": listed, "people": people}, save(NORMS), top=2)
    ours, theirs = [0, 0, 100, 50], [100, 50, 100, 100]
    assert result.items["precision"].to_list() == ours + theirs
    assert result.summary.row(0)[:5] == ("ours", 4, 3, 37.5, pytest.approx(np.std(ours, ddof=1)))
    assert result.summary.row(1)[-2:] == pytest.approx(tuple(stats.ttest_rel(ours, theirs)))


def test_same_figures_as_the_reference_scorer(shared, tmp_path):
    model = strudel.build(shared / "tagged/ewt-train.conllu.zst", preset="paper", threshold=3)
    model.export(tmp_path / "top.tsv", top=10)
    norms = shared / "gold/mcrae-dev.tsv"
    expected = subprocess.check_output([sys.executable, shared / "score-norms", norms, tmp_path / "top.tsv"], text=True)
    for row in evaluate.properties({"model": model, "table": tmp_path / "top.tsv"}, norms).summary.to_dicts():
        line = "concepts {concepts} covered {covered} precision {precision:.1f} distinctive {distinctive:.1f}"
        assert line.format(**row) == expected.strip()


def test_a_missing_noun_counts_as_wrong(save, people):
    result = evaluate.categories(people, save("word,category\ntiger,a\nLions,a\ncar,v\nbus,v\nship,v\n,v\n"))
    assert result.summary.row(0) == ("NORMS", 5, 4, 2, 80, 100)
    assert result.confusion().rows() == [(0, 0, 1), (1, 2, 0), (2, 0, 2)]


def test_a_missing_pair_gets_the_median(save, people):
    ratings = "car-n bus-n 9\ntiger-n lion-n 8\ntiger-n car-n 1\nship-n boat-n 10\nrun-v go-v 5\n"
    row = evaluate.similarity(people, save(ratings)).summary.row(0)
    assert row == ("NORMS", 4, 3, pytest.approx(stats.spearmanr([9, 8, 1, 10], [3, 2, 1, 2])[0]), pytest.approx(1))


def test_types(save):
    text = "Animals such as the tiger. The tiger has stripes. The lion has claws. Trucks have wheels."
    model = strudel.build(save(text, "corpus.txt"), preset="paper", threshold=0)
    pairs = (
        "tiger-n\tx\thyper\tanimal-n\ntiger-n\tx\tmero\tstripes-n\nlion-n\tx\tmero\tclaw-n\nlion-n\tx\tmero\tmane-n\n"
    )
    result = evaluate.types(model, save(pairs + "lion-n\tx\tcoord\ttiger-n\n"))
    assert result.summary.row(0) == ("Strudel", 4, 3, 2, 75, 100, 75, 100)


def test_gold_files_as_people_save_them(save):
    plain = gold.read_norms(save(NORMS))
    messy = "\ufeffMy norms;;\n\n" + NORMS.replace(",", ";").replace("tiger", "Tiger ").replace("20", "20,0")
    assert gold.read_norms(save(messy)).equals(plain)


@pytest.mark.parametrize(
    ("read", "text", "message"),
    [
        (gold.read_norms, "concept,feature\ntiger,roars\n", "no count column"),
        (gold.read_norms, "concept,feature,pf\ntiger,roars,many\n", "line 2: the count many"),
        (gold.read_norms, "concept;feature;pf\ntiger;roars;1,234\n", "line 2: the count 1,234"),
        (gold.read_norms, "concept,feature,pf\ntiger,,3\n", "line 2: the feature is missing"),
        (gold.read_categories, "word,class\nbat,tool\nbat,animal\n", "line 3: bat has a second category"),
        (gold.read_relations, "bat,wing,bit\n", "no row has one of the relations"),
        (gold.read_ratings, "", "no rows"),
    ],
)
def test_mistakes_in_gold_files_are_named(save, read, text, message):
    with pytest.raises(strudel.InputError, match=message):
        read(save(text))


@pytest.mark.parametrize(("threads", "block", "lexicon"), [(1, None, None), (3, 100, 1)])
def test_context_counts_do_not_depend_on_how_the_work_is_split(parsed, threads, block, lexicon):
    def count(function, *arguments):
        corpus = _core.Corpus(find_inputs(parsed, Reading()), block=block, lexicon=lexicon)
        return function(corpus, *arguments, threads, lambda *_: None)

    words = ["big-j", "tiger-n", "hunt-v", "small-j", "deer-n", "car-n", "need-v", "fuel-n"]
    assert dict(pl.DataFrame(count(_core.count_words)).group_by("word").sum().rows()) == dict.fromkeys(words, 50)
    assert count(_core.count_contexts, ["big-j"], words, None).tolist() == [0, 300, 150, 0, 100, 0, 0, 0]
    near = Counter(pair for each in (range(5), range(5, 8)) for pair in permutations(each, 2))
    expected = [50 * near[a, b] * (abs(a - b) <= 2) for a in range(8) for b in range(8)]
    assert count(_core.count_contexts, words, words, 2).tolist() == expected


def test_dv_ranks_near_words_first_and_needs_a_parse(parsed, demo_text):
    assert baselines.dv(parsed, ["tiger"]).describe("Tigers", 2)["property"].to_list() == ["big", "hunt"]
    with pytest.raises(strudel.InputError, match="no dependency parse"):
        baselines.dv(demo_text)


def test_svd_gives_nearest_words_and_survives_saving(demo_text, tmp_path):
    built = baselines.svd(demo_text, least=2, dimensions=20)
    built.save(tmp_path / "svd")
    loaded = baselines.load(tmp_path / "svd")
    assert loaded.describe().equals(built.describe())
    concept, noun, score = loaded.describe().filter(pos="n").select("concept", "property", "score").row(0)
    rows = loaded.space([concept, noun]).unit()
    assert rows[0] @ rows[1] == pytest.approx(score, abs=1e-5)


def test_av_counts_attributes_and_values(save):
    text = "The size of the car is odd.\n" * 9 + "A red apple was here.\n" * 9 + "The size of a car is odd.\n"
    built = baselines.av(save(text, "corpus.txt"))
    assert built.describe().rows() == [("apple", "red", "j", 1.5), ("car", "size", "n", 1.5)]
    assert built.space().features == ["attribute_size-n", "value_red-j"]


def test_commands(save, run, tmp_path):
    run("baseline", "norms", save(NORMS), "-o", tmp_path / "people")
    shown = run("evaluate", "properties", save(NORMS), "-m", tmp_path / "people", "--top", 1, "--format", "csv").stdout
    assert shown.splitlines()[1].endswith("people,4,4,100.0,0.0,0.0")
    assert (
        "no type sketches"
        in run("evaluate", "types", save("car,wheel,part"), "-m", tmp_path / "people", status=1).stderr
    )


def test_columns_is_a_reading_option_of_baselines_too(shards):
    told = baselines.svd(shards[0], least=2, dimensions=5, columns="form,tag,lemma")
    assert told.describe().equals(baselines.svd(shards[0], least=2, dimensions=5).describe())
