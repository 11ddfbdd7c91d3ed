import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from scipy import sparse
from sklearn.metrics import silhouette_score
from sklearn.preprocessing import normalize

import strudel
from strudel.analyse.categories import hierarchy
from strudel.analyse.partition import cluster, cluster_products, silhouette

WORLD = {
    "tiger": ("animal", "jungle", "stripes tails claws"),
    "lion": ("animal", "jungle", "manes tails claws"),
    "zebra": ("animal", "savanna", "stripes tails manes"),
    "car": ("vehicle", "garage", "wheels doors engines"),
    "truck": ("vehicle", "garage", "wheels doors trailers"),
    "wagon": ("vehicle", "barn", "wheels doors shafts"),
}


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    """A paper model in which each fact has one pattern."""
    sentences = ["zebra/NN/zebra with/IN/with tigers/NNS/tiger"]
    for name, (kind, place, parts) in WORLD.items():
        noun = f"{name}/NN/{name}"
        sentences += [f"{kind}s/NNS/{kind} such/JJ/such as/IN/as {noun}", f"{noun} in/IN/in {place}/NN/{place}"]
        sentences += [f"{noun} with/IN/with {part}/NNS/{part[:-1]}" for part in parts.split()]
    path = tmp_path_factory.mktemp("world") / "world.vrt"
    path.write_text(
        "".join(f"<s> {each} </s> " for each in sentences)
        .replace(" ", "\n")
        .replace("/s>", "|")
        .replace("/", "\t")
        .replace("|", "/s>")
    )
    with pytest.warns(strudel.StrudelWarning):
        return strudel.build(path, path.with_suffix(".strudel"), preset="paper", concepts=WORLD, threshold=0)


def test_a_dimension_is_a_property_with_its_commonest_type(world):
    found = world.vectors(["Lions", "car"])
    assert found.concepts == ["Lions", "car"]
    row = dict(zip(found.features, found.matrix.toarray()[0], strict=True))
    scores = dict(world.describe("lion").select("property", "score").rows())
    assert row["such_as+right+n_animal-n"] == scores["animal"]
    assert row["with+left+n_wheel-n"] == 0
    logs = world.vectors(["Lions", "car"], weighting="log").matrix
    assert logs.toarray() == pytest.approx(np.log1p(found.matrix.toarray()))


def test_ppmi_takes_its_margins_from_the_whole_model(world):
    total, lion = world.describe(top=None)["count"].sum(), world.vectors(["lion"], weighting="ppmi")
    assert lion.matrix[0, lion.features.index("with+left+n_mane-n")] == pytest.approx(np.log(total / (5 * 2)))


def test_svd_at_full_rank_keeps_dot_products(world):
    whole, reduced = world.vectors().matrix, world.vectors(dimensions=100).matrix
    assert reduced.shape == (6, 6)
    assert reduced @ reduced.T == pytest.approx((whole @ whole.T).toarray())


def test_exports_load_in_scipy_numpy_and_gensim(world, tmp_path):
    found = world.export_vectors(tmp_path / "v.npz")
    assert (sparse.load_npz(tmp_path / "v.npz") != found.matrix).nnz == 0
    assert np.load(tmp_path / "v.npz")["features"].tolist() == found.features
    dense = world.export_vectors(tmp_path / "d.npz", dimensions=3)
    assert np.array_equal(np.load(tmp_path / "d.npz")["matrix"], dense.matrix)
    world.export_vectors(tmp_path / "v.txt", ["tiger (big cat)", "car"])
    loaded = pytest.importorskip("gensim.models").KeyedVectors.load_word2vec_format(tmp_path / "v.txt")
    assert loaded.index_to_key == ["tiger_(big_cat)", "car"]
    assert loaded.vectors == pytest.approx(world.vectors(["tiger", "car"]).matrix.toarray())


@pytest.mark.parametrize("weighting", ["score", "log", "ppmi"])
def test_neighbours_have_the_cosines_of_the_vectors(world, weighting):
    rows, near = world.vectors(weighting=weighting), world.similar("tiger", weighting=weighting)
    cosines = dict(
        zip(rows.concepts, (rows.unit() @ rows.unit().T).toarray()[rows.concepts.index("tiger")], strict=True)
    )
    assert near["concept"].to_list() == ["lion", "zebra"]
    assert near["similarity"].to_list() == pytest.approx([cosines["lion"], cosines["zebra"]])
    assert set(near["shared"][0]) == {"animal", "jungle", "tail", "claw"}
    assert world.similarity("tiger", "lion", weighting=weighting) == pytest.approx(cosines["lion"])


def test_neighbours_can_be_kept_to_a_list(world):
    assert world.similar("tiger", among=["Zebras", "car", "tiger"])["concept"].to_list() == ["Zebras"]


def test_compare(world):
    rows = world.compare("tiger", "zebra").group_by("section", "concept").agg("property")
    assert {(section, concept): set(found) for section, concept, found in rows.rows()} == {
        ("shared", "both"): {"animal", "stripe", "tail"},
        ("distinct", "tiger"): {"jungle", "claw"},
        ("distinct", "zebra"): {"savanna", "mane"},
        ("link", "tiger"): {"zebra"},
        ("link", "zebra"): {"tiger"},
    }


def test_reverse_look_up(world):
    assert set(world.having("Stripes")["concept"]) == {"tiger", "zebra"}
    assert world.having("stripe-n", among=["lion", "Zebras"], relation="part")["concept"].to_list() == ["Zebras"]
    with pytest.raises(strudel.UnknownConceptError, match="no concept has"):
        world.having("stripe-v")


def test_categories_are_found_counted_and_named(world):
    found = world.categorize(WORLD)
    assert found.members.select("cluster", "name").rows() == [(1, "animal")] * 3 + [(2, "vehicle")] * 3
    wheel = found.properties.filter(property="wheel")
    assert wheel.select("cluster", "type", "relation", "members").rows() == [(2, "C_with_P", "part", 3)]
    assert found.hierarchy.rows() == [(3, 1, 2, 0, 6)]
    assert found.tree().splitlines()[2].startswith("└─ 2 vehicle: ")


def test_property_types_and_the_articles_typing(world):
    types = world.property_types(["lion", "car", "truck"], 3)
    assert sorted(types.groups.select("relation", "size", "types").rows()) == [
        ("category", 3, ["such_P_as_C"]),
        ("location", 3, ["C_in_P"]),
        ("part", 9, ["C_with_P"]),
    ]
    typed = world.categorize(WORLD, 2, types=types).properties.filter(cluster=1)
    relations = dict(typed.select("property", "relation").rows())
    assert [relations[each] for each in ("animal", "jungle", "zebra")] == ["category", "location", "related"]


def test_silhouette_hierarchy_and_the_choice_of_k():
    random = np.random.default_rng(0)
    labels = random.integers(5, size=60)
    rows = normalize(np.eye(12)[labels] + 0.15 * random.normal(size=(60, 12)))
    assert silhouette(rows, labels) == pytest.approx(silhouette_score(rows, labels, metric="cosine"))
    assert cluster(rows, None).max() == 4
    members = {node + 1: labels == node for node in range(5)}
    for node, left, right, mean, size in hierarchy(cluster_products(rows, labels)[1], np.bincount(labels)).rows():
        means = [(rows[members[a]] @ rows[members[b]].T).mean() for a in members for b in members if a < b]
        assert mean == pytest.approx(max(means))
        members[node] = members.pop(left) | members.pop(right)
        assert size == members[node].sum()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda model: model.similar("tigre"), "did you mean tiger"),
        (lambda model: model.similar("tiger", 0), "1 or more"),
        (lambda model: model.similar("tiger", weighting="embedding"), "no embedding"),
        (lambda model: model.vectors(weighting="tfidf"), "no weighting"),
        (lambda model: model.compare("tiger", "Tigers"), "same concept"),
        (lambda model: model.categorize(WORLD, 7), "from 1 to 6"),
        (lambda model: model.categorize(["tiger"]), "needs two"),
        (lambda model: model.categorize([]), "needs two"),
        (lambda model: model.property_types([]), "needs two"),
        (lambda model: model.vectors([], dimensions=3), "no vectors"),
        (lambda model: model.export_vectors("vectors.xlsx"), "must end in"),
    ],
)
def test_mistakes_are_named(world, call, message):
    with pytest.raises(strudel.StrudelError, match=message):
        call(world)


@pytest.mark.parametrize(("ending", "start"), [("png", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF")])
def test_plots(world, tmp_path, ending, start):
    pytest.importorskip("matplotlib")
    path, found = tmp_path / f"plot.{ending}", world.categorize([*WORLD, r"tiger ($\x$)"], 2)
    for draw, word in [
        (lambda: strudel.plots.properties(world, "tiger", path), b"C_with_P"),
        (lambda: strudel.plots.dendrogram(found, path), b"2 vehicle"),
        (lambda: strudel.plots.concept_map(found, path), b"wagon"),
        (lambda: strudel.plots.confusion(pl.DataFrame({"cluster": [0, 1], "bird": [1, 3]}), path), b"missing"),
    ]:
        draw()
        assert path.read_bytes().startswith(start)
        assert ending != "svg" or word in path.read_bytes()


def test_commands(world, run, tmp_path):
    model = ("-m", world.archive.path, "--format", "tsv")
    assert run("compare", "tiger", "lion", *model).stdout.startswith("section\tconcept\tproperty")
    assert "zebra\tstripe" in run("having", "stripe", *model).stdout
    assert run("categorize", *WORLD, "-k", 2, *model).stdout.startswith("concept\tcluster\tname\ttypicality\ntiger\t1")
    assert "must end in" in run("vectors", "-m", world.archive.path, "-o", world.archive.path, status=1).stderr


def test_similar_starts_without_scipy(world):
    code = "import sys, strudel.cli; print(strudel.load(sys.argv[1]).similar('car')[0, 0], 'scipy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code, world.archive.path]).split() == [b"truck", b"False"]
