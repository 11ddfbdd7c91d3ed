"""Threads and forked processes."""

import gc
import multiprocessing
import os
import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest

import strudel

pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
forks = pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")
PLAIN = {"preset": "paper", "examples": 2}
INHERITED = {}


def forked(work, *arguments, processes=1):
    with multiprocessing.get_context("fork").Pool(processes) as pool:
        return pool.starmap_async(work, [arguments] * processes, chunksize=1).get(60)


def test_threads_build_query_and_save_side_by_side(shards, plain, content, tmp_path):
    plain.save(tmp_path / "shared")
    shared = strudel.load(tmp_path / "shared")

    def work(_):
        shared.save(tmp_path / "copy")
        return content(strudel.build(shards, threads=2, **PLAIN)), shared.describe("bal").rows()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(4))) == [(content(plain), plain.describe("bal").rows())] * 4
    assert sorted(os.listdir(tmp_path)) == ["copy", "shared"]


def use_everything(shards):
    model = INHERITED.pop("model")
    with pytest.raises(strudel.UnknownConceptError), pytest.warns(strudel.StrudelWarning, match="not found"):
        model.describe(["bal", "unheard"])
        model.describe("unheard")
    answers = model.describe("bal").rows(), "bal" in model, len(model.concepts)
    return answers, strudel.add(strudel.build((shard for shard in shards[:2]), **PLAIN), shards[2])


@forks
def test_a_forked_child_builds_and_queries_after_its_parent_did(shards, plain, content):
    INHERITED["model"] = plain
    [(answers, model)] = forked(use_everything, shards)
    assert answers == (plain.describe("bal").rows(), True, len(plain.concepts))
    assert content(model, examples=False) == content(plain, examples=False)


def read_often():
    archive = INHERITED["model"].archive
    return {hash(tuple(map(archive.read, archive.names()))) for _ in range(100)}


@forks
def test_forked_children_share_an_open_model(plain):
    INHERITED["model"] = plain
    assert forked(read_often, processes=3) == [read_often()] * 3


def drop_model():
    INHERITED.clear()
    gc.collect()


@forks
def test_a_child_does_not_delete_a_temporary_model(shards):
    INHERITED["model"] = strudel.build(shards[0], **PLAIN)
    path = INHERITED["model"].archive.path
    forked(drop_model)
    assert path.exists()
    drop_model()
    assert not path.parent.exists()


def test_a_pickled_model_is_never_quietly_another(shards, tmp_path):
    pickled = pickle.dumps(strudel.build(shards[0], tmp_path / "model", **PLAIN))
    assert "bal" in pickle.loads(pickled)
    strudel.build(shards[1], tmp_path / "model", **PLAIN)
    with pytest.raises(strudel.ModelError, match="has been replaced"):
        pickle.loads(pickled)
