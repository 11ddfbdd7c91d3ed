"""The memory budget."""

import subprocess
import sys

import pytest

import strudel
from strudel import resources
from strudel.resources import MB, Resources, parse_memory


@pytest.mark.parametrize("text", ["1.5G", "1536M", "1.5 GiB", "1536mb", " 1.5g ", str(1536 * MB), 1536 * MB])
def test_sizes_as_people_write_them(text):
    assert parse_memory(text) == 1536 * MB


@pytest.mark.parametrize("text", ["", "lots", "-1G", "1,5G", "2X", "9" * 400])
def test_other_sizes_are_refused(text):
    with pytest.raises(strudel.OptionError, match="such as 512M"):
        parse_memory(text)


def test_a_budget_that_is_too_small_is_refused_before_any_work(run, tmp_path, demo_text):
    said = run("build", demo_text, "-o", tmp_path / "model", "--memory", "512", status=1).stderr
    assert said == "error: a memory budget of 512 bytes is too small; give at least 256M\n"
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("memory", [256, 512, 4096, 500_000])
@pytest.mark.parametrize("threads", [1, 2, 64])
@pytest.mark.filterwarnings("ignore:.*feeds")
def test_the_sizes_fit_the_budget(memory, threads):
    sizes = Resources.of(threads, memory * MB)
    assert (
        sizes.threads * (resources.TAGGER + sizes.lexicon + 64 * sizes.buffer) + sizes.runs + resources.FIXED
        <= memory * MB
    )


def test_a_vocabulary_that_outgrows_the_budget_is_reported(monkeypatch):
    monkeypatch.setattr("strudel.model.writing.WORD_BYTES", 100 * MB)
    with pytest.warns(strudel.StrudelWarning, match=r"needs about [\d,]+M, more than --memory"):
        strudel.build(["Tigers have stripes."], preset="paper", memory="256M")


def test_a_small_budget_feeds_fewer_threads():
    with pytest.warns(strudel.StrudelWarning, match="512M of memory feeds only 3 of the 64 threads"):
        assert Resources.of(64, "512M").threads == 3


@pytest.mark.parametrize(
    ("listing", "files"),
    [
        ("0::/job/step", {"job/memory.max": 2**30, "job/step/memory.max": "max", "job/cpu.max": "50000 100000"}),
        ("4:memory:/docker/1f\n0::/", {"memory/memory.limit_in_bytes": 2**30, "cpu.max": "100000 100000"}),
    ],
)
def test_the_default_is_half_of_what_a_container_has(tmp_path, monkeypatch, listing, files):
    for name, value in {"listing": listing, **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{value}\n")
    monkeypatch.setattr(resources, "GROUPS", tmp_path)
    monkeypatch.setattr(resources, "OWN_GROUPS", tmp_path / "listing")
    assert (Resources.of().memory, Resources.of().threads) == (512 * MB, 1)


def test_counting_can_start_before_the_table_libraries_are_imported():
    code = "import sys, strudel.cli; strudel.cli.commands('build'); strudel.build"
    code += "; print({'polars', 'numpy'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
