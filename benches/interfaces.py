"""Times every command and its Python call on a tiny text, a usual one and one ten times as large.

    python benches/interfaces.py                                the table of docs/speed.md
    python benches/interfaces.py --rows export --words 300000   only the rows that match, at one size
    python benches/interfaces.py --model FILE                   the rows that read a model, on this one

A command is timed in a cold process. The calls of a size share one process, which has imported all and built a
model before, and each opens its model anew. The text is the OANC sample and then the end of Wikipedia.
Rows named paper use that preset, whose scoring is quick: the default's is in the first row, and would hide the rest.
The reference data is at $STRUDEL_DATA. It runs on Linux, and needs the program zstd.
"""

import argparse
import bz2
import gzip
import importlib.util
import json
import lzma
import os
import re
import subprocess
import sys
import tempfile
import time
import warnings
from itertools import chain
from pathlib import Path
from typing import NamedTuple

DATA = Path(os.environ.get("STRUDEL_DATA", Path(__file__).parents[2] / "shared")).resolve()
STRUDEL, MYSELF = [sys.executable, "-m", "strudel"], [sys.executable, str(Path(__file__).resolve())]
FILE_WORDS = 100
LONG = 2
"""After a command of more seconds than this, its call would only do the same work again, and is left to --all."""


class Row(NamedTuple):
    """In the call, `m` is the model, and `given` is what `items` made, before the clock started."""

    name: str
    command: str | None
    call: str | None
    items: str = "None"


def exporting(ending):
    return Row(f"export .{ending}", f"export -o out.{ending}", f"m.export('out.{ending}')")


def reading(name, source):
    return Row(f"paper build, {name}", f"build {source} -o out.strudel --preset paper", None)


def iterating(name, items):
    return Row(f"paper build, {name}", None, "build(iter(given), preset='paper')", items)


BUILD = Row("build, raw", "build text.txt -o model.strudel", "build('text.txt')")
ON_TEXT = [
    BUILD,
    reading("raw", "text.txt"),
    reading("tagged", "text.vrt"),
    *(reading(f".{ending}", f"text.txt.{ending}") for ending in ("gz", "bz2", "xz", "zst")),
    reading("JSON Lines", "text.jsonl"),
    reading(f"files of {FILE_WORDS} words", "files"),
    iterating("strings", "texts()"),
    iterating("tagged sentences", "sentences()"),
    *([iterating("spaCy Docs", "docs()")] if importlib.util.find_spec("spacy") else []),
    Row("tag", "tag text.txt -o out.vrt", "tag('text.txt', 'out.vrt')"),
    Row("tuples", "tuples text.txt", "tuples('text.txt')"),
    Row("explain, a hundredth", "explain -", "explain(given)", "Path('start.txt').read_text('utf-8')"),
    Row("paper merge", "merge paper.strudel other.strudel -o out.strudel", "merge(['paper.strudel', 'other.strudel'])"),
    Row("paper add", "add paper.strudel other.txt -o out.strudel", "add('paper.strudel', 'other.txt')"),
    Row("concordance", "concordance {a} {p} -m model.strudel", "m.concordance(a, p)"),
]
ON_MODEL = [
    Row("info, load", "info", "m.info()"),
    Row("describe", "describe {a}", "m.describe(a)"),
    Row("describe all", "describe", "m.describe()"),
    Row("examples", "examples {a}", "m.examples(a)"),
    Row("similar", "similar {a}", "m.similar(a)"),
    Row("compare", "compare {a} {b}", "m.compare(a, b)"),
    Row("having", "having {p}", "m.having(p)"),
    Row("categorize 100", "categorize --concepts concepts.txt", "m.categorize(Path('concepts.txt'))"),
    Row("adjectives", "adjectives --min-count 1", "adjectives(m, min_count=1)"),
    Row("evaluate properties", "evaluate properties {norms}", "evaluate.properties(m, norms)"),
    *map(exporting, ("tsv", "csv", "jsonl", "parquet", "xlsx")),
    Row("report", "report -o out.html", "m.report('out.html')"),
    Row("slim", "slim -o out.strudel", "m.slim('out.strudel')"),
]


def paragraphs(name):
    text = subprocess.run(["zstd", "-dc", DATA / "corpus" / f"{name}.txt.zst"], capture_output=True, check=True).stdout
    return [line for line in text.decode().split("\n") if line]


def runs(lines, words):
    """The lines in runs of about so many words."""
    run, count = [], 0
    for line in lines:
        run.append(line)
        if (count := count + line.count(" ") + 1) >= words:
            yield run
            run, count = [], 0


def write_text(words):
    """The text in every form, and another of a tenth of its length, to merge and add."""
    rest = chain.from_iterable(paragraphs(name)[::step] for name, step in (("oanc", 1), ("wikipedia-4", -1)))
    lines, other = next(runs(rest, int(words))), next(runs(rest, int(words) // 10))
    text = "\n".join([*lines, ""]).encode()
    files = {
        "text.txt": text,
        "text.txt.gz": gzip.compress(text, 1),
        "text.txt.bz2": bz2.compress(text),
        "text.txt.xz": lzma.compress(text, preset=0),
        "text.jsonl": "".join(json.dumps({"text": line}) + "\n" for line in lines).encode(),
        "start.txt": "\n".join(next(runs(lines, int(words) // 100))).encode(),
        "other.txt": "\n".join(other).encode(),
    }
    files |= {f"files/{n:06}.txt": "\n".join(run).encode() for n, run in enumerate(runs(lines, FILE_WORDS))}
    Path("files").mkdir()
    for name, content in files.items():
        Path(name).write_bytes(content)
    subprocess.run(["zstd", "-q", "text.txt"], check=True)

    import strudel

    strudel.tag("text.txt", "text.vrt")
    strudel.build("text.vrt", "paper.strudel", preset="paper")
    strudel.build("other.txt", "other.strudel", preset="paper")


def choose_words():
    """What the rows ask about: the commonest concepts that have properties."""
    import strudel

    model = strudel.load("model.strudel")
    concepts = model.concepts.filter(model.concepts["properties"] > 0).sort("frequency", "concept", descending=True)
    a, b, *_ = common = concepts["concept"].head(100)
    Path("concepts.txt").write_text("\n".join(common), "utf-8")
    p = next(word for word in model.describe(a)["property"] if " " not in word)
    Path("words.json").write_text(json.dumps({"a": a, "b": b, "p": p, "norms": str(DATA / "gold" / "mcrae-dev.tsv")}))


def texts():
    return Path("text.txt").read_text("utf-8").splitlines()


def sentences():
    blocks = re.findall(r"<s\b[^>]*>\n(.*?)\n</s>", Path("text.vrt").read_text("utf-8"), re.DOTALL)
    tokens = {}
    return [
        [tokens.get(line) or tokens.setdefault(line, tuple(line.split("\t"))) for line in block.split("\n")]
        for block in blocks
    ]


def docs():
    """Of 20 sentences each, with Strudel's own tags: spaCy's tagger is not what is timed."""
    from spacy.tokens import Doc
    from spacy.vocab import Vocab

    vocab, every, made = Vocab(), sentences(), []
    for start in range(0, len(every), 20):
        some = every[start : start + 20]
        words, tags, lemmas = map(list, zip(*chain.from_iterable(some), strict=True))
        starts = [place == 0 for sentence in some for place in range(len(sentence))]
        made.append(Doc(vocab, words, tags=tags, lemmas=lemmas, sent_starts=starts))
    return made


def resident(field):
    return int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


def time_calls(*names):
    """Prints the seconds, the CPU seconds and the memory that each call adds."""
    import sklearn.cluster  # noqa: F401

    import strudel

    scope = globals() | {name: getattr(strudel, name) for name in strudel.__all__}
    scope |= json.loads(Path("words.json").read_text())
    strudel.build(strudel.Texts(["Tigers have stripes."])).describe()
    costs = {}
    for row in ON_TEXT + ON_MODEL:
        if row.call and row.name in names:
            scope["given"] = eval(row.items, scope)
            Path("/proc/self/clear_refs").write_text("5")
            before, wall, cpu = resident("VmRSS"), time.perf_counter(), time.process_time()
            eval(row.call, scope | {"m": strudel.load("model.strudel")})
            costs[row.name] = time.perf_counter() - wall, time.process_time() - cpu, max(resident("VmHWM") - before, 0)
    print(json.dumps(costs))


def time_command(row, folder):
    """A child's peak memory starts at its parent's, which is why this process leaves all work to others."""
    words = {} if row is BUILD else json.loads((folder / "words.json").read_text())
    command = [each.format(**words) for each in row.command.split()] + ["-m", "model.strudel"] * (row in ON_MODEL)
    source = folder / "start.txt" if "-" in command else Path(os.devnull)
    with source.open("rb") as given, tempfile.TemporaryFile() as said:
        start = time.perf_counter()
        process = subprocess.Popen(STRUDEL + command, cwd=folder, stdin=given, stdout=subprocess.DEVNULL, stderr=said)
        _, status, used = os.wait4(process.pid, 0)
        said.seek(0)
        assert status == 0, f"{row.name}: {said.read().decode()}"
    return time.perf_counter() - start, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024


def measure(rows, folder, words, options):
    """For each row its command's cost and its call's."""

    def step(name, *arguments):
        return subprocess.run([*MYSELF, "--step", name, *arguments], cwd=folder, check=True, stdout=subprocess.PIPE)

    folder.mkdir(exist_ok=True)
    if options.model:
        (folder / "model.strudel").unlink(missing_ok=True)
        (folder / "model.strudel").symlink_to(options.model.resolve())
    elif not (folder / "other.strudel").exists():
        step("write_text", str(words))
    commands = {BUILD: time_command(BUILD, folder)} if BUILD in rows or not (folder / "model.strudel").exists() else {}
    step("choose_words")
    commands |= {row: time_command(row, folder) for row in rows if row.command and row is not BUILD}
    called = [row.name for row in rows if options.all or not row.command or commands[row][0] < LONG]
    calls = json.loads(step("time_calls", *called).stdout)
    return [(commands.get(row), calls.get(row.name)) for row in rows]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--rows", default="", help="a regular expression for the rows' names")
    parser.add_argument("--words", type=int, nargs="+", default=[2000, 300_000, 3_000_000])
    parser.add_argument("--model", type=Path)
    parser.add_argument("--all", action="store_true", help=f"time the call too after a command of over {LONG} s")
    parser.add_argument("--cpu", action="store_true", help="give CPU seconds, for a busy machine")
    parser.add_argument("--keep", type=Path, help="a folder that keeps the inputs for the next run")
    parser.add_argument("--step", nargs="+", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.step:
        warnings.simplefilter("ignore")
        return globals()[options.step[0]](*options.step[1:])
    rows = [row for row in (ON_MODEL if options.model else ON_TEXT + ON_MODEL) if re.search(options.rows, row.name)]
    sizes = {options.model.name: 0} if options.model else {f"{words:,} words": words for words in options.words}
    with tempfile.TemporaryDirectory() as scratch:
        root = (options.keep or Path(scratch)).resolve()
        root.mkdir(exist_ok=True)
        columns = [measure(rows, root / str(words), words, options) for words in sizes.values()]

    def cell(cost, sign):
        return f"{cost[options.cpu]:.{2 if cost[options.cpu] >= 0.1 else 3}f} s, {sign}{cost[2]:,.0f}" if cost else ""

    print("Time and MiB: a command's peak, and what a call adds to its process at most.")
    print("" if options.all else f"A call is left out where its command took over {LONG} s.\n")
    print("| |", " | ".join(f"{size}: command | call" for size in sizes), "|\n|---|" + "---:|" * 2 * len(sizes))
    for row, *costs in zip(rows, *columns, strict=True):
        print(f"| {row.name} |", " | ".join(f"{cell(command, '')} | {cell(call, '+')}" for command, call in costs), "|")


if __name__ == "__main__":
    main()
