"""The built-in tagger beside spaCy's, through the command: python benches/tagger.py --spacy PYTHON"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import polars as pl

import strudel

DATA = Path(os.environ.get("STRUDEL_DATA", Path(__file__).parents[2] / "shared"))
FORM, LEMMA, UPOS, XPOS = 1, 2, 3, 4


def run(*command, **environment):
    environment = os.environ | {"PYTHONUTF8": "1"} | environment
    return subprocess.run(command, env=environment, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout


def ours(*arguments):
    return run(sys.executable, "-m", "strudel", *arguments)


def theirs(python, job, path):
    return run(
        python, Path(__file__).with_name("tagger_spacy.py"), job, path, OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1"
    )


def read(path, rows=None, every=1):
    """The text of a file, which may be compressed."""
    return "".join(line + "\n" for line in pl.read_lines(path, n_rows=rows).to_series().gather_every(every))


def write(path, text):
    path.write_text(text, "utf-8")
    return path


def sentences(path):
    """The rows of each sentence's tokens in a CoNLL-U file."""
    blocks = ([line.split("\t") for line in block.split("\n")] for block in path.read_text("utf-8").split("\n\n"))
    return [rows for block in blocks if (rows := [row for row in block if row[0].isdigit()])]


def raw_text(conllu):
    """The treebank's text, with its paragraphs marked but not its sentences."""
    pieces = []
    for line in conllu.split("\n"):
        if line.startswith(("# newdoc", "# newpar")):
            pieces.append([])
        elif line.startswith("# text = "):
            pieces[-1].append(line.removeprefix("# text = "))
    return "".join(" ".join(piece) + "\n\n" for piece in pieces if piece)


def spans(path):
    """Where tokens and sentences lie, counted in characters other than white space."""
    at, tokens, wholes = 0, Counter(), Counter()
    for sentence in sentences(path):
        start = at
        for row in sentence:
            end = at + len("".join(row[FORM].split()))
            tokens[at, end], at = 1, end
        wholes[start, at] = 1
    return tokens, wholes, at


def pairs(path):
    found = Counter()
    for line in ours("tuples", path, "--preset", "paper").splitlines():
        concept, property, _, count = line.split("\t")
        found[concept, property] += int(count)
    return found


def f1(found, gold):
    return 200 * (found & gold).total() / (found.total() + gold.total())


def scores(gold, retagged, from_raw, extracted_from):
    rows = list(zip(*([row for rows in sentences(path) for row in rows] for path in (gold, retagged)), strict=True))
    content = [(right, row) for right, row in rows if right[UPOS] in ("NOUN", "VERB", "ADJ")]
    (tokens, wholes, length), (right_tokens, right_wholes, right_length) = spans(from_raw), spans(gold)
    assert length == right_length, "the tokens must spell out the text"
    return {
        "Penn tags": 100 * sum(right[XPOS] == row[XPOS] for right, row in rows) / len(rows),
        "Lemmas, ignoring case": 100 * sum(a[LEMMA].lower() == b[LEMMA].lower() for a, b in content) / len(content),
        "Lemmas, with case": 100 * sum(a[LEMMA] == b[LEMMA] for a, b in content) / len(content),
        "Token F1": f1(tokens, right_tokens),
        "Sentence F1": f1(wholes, right_wholes),
        "Pair F1": f1(pairs(extracted_from), pairs(gold)),
    }


def accuracy(treebank, spacy, folder):
    text = read(treebank)
    gold, raw = write(folder / "gold.conllu", text), write(folder / "raw.txt", raw_text(text))
    retagged, from_raw = folder / "retagged.conllu", folder / "raw.conllu"
    ours("tag", gold, "-o", retagged)
    ours("tag", raw, "-o", from_raw)
    results = {"Strudel": scores(gold, retagged, from_raw, raw)}
    if spacy:
        forms = "".join("\t".join(row[FORM] for row in rows) + "\n" for rows in sentences(gold))
        write(retagged, theirs(spacy, "tokens", write(folder / "forms.txt", forms)))
        write(from_raw, theirs(spacy, "raw", raw))
        results["spaCy"] = scores(gold, retagged, from_raw, from_raw)
    print(f"{'':24}" + "".join(f"{name:>9}" for name in results))
    for measure in results["Strudel"]:
        print(f"{measure:24}" + "".join(f"{each[measure]:9.2f}" for each in results.values()))


def speed(spacy, folder):
    """Tokens for each second of processor time: the whole command for Strudel, tagging alone for spaCy."""
    model, before, start = folder / "model.strudel", os.times(), time.perf_counter()
    ours("build", DATA / "corpus", "--preset", "paper", "--concepts", DATA / "paper/concepts.txt", "-o", model)
    elapsed, after = time.perf_counter() - start, os.times()
    used = after.children_user + after.children_system - before.children_user - before.children_system
    rate = strudel.load(model).manifest["totals"]["tokens"] / used
    print(f"Strudel: {rate:,.0f} tokens a second a core ({used:.1f} s of processor time, {elapsed:.1f} s in all)")
    if spacy:
        sample = "".join(read(path, rows=20_000, every=50) for path in sorted((DATA / "corpus").iterdir()))
        peer = float(theirs(spacy, "speed", write(folder / "sample.txt", sample)))
        print(f"spaCy: {peer:,.0f} tokens a second a core. Strudel is {rate / peer:,.0f} times as fast.")


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--spacy", metavar="PYTHON", help="a Python that has spaCy and en_core_web_sm")
parser.add_argument("--treebank", type=Path, default=DATA / "tagged/ewt-dev.conllu.zst", help="gold CoNLL-U")
parser.add_argument("--only", choices=["accuracy", "speed"])
options = parser.parse_args()
if not DATA.exists():
    sys.exit("skipped: set STRUDEL_DATA to the reference data")
with tempfile.TemporaryDirectory() as scratch:
    if options.only != "speed":
        accuracy(options.treebank, options.spacy, Path(scratch))
    if options.only != "accuracy":
        speed(options.spacy, Path(scratch))
