"""Dask, on a real scheduler with two worker processes on loopback, and URLs."""

import os
import shutil
import signal
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import polars as pl
import pytest

import strudel
from strudel.building import make_model
from strudel.count.settings import Settings
from strudel.read.inputs import Input, Reading, find_inputs
from strudel.resources import Resources
from strudel.urls import shown

distributed = pytest.importorskip("distributed")
fsspec = pytest.importorskip("fsspec")
PLAIN = {"preset": "paper", "examples": 2}
SMALL = Resources(2, block=8000, part=3000)


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    options |= {"scheduler_kwargs": {"dashboard_address": "127.0.0.1:0", "dashboard": False}}
    folder = str(tmp_path_factory.mktemp("workers"))
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, local_directory=folder, **options) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


def build(client, corpus, target):
    make_model(target, Settings.of(**PLAIN), SMALL, find_inputs(corpus, Reading()), client=client)
    return strudel.load(target)


def test_pieces_cover_every_block_once():
    from strudel.workers import cut_pieces

    inputs = [Input("", Path(__file__), Reading(), size) for size in (1000, 10, 0, 10, 140, 100)]
    shares = [[part.share for part in piece] for piece in cut_pieces(inputs, 4)]
    split = [[(0, turn, 4)] for turn in range(4)]
    assert shares == [*split, [(1, 0, 1), (2, 0, 1), (3, 0, 1)], [(4, 0, 1)], [(5, 0, 1)]]


def test_a_cluster_gives_the_same_model(client, shards, whole, content, run, tmp_path):
    run("build", shards[0].parent, "-o", tmp_path / "model", "--scheduler", client.scheduler.address)
    assert content(strudel.load(tmp_path / "model")) == content(whole)
    assert content(build(client, shards[0], tmp_path / "model")) == content(strudel.build(shards[0], **PLAIN))
    assert os.listdir(tmp_path) == ["model"]


def test_a_cluster_reads_and_writes_urls(client, shards, plain, content, tmp_path):
    # To Strudel, local:// is a remote file system like any other.
    model = build(client, f"local://{shards[0].parent}", f"local://{tmp_path}/model")
    assert content(model) == content(plain)
    assert os.listdir(tmp_path) == ["model"]


def test_a_cluster_goes_on_from_finished_pieces(client, shards, plain, content, tmp_path, monkeypatch):
    with monkeypatch.context() as patch, pytest.warns(match="are kept"), pytest.raises(ZeroDivisionError):
        patch.setattr("strudel.model.writing.write_model", lambda *_: 1 / 0)
        build(client, shards, tmp_path / "model")
    next(tmp_path.glob(".*/resume/*-run")).write_text("cut off")
    with pytest.warns(match="after 5 of 6 pieces"):
        assert content(build(client, shards, tmp_path / "model")) == content(plain)
    assert os.listdir(tmp_path) == ["model"]


def test_errors_cross_from_workers(client, shards, tmp_path):
    (bad := tmp_path / "bad.vrt").write_text(shards[0].read_text()[:3000].rpartition("\n")[0] + "\nshort\tNN\n")
    with pytest.raises(strudel.InputError, match=r"bad\.vrt, line \d+"), pytest.warns(match="are kept"):
        strudel.build([shards[1], bad], client=client, output=tmp_path / "model")
    with pytest.raises(strudel.OptionError, match="a stream"):
        strudel.build("-", client=client)
    # Each process has a memory:// of its own, as machines without a shared disk have.
    with pytest.raises(strudel.ClusterError, match="cannot see"):
        strudel.build(shards, "memory://apart/model", client=client)
    fsspec.filesystem("memory").pipe_file("apart/a.vrt", shards[0].read_bytes())
    with pytest.raises(strudel.InputError, match="has no such file"):
        strudel.build("memory://apart/a.vrt", client=client)


@pytest.mark.skipif(os.name != "posix", reason="needs SIGKILL")
@pytest.mark.parametrize("stage", ["count_piece", "work_on"])
def test_a_worker_is_killed_mid_run(client, shards, plain, content, tmp_path, stage):
    def doom():
        """The worker dies once it has done the work of its next task of that stage, before it can report it."""
        from strudel import workers

        owner, name = (workers, "spill") if stage == "count_piece" else (workers.SharedRuns, "open")
        work = getattr(owner, name)
        setattr(owner, name, lambda *arguments: (work(*arguments), os.kill(os.getpid(), signal.SIGKILL)))

    client.wait_for_workers(2)
    victim = min(client.nthreads())
    client.run(doom, workers=[victim])
    assert content(build(client, shards, tmp_path / "model")) == content(plain)
    assert victim not in client.nthreads()
    assert os.listdir(tmp_path) == ["model"]


def test_urls_without_a_cluster(shards, plain, content):
    memory = fsspec.filesystem("memory")
    for shard in shards:
        memory.pipe_file(f"corpus/{shard.name}", shard.read_bytes())
    strudel.build("memory://corpus/a.vrt", "memory://models/a", **PLAIN)
    strudel.build(["memory://corpus/b*", f"file://{shards[2]}"], "memory://models/b", **PLAIN)
    merged = strudel.merge(["memory://models/a", "memory://models/b"], "memory://models/a")
    assert content(merged, examples=False) == content(plain, examples=False)
    assert memory.find("models") == ["/models/a", "/models/b"]
    with pytest.raises(strudel.InputError, match=r"memory://nothing: .*no such file"):
        strudel.build("memory://nothing")
    with pytest.raises(strudel.ModelError, match="no such file"):
        strudel.load("memory://nothing")
    with pytest.raises(strudel.OptionError, match="not known"):
        strudel.build(shards, "nonsense://model")


def test_a_cluster_reads_what_one_machine_reads(client, demo_text, tmp_path):
    (folder := tmp_path / "corpus").mkdir()
    (folder / "picture.png").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(range(256)))
    pl.DataFrame({"text": demo_text.read_text().splitlines()}).write_parquet(folder / "texts.parquet")
    with pytest.warns(match="passed over 1 file"):
        here, there = strudel.build(folder, **PLAIN), build(client, f"local://{folder}", tmp_path / "model")
    assert there.manifest["fingerprint"] == here.manifest["fingerprint"]


def test_a_corpus_over_http(shards, plain, content):
    pytest.importorskip("aiohttp")
    handler = partial(SimpleHTTPRequestHandler, directory=shards[0].parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            urls = [f"http://127.0.0.1:{server.server_port}/{shard.name}" for shard in shards]
            assert content(strudel.build(urls, **PLAIN)) == content(plain)
        finally:
            server.shutdown()


def test_a_pattern_inside_an_archive(shards, plain, tmp_path):
    archive = shutil.make_archive(tmp_path / "corpus", "zip", shards[0].parent)
    assert strudel.build(f"zip://*.vrt::file://{archive}", **PLAIN).manifest["totals"] == plain.manifest["totals"]


def test_secrets_in_a_url_are_not_kept():
    assert shown("ftp://ann:s3cret@127.0.0.1/a.txt") == "ftp://127.0.0.1/a.txt"
    assert shown("https://127.0.0.1/a.txt?Signature=abc&x=1") == "https://127.0.0.1/a.txt"
    assert shown("notes/me@home?x=1.txt") == "notes/me@home?x=1.txt"
