"""Spilling, and builds that are killed, interrupted or out of room."""

import io
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import pytest

import strudel
from strudel.building import make_model
from strudel.count import runs
from strudel.count.journal import Journal
from strudel.count.settings import Settings
from strudel.files import replacing
from strudel.read.inputs import Input, Reading, find_inputs
from strudel.resources import Resources

posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and resource limits")
TINY = Resources(2, block=8000, lexicon=40_000, buffer=500, runs=100_000, part=3000)
DEFAULT = {"preset": "default", "examples": None}
PLAIN = {"preset": "paper", "examples": 2}


def build(shards, target, resources=TINY, **settings):
    make_model(target, Settings.of(**PLAIN | settings), resources, find_inputs(shards, Reading()))
    return strudel.load(target)


def interrupt(monkeypatch, shards, target, when, **settings):
    """Build until the journal's records are as `when` wants them."""
    add = Journal.add

    def stop(journal, *step):
        add(journal, *step)
        if when(journal.records):
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.warns(match="are kept in"), pytest.raises(KeyboardInterrupt):
        patch.setattr(Journal, "add", stop)
        build(shards, target, replace(TINY, threads=1), **settings)


@pytest.fixture
def copies(shards, tmp_path):
    return [Path(shutil.copy(shard, tmp_path)) for shard in shards]


def test_a_spilled_run_equals_one_pass(shards, whole, content, tmp_path, monkeypatch):
    written, spill = [], runs.spill
    monkeypatch.setattr(runs, "spill", lambda some, *rest: (written.append(len(some)), spill(some, *rest)))
    assert content(build(shards, tmp_path / "model", replace(TINY, runs=40_000), **DEFAULT)) == content(whole)
    assert len(written) > 1 and min(written) >= runs.FEW, "too many runs for one merge were added up first"
    assert os.listdir(tmp_path) == ["model"]


def test_a_build_goes_on_inside_a_file(shards, whole, content, tmp_path, monkeypatch):
    target = tmp_path / "model"
    interrupt(monkeypatch, shards, target, lambda records: records[0]["blocks"] > 10, **DEFAULT)
    with pytest.warns(match="going on"):
        interrupt(monkeypatch, shards, target, lambda records: records[1]["blocks"] > 10, **DEFAULT)
    with pytest.warns(match=r"going on from an unfinished build, after \d\d,\d\d\d tokens$"):
        assert content(build(shards, target, **DEFAULT)) == content(whole)
    assert os.listdir(tmp_path) == ["model"]


def test_finished_counting_is_not_repeated(shards, plain, content, tmp_path, monkeypatch):
    interrupt(monkeypatch, shards, tmp_path / "model", lambda records: records[2]["checksum"])
    with pytest.warns(match=f"after {plain.manifest['totals']['tokens']:,} tokens"):
        assert content(build(shards, tmp_path / "model")) == content(plain)


def test_the_clock_saves_a_build_that_never_spills(shards, tmp_path, monkeypatch):
    class Slow(io.BytesIO):
        def read(self, size):
            time.sleep(0.03)
            return super().read(20_000)

    monkeypatch.setattr("strudel.count.journal.stamp", lambda _: "unchanged")
    steps, add = [], Journal.add
    monkeypatch.setattr(Journal, "add", lambda *step: (steps.append(step), add(*step)))
    inputs = [Input("slow", Slow(shards[0].read_bytes()), Reading())]
    make_model(tmp_path / "model", Settings.of(**PLAIN), Resources(1, block=8000, checkpoint=0.01), inputs)
    assert len(steps) > 1


@pytest.mark.parametrize(("changed", "said"), [(0, "starting afresh.*a.vrt has changed"), (1, "past those.*b.vrt has")])
def test_a_changed_input_is_counted_again(copies, content, tmp_path, monkeypatch, changed, said):
    interrupt(monkeypatch, copies, tmp_path / "model", lambda records: records[1]["blocks"] > 10)
    before = copies[changed].stat()
    copies[changed].write_bytes(copies[changed].read_bytes().replace(b"bal", b"zal"))
    if os.name == "posix":
        os.utime(copies[changed], ns=(before.st_atime_ns, before.st_mtime_ns))
    with pytest.warns(match=said):
        assert content(build(copies, tmp_path / "model")) == content(strudel.build(copies, **PLAIN))


@pytest.mark.parametrize(
    ("order", "settings", "said"),
    [(-1, {}, "the list of inputs has changed"), (1, {"window": 2}, "settings"), (1, {"threshold": 3}, "going on")],
)
def test_other_inputs_or_settings_are_noticed(shards, content, tmp_path, monkeypatch, order, settings, said):
    interrupt(monkeypatch, shards, tmp_path / "model", lambda records: records[0]["blocks"] > 10)
    with pytest.warns(match=said):
        model = build(shards[::order], tmp_path / "model", **settings)
    assert content(model) == content(strudel.build(shards[::order], **PLAIN | settings))


@pytest.mark.parametrize("name", ["journal", "run-1"])
def test_damaged_working_files_are_not_trusted(shards, plain, content, tmp_path, monkeypatch, name):
    interrupt(monkeypatch, shards, tmp_path / "model", lambda records: records[1]["blocks"] > 10)
    path = next(tmp_path.glob(f".*/resume/{name}"))
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.warns(match="going on"):
        assert content(build(shards, tmp_path / "model")) == content(plain)


def test_a_stream_spills_but_leaves_nothing_to_resume(shards, tmp_path):
    stream = Input("<stdin>", io.BytesIO(shards[0].read_bytes() + b"short\tline\n"), Reading())
    with pytest.raises(strudel.InputError, match="line"):
        make_model(tmp_path / "model", Settings.of(**PLAIN), TINY, [stream])
    assert not os.listdir(tmp_path)


def test_two_builds_of_one_model_do_not_mix(shards, run, tmp_path):
    with replacing(tmp_path / "model") as draft:
        draft.write_text("first")
        assert "being written by another run" in run("build", shards[0], "-o", tmp_path / "model", status=1).stderr
    assert (tmp_path / "model").read_text() == "first"
    assert os.listdir(tmp_path) == ["model"]


@posix
def test_only_a_plain_file_is_replaced_and_no_link_is_followed(shards, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(strudel.DiskError, match="not a plain file"):
        strudel.build(shards[0], tmp_path / "pipe")
    (tmp_path / ".model.strudel-work").symlink_to(tmp_path)
    with pytest.raises(strudel.DiskError, match="in the way"):
        strudel.build(shards[0], tmp_path / "model")
    assert (tmp_path / "pipe").exists()


def start(shards, target):
    """A spilling build in a process of its own, which has just begun when this returns."""
    code = "import sys, test_resuming as t; print(flush=True); t.build(sys.argv[2:], sys.argv[1])"
    command = [sys.executable, "-c", code, target, *shards]
    process = subprocess.Popen(command, cwd=Path(__file__).parent, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    process.stdout.readline()
    return process


@posix
@pytest.mark.filterwarnings("ignore::strudel.StrudelWarning")
def test_kills_leave_a_whole_model_and_no_strays(shards, plain, content, tmp_path):
    target, chance = tmp_path / "model", random.Random(0)
    strudel.build(shards[0], target, **PLAIN)
    old = target.read_bytes()
    for steps in (1, 6, 12):
        with start(shards, target) as process:
            while process.poll() is None and not list(tmp_path.glob(f".*/resume/run-{steps}")):
                time.sleep(0.001)
            time.sleep(chance.random() / 100)
            process.send_signal(signal.SIGKILL)
        assert target.read_bytes() == old or content(strudel.load(target)) == content(plain)
    assert content(build(shards, target)) == content(plain)
    assert os.listdir(tmp_path) == ["model"]


@posix
@pytest.mark.parametrize("room", [0, 20_000, 60_000])
@pytest.mark.filterwarnings("ignore::strudel.StrudelWarning")
def test_no_room_is_one_line_and_loses_nothing(shards, plain, content, tmp_path, room):
    import resource

    (target := tmp_path / "model").write_text("old")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
    try:
        with pytest.raises(strudel.DiskError, match=r"^[^\n]*has room[^\n]*$"):
            build(shards, target)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert target.read_text() == "old"
    assert content(build(shards, target)) == content(plain)
    assert os.listdir(tmp_path) == ["model"]
