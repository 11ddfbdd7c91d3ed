"""Measures the memory budget, growth to 2 billion tokens, and what kills and a full disk leave behind.

    python benches/scale.py budget            every noun of the corpus, with and without --memory 512M
    python benches/scale.py stream            200 million and 2 billion tokens through a pipe, under --memory 4G
    python benches/scale.py kills             kill -9 and Ctrl-C at random moments
    python benches/scale.py disk --in DIR     a full disk; DIR is on a small file system, which gets filled

Each checks its answer. The reference data is at $STRUDEL_DATA. It runs on Linux.
"""

import argparse
import os
import random
import re
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

import strudel

DATA = Path(os.environ.get("STRUDEL_DATA", Path(__file__).parents[2] / "shared"))
STRUDEL = [sys.executable, "-m", "strudel"]
# A child's peak memory starts at its parent's, so a small process starts the command and reports on it.
WATCHER = """
import resource, subprocess, sys
status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss)
sys.exit(status)
"""


@dataclass
class Cost:
    wall: float
    cpu: float
    megabytes: float

    def __str__(self):
        return f"{self.wall:.1f} s, {self.cpu:.1f} CPU s, {self.megabytes:,.0f} MiB"


def measure(*arguments, feed=()):
    command, start = [sys.executable, "-c", WATCHER, *STRUDEL, *map(str, arguments)], time.monotonic()
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        for chunk in feed:
            process.stdin.write(chunk)
        used, said = process.communicate()
    assert process.returncode == 0, said.decode()
    cpu, kilobytes = map(float, used.split())
    return Cost(time.monotonic() - start, cpu, kilobytes / 1024)


def fingerprint(path):
    """Reading every member checks that the file is whole."""
    model = strudel.load(path)
    for name in model.archive.names():
        model.archive.read(name)
    return model.manifest["fingerprint"]


def describing(model, concept):
    walls = [measure("describe", concept, "-m", model).wall for _ in range(5)]
    print(f"  describe, from a cold process: {statistics.median(walls):.2f} s")


def budget(folder, options):
    corpus = options.tagged or DATA / "corpus"
    for preset in options.preset or ["paper", "default"]:
        free, bound = folder / "free.strudel", folder / "bound.strudel"
        unlimited = measure("build", corpus, "-o", free, "--preset", preset, "--memory", "1T")
        limited = measure("build", corpus, "-o", bound, "--preset", preset, "--memory", f"{options.megabytes}M")
        a, b = strudel.load(free), strudel.load(bound)
        assert fingerprint(free) == fingerprint(bound) and a.stored("properties").equals(b.stored("properties"))
        print(f"{preset}: {a.manifest['totals']}\n  unlimited: {unlimited}\n  {options.megabytes}M: {limited}")
        memory, wall = limited.megabytes / options.megabytes, limited.wall / unlimited.wall
        print(f"  {memory:.2f} of the budget, {wall:.2f} of the time, {limited.cpu / unlimited.cpu:.2f} of the CPU")
        describing(bound, "tiger")


def template(tagged):
    """A vertical file in chunks of whole sentences, each with the places of the suffixes of its noun lemmas.

    The 100 commonest nouns get no suffix, so that they gather tuples from every repeat, as in a real corpus.
    """
    texts = []
    with tagged.open(encoding="utf-8") as file:
        while text := file.read(8 << 20):
            rest = [file.readline()]
            while rest[-1] not in ("</s>\n", ""):
                rest.append(file.readline())
            texts.append(text + "".join(rest))
    met = Counter(noun for text in texts for noun in re.findall(r"\tNNS?\t(.+)", text[:100_000]))
    common = {f"\t{noun}\0\0\n": f"\t{noun}\n" for noun, _ in met.most_common(100)}
    while texts:
        marked = pl.Series([texts.pop()]).str.replace_all(r"\tNNS?\t.+", "${0}\0\0").str.replace_many(common)
        chunk = np.frombuffer(bytearray(marked.item().encode()), np.uint8)
        yield chunk, np.flatnonzero(chunk == 0)[::2], marked.str.count_matches("\t", literal=True).item() // 2


def repeated(chunks, tokens):
    """So many tokens. In each repeat the suffixes are others, so its nouns and their tuples are new."""
    for repeat in range(26 * 26):
        for chunk, places, size in chunks:
            chunk[places], chunk[places + 1] = ord("a") + repeat // 26, ord("a") + repeat % 26
            yield chunk.data
            if (tokens := tokens - size) <= 0:
                return


def stream(folder, options):
    tagged = options.tagged or folder / "tagged.vrt"
    if not options.tagged:
        measure("tag", DATA / "corpus", "-o", tagged)
    chunks, rates, model = list(template(tagged)), [], folder / "model.strudel"
    for tokens in (options.tokens / 10, options.tokens):
        cost = measure("build", "-", "-o", model, "--preset", "paper", "--memory", "4G", feed=repeated(chunks, tokens))
        opened = strudel.load(model)
        totals, words = opened.manifest["totals"], len(opened.archive.table("words", ["frequency"]))
        assert totals["tokens"] > 0.99 * tokens
        rates.append([1e9 * seconds / totals["tokens"] for seconds in (cost.wall, cost.cpu)])
        print(f"{totals}\n  {words:,} words, a model of {opened.archive.size / 1e6:,.0f} MB\n  {cost}")
        print("  {:.0f} ns a token, {:.0f} CPU ns".format(*rates[-1]), flush=True)
        describing(model, "time")
        model.unlink()
    wall, cpu = np.divide(rates[1], rates[0])
    print(f"At ten times the size, a token takes {wall:.2f} of the time and {cpu:.2f} of the CPU.")


class Rebuild:
    """A build that spills, over an old model."""

    def __init__(self, options):
        sample, self.model = DATA / "tagged/sample.vrt.zst", options.folder / "model.strudel"
        preset = ["--preset", (options.preset or ["paper"])[0]]
        self.command = [*STRUDEL, "build", sample, "-o", self.model, "--memory", "256M", *preset]
        self.seconds = measure(*self.command[3:]).wall
        self.new, self.size = fingerprint(self.model), self.model.stat().st_size
        self.old = strudel.build(sample, preset="paper", window=2)
        self.resumed = 0

    def start(self):
        self.old.save(self.model)
        return subprocess.Popen(self.command, stderr=subprocess.PIPE, encoding="utf-8")

    def check(self):
        assert fingerprint(self.model) in (self.old.manifest["fingerprint"], self.new)
        said = subprocess.run(self.command, check=True, capture_output=True, encoding="utf-8").stderr
        self.resumed += "going on" in said
        assert fingerprint(self.model) == self.new
        assert list(self.model.parent.iterdir()) == [self.model]


def kills(_, options):
    chance = random.Random(0)
    # A shell's background jobs ignore Ctrl-C, and so would their children.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for sent, times in ((signal.SIGKILL, options.times), (signal.SIGINT, options.times // 5)):
        build, waits = Rebuild(options), []
        while len(waits) < times:
            with build.start() as process:
                with suppress(subprocess.TimeoutExpired):
                    process.wait(chance.random() * build.seconds)
                    continue
                start = time.monotonic()
                process.send_signal(sent)
                process.communicate()
                waits.append(time.monotonic() - start)
            build.check()
        print(f"{sent.name} {times} times: always a whole model, and no stray file after the next run.")
        print(f"  {build.resumed} next runs went on from saved counts. The slowest stop took {max(waits):.2f} s.")


def disk(_, options):
    build, ballast, messages = Rebuild(options), options.folder.with_name("ballast"), Counter()
    assert shutil.disk_usage(options.folder).total < 2 << 30, "name a folder on a file system of 200 MB to 2 GB"
    for room in [0, 1 << 12, *(int(build.size * 2**power) for power in range(-4, 8))]:
        build.old.save(build.model)
        with ballast.open("wb") as file:
            os.posix_fallocate(file.fileno(), 0, max(shutil.disk_usage(options.folder).free - room, 1))
        done = subprocess.run(build.command, capture_output=True, encoding="utf-8")
        ballast.unlink()
        build.check()
        if done.returncode == 0:
            break
        assert "Traceback" not in done.stderr and "room" in done.stderr.splitlines()[-1], done.stderr
        messages[done.stderr.splitlines()[-1]] += 1
    print(f"{messages.total()} builds ran out of room: always a whole model, and no stray file after the next run.")
    print(*messages, sep="\n")


def main():
    benches = {bench.__name__: bench for bench in (budget, stream, kills, disk)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("bench", choices=benches)
    parser.add_argument("--in", dest="place", type=Path, help="where the models go; stream needs 15 GB")
    parser.add_argument("--tagged", type=Path, help="the corpus as strudel tag writes it, in a .vrt file")
    parser.add_argument("--preset", action="append")
    parser.add_argument("--megabytes", type=int, default=512)
    parser.add_argument("--tokens", type=float, default=2e9)
    parser.add_argument("--times", type=int, default=50)
    options = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)
    with tempfile.TemporaryDirectory(dir=options.place) as own:
        options.folder = Path(own, "models")
        options.folder.mkdir()
        benches[options.bench](Path(own), options)


if __name__ == "__main__":
    main()
