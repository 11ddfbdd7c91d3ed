import itertools
import os
import random
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

import strudel

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")
# A run started in the background ignores Ctrl-C, and its children would too.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def shared():
    """The folder of reference data, which is not part of the project."""
    folder = Path(os.environ.get("STRUDEL_DATA", Path(__file__).parents[2] / "shared"))
    if not (folder / "conformance").is_dir():
        pytest.skip("no reference data: set STRUDEL_DATA")
    return folder


@pytest.fixture(scope="session")
def demo_text():
    return Path(__file__).parents[1] / "examples/demo.txt"


@pytest.fixture(scope="session")
def demo(demo_text, tmp_path_factory):
    """The default model of the demo text. Its file is `demo.archive.path`."""
    return strudel.build(demo_text, tmp_path_factory.mktemp("demo") / "demo.strudel")


@pytest.fixture(scope="session")
def run():
    """Runs the command in a process of its own, and checks its exit status."""

    def run(*arguments, status=0, **options):
        command = [sys.executable, "-m", "strudel", *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", check=False, **options)
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def shards(tmp_path_factory):
    """Three vertical files of random sentences, in which each noun has its favourite words."""
    folder, chance = tmp_path_factory.mktemp("shards"), random.Random(0)
    words = ["".join(letters) for letters in itertools.product("bdgkt", "aeiou", "lmnr")]
    shapes = ["the/DT J C V the/DT N", "a/DT C is/VBZ J"] * 10
    for link in itertools.product(["of/IN", "with/IN", "in/IN", "on/IN", "for/IN"], ["the/DT", "a/DT"]):
        shapes += ["the/DT C {} {} N".format(*link), "the/DT N {} {} C V".format(*link)]
    for name in "abc":
        lines = []
        for _ in range(4000):
            concept = chance.randrange(len(words))
            lines.append("<s>")
            for slot in chance.choice(shapes).split():
                word = words[concept if slot == "C" else (concept + int(chance.expovariate(0.5))) % len(words)]
                tag = {"C": "NN", "N": "NN", "J": "JJ", "V": "VVD"}.get(slot)
                form, tag = (word, tag) if tag else slot.split("/")
                lines.append(f"{form}\t{tag}\t{'be' if form == 'is' else form}")
            lines += [".\tSENT\t.", "</s>"]
        (folder / f"{name}.vrt").write_text("\n".join(lines) + "\n")
    return sorted(folder.iterdir())


@pytest.fixture(scope="session")
def whole(shards):
    """The default model of the shards, made in one pass."""
    return strudel.build(shards)


@pytest.fixture(scope="session")
def plain(shards):
    """The same under `paper`, which is quicker to make, with examples."""
    return strudel.build(shards, preset="paper", examples=2)


@pytest.fixture(scope="session")
def content():
    """All that two models must share to be the same, however their tables are cut into parts."""

    def content(model, examples=True):
        names = [name.removesuffix(".parquet") for name in model.archive.names() if name.endswith(".parquet")]
        tables = {name: model.stored(name) for name in {name.partition("/")[0] for name in names if "/" in name}}
        tables |= {name: model.archive.table(name) for name in names if "/" not in name} | {"concepts": model.concepts}
        if (sentences := tables.pop("examples", None)) is not None and examples:
            tables["examples"] = sentences.with_columns(sentences["file"].str.extract(r"(\w+\.vrt)"))
        assert len(tables["counts"]) and len(tables["properties"])
        digests = {name: (len(rows), rows.with_row_index().hash_rows().sum()) for name, rows in tables.items()}
        inputs = [{**each, "name": None} for each in model.manifest["inputs"]]
        return digests, inputs, model.manifest["totals"], model.manifest["fingerprint"]

    return content


@pytest.fixture(scope="session")
def hostile(tmp_path_factory):
    """A model whose words and sentences would do harm if anything read them as markup, formulas or escapes."""
    nouns = ["=cmd()", "</script><b>x", "<r>&x</r>", "concept", "a\x1b[31m", '"q",;', "__proto__", "^a.*$", "50%/#?é"]
    adjectives = ["@sum(1)", "<img/src=x/onerror=alert(1)>", "+1", "red", "soft", "tall"]
    tags, lines = ["SYM", "SYM", "SYM", "DT", "NN", "VBZ", "JJ", "."], []
    for at, noun in enumerate(nouns):
        for adjective in (adjectives[(at + step) % 6] for step in (0, 0, 0, 0, 1, 1, 1, 2, 2)):
            forms = ["=1+1", "😀", "</script>", "the", noun, "is", adjective, "."]
            for number, (form, tag) in enumerate(zip(forms, tags, strict=True), 1):
                lines.append(f"{number}\t{form}\t{'be' if form == 'is' else form}\t_\t{tag}\t_\t_\t_\t_\t_")
            lines.append("")
    path = tmp_path_factory.mktemp("private-folder") / "corpus.conllu"
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    # The default grammar takes only words of letters, but a user's own may take any.
    rules = (Path(strudel.__file__).parent / "data/default.toml").read_text(encoding="utf-8")
    grammar = path.with_name("any.toml")
    grammar.write_text(re.sub(r"(?m)^word = .*", "word = { lemma_matches = '.+' }", rules), encoding="utf-8")
    return strudel.build(path, grammar=grammar)


@pytest.fixture(scope="session")
def hostile_list(hostile):
    """Readers take control characters out of a corpus, but a list's spelling is kept."""
    return [*hostile.concepts["concept"], "concept (\x1b[31m)"]
