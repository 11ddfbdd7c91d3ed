"""Corpora as users name them, `tag`, and the same model by every road."""

import bz2
import gzip
import io
import json
import lzma
import os
import textwrap
import threading
from dataclasses import replace
from pathlib import Path

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import strudel
from strudel.count.listing import list_pairs, list_tuples
from strudel.count.settings import Settings
from strudel.read.inputs import Reading, find_inputs
from strudel.resources import Resources

TEXT = "The tiger has stripes. It eats meat."
SENTENCE = [("Tigers", "NNS", "tiger"), ("of", "IN", "of"), ("stone", "NN", "stone")]
GRAMMAR = Path(__file__).parent / "looking-back.toml"


def tuples(corpus, **options):
    return sorted(
        strudel.tuples(corpus, **(options if "preset" in options else {"grammar": GRAMMAR, **options})).rows()
    )


def names(corpus):
    return [Path(each.name).name for each in find_inputs(corpus, Reading())]


@pytest.fixture(scope="module")
def paragraphs(demo_text):
    return [line for line in demo_text.read_text(encoding="utf-8").splitlines() if line]


@pytest.fixture(scope="module")
def expected(demo_text):
    return tuples(demo_text)


def test_the_same_model_through_every_format_and_compression(demo_text, paragraphs, tmp_path):
    table = pl.DataFrame({"id": range(len(paragraphs)), "text": paragraphs})
    table.write_csv(tmp_path / "a.csv")
    table.write_csv(tmp_path / "a.tsv", separator="\t")
    table.write_ndjson(tmp_path / "a.jsonl")
    table.write_parquet(tmp_path / "a.parquet")
    (tmp_path / "wrapped.txt").write_text("\n\n".join(textwrap.fill(each) for each in paragraphs), encoding="utf-8")
    for name, module in [("a.csv", gzip), ("a.jsonl", bz2), ("wrapped.txt", lzma)]:
        (tmp_path / f"packed-{name}").write_bytes(module.compress((tmp_path / name).read_bytes()))
    for name in ["a.vrt", "a.conllu", "a.vrt.zst", "a.conllu.gz", "a.vrt.bz2", "a.vrt.xz"]:
        strudel.tag(demo_text, tmp_path / name)
    fingerprint = strudel.build(demo_text, grammar=GRAMMAR).manifest["fingerprint"]
    for corpus in [*tmp_path.iterdir(), paragraphs, table, table["text"], iter(table.to_dicts())]:
        assert strudel.build(corpus, grammar=GRAMMAR).manifest["fingerprint"] == fingerprint, corpus


@pytest.fixture(scope="module")
def tagged(demo_text, tmp_path_factory):
    """The demo's paragraphs in each layout, with the text that opens one."""
    folder, found = tmp_path_factory.mktemp("tagged"), {}
    for name, opening in [("a.vrt", "<p>\n"), ("a.conllu", "# newpar\n")]:
        strudel.tag(demo_text, folder / name)
        found[name] = [opening + each for each in (folder / name).read_text(encoding="utf-8").split(opening)[1:]]
    found["a.txt"] = demo_text.read_text(encoding="utf-8").splitlines(keepends=True)
    return found


@given(data=st.data(), block=st.integers(1, 3000), threads=st.integers(1, 3), lexicon=st.sampled_from([None, 9000]))
def test_the_same_tuples_for_any_split_into_files_blocks_and_threads(tagged, expected, data, block, threads, lexicon):
    pieces = tagged[data.draw(st.sampled_from(sorted(tagged)))]
    cuts = sorted({0, len(pieces), *data.draw(st.lists(st.integers(0, len(pieces)), max_size=6))})
    files = [io.BytesIO("".join(pieces[a:b]).encode()) for a, b in zip(cuts, cuts[1:], strict=False)]  # noqa: RUF007
    inputs = [each for file in files for each in find_inputs(file, Reading())]
    resources = replace(Resources.of(threads), block=block, lexicon=lexicon)
    assert sorted(list_tuples(inputs, Settings.of(grammar=GRAMMAR), resources).rows()) == expected


@pytest.mark.parametrize("name", ["a.vrt", "a.conllu"])
def test_a_pronoun_looks_back_across_any_edge_of_a_block_but_not_of_a_paragraph(tmp_path, name):
    strudel.tag([TEXT, "It drinks water."], tmp_path / name)
    settings, inputs, whole = (
        Settings.of(grammar=GRAMMAR),
        find_inputs(tmp_path / name, Reading()),
        tuples(tmp_path / name),
    )
    pairs = {row[:2] for row in whole}
    assert ("tiger", "eat-v") in pairs and ("tiger", "drink-v") not in pairs and ("meat", "drink-v") not in pairs
    for block in range(1, (tmp_path / name).stat().st_size, 7):
        assert sorted(list_tuples(inputs, settings, Resources(1, block=block, part=2)).rows()) == whole


@pytest.fixture
def folder(tmp_path):
    for name in ["b.txt", "sub/a.txt", "sub/c[1].md", ".hidden.txt", ".git/d.txt", "b.txt~", "old.strudel"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(TEXT)
    return tmp_path


def test_folders_and_globs(folder):
    assert names(folder) == names(f"{folder}/**") == names(f"{folder}/*") == ["b.txt", "a.txt", "c[1].md"]
    assert names(f"{folder}/**/*.txt") == ["b.txt", "a.txt"]
    assert names([f"{folder}/sub/c[1].md", folder / ".hidden.txt"]) == ["c[1].md", ".hidden.txt"]
    with pytest.raises(strudel.InputError, match="no files are there"):
        names(f"{folder}/*.vrt")


@pytest.mark.skipif(os.name == "nt", reason="needs links")
def test_a_file_is_read_once(folder):
    (folder / "sub/loop").symlink_to(folder)
    (folder / "link.txt").symlink_to(folder / "b.txt")
    with pytest.warns(strudel.StrudelWarning, match="more than once"):
        assert names([folder, folder / "sub/../b.txt"]) == ["b.txt", "a.txt", "c[1].md"]


def test_what_is_not_text_in_a_folder_is_passed_over_and_named(folder):
    (folder / "paper.pdf").write_bytes(b"%PDF-1.7\nLions have manes.")
    with pytest.warns(strudel.StrudelWarning, match=r"passed over 1 file.*paper.pdf \(a PDF file\)"):
        assert tuples(folder) == tuples([TEXT] * 3)


def test_standard_input_and_open_files(run, demo_text, expected):
    printed = run("tuples", "-", "--grammar", GRAMMAR, input=demo_text.read_text(encoding="utf-8")).stdout
    assert {tuple(line.split("\t")[:2]) for line in printed.splitlines()} == {row[:2] for row in expected}
    with demo_text.open(encoding="utf-8") as text, demo_text.open("rb") as binary:
        assert tuples(text) == tuples(binary) == expected


@pytest.mark.skipif(os.name == "nt", reason="needs named pipes")
def test_a_named_pipe(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    threading.Thread(target=(tmp_path / "pipe").write_text, args=[TEXT], daemon=True).start()
    assert tuples(tmp_path / "pipe") == tuples([TEXT])


@pytest.mark.parametrize(
    "corpus", [TEXT, ["corpus.txt"], ["my corpus"], ["My Documents/all of my texts"], ["all of my texts.txt"], [""]]
)
def test_a_mistyped_path_is_never_a_text(corpus):
    with pytest.raises(strudel.InputError, match="no such file or folder"):
        strudel.tuples(corpus)


def test_texts_that_could_be_paths_are_marked(demo_text):
    assert tuples(strudel.Texts(["red apples"])) == tuples(["red apples", None, "So it is."]) != []
    with pytest.raises(strudel.InputError, match="give paths or texts"):
        strudel.tuples([str(demo_text), TEXT])


def test_an_iterable_is_read_once_on_the_calling_thread():
    threads = set()

    def texts():
        for _ in range(20_000):
            threads.add(threading.current_thread())
            yield TEXT

    assert set(strudel.tuples(texts(), grammar=GRAMMAR, threads=2)["count"]) == {20_000}
    assert threads == {threading.current_thread()}


def test_an_error_in_an_iterable_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        strudel.tuples(TEXT * (1 // (500 - number)) + TEXT for number in range(501))


def test_tagged_sentences():
    expected = tuples([SENTENCE], preset="paper")
    assert ("tiger", "stone-n", "of/IN/of+left+NNS+NN") in [row[:3] for row in expected]
    for write in [lambda f, t, _: (f, t), lambda f, t, lemma: [f, lemma, t], lambda f, *_: f]:
        assert tuples([[write(*token) for token in SENTENCE]], preset="paper") == expected


@pytest.mark.parametrize(
    ("corpus", "message"),
    [
        (SENTENCE, "a list of tokens"),
        ([1], "made of int items"),
        ([TEXT, TEXT, 3], "line 3: the int does not fit"),
        ([], "empty"),
        (["Tigers\tNNS\ttiger", "have\tVHP\thave", "stripes\tNNS\tstripe\n.\tSENT\t."], "tags in it"),
    ],
)
def test_items_that_make_no_corpus(corpus, message):
    with pytest.raises(strudel.InputError, match=message):
        strudel.tuples(corpus)


def test_examples_name_the_line_or_row(tmp_path):
    (tmp_path / "a.csv").write_text('id,text\n1,"So.\nSo."\n\n2,Tigers have stripes.\n')
    (tmp_path / "a.jsonl").write_text(json.dumps({"text": "So.\nSo."}) + '\n{"text": "Tigers have stripes."}')
    pl.DataFrame({"text": ["So.\nSo.", None, "Tigers have stripes."]}).write_parquet(tmp_path / "a.parquet")
    sentence = [("Tigers", "NNS"), ("have", "VBP"), ("stripes", "NNS")]
    cases = [(tmp_path / "a.csv", 5), (tmp_path / "a.jsonl", 2), (tmp_path / "a.parquet", 3)]
    for corpus, line in [*cases, ([[("So", "RB")], None, sentence], 3), (["So.\nSo.", "Tigers have stripes."], 2)]:
        pairs = list_pairs(
            find_inputs(corpus, Reading()), Settings.of(grammar=GRAMMAR).compile(), Resources(1), "stripe"
        )
        assert set(pairs["line"]) == {line}


def test_tag_keeps_the_order_on_any_number_of_threads(tmp_path):
    for name in "abc":
        (tmp_path / f"{name}.txt").write_text("".join(f"{name}{number} {TEXT}\n" for number in range(15_000)))
    for threads in (1, 3):
        strudel.tag(f"{tmp_path}/*.txt", tmp_path / f"{threads}.vrt", threads=threads)
    written = (tmp_path / "3.vrt").read_text()
    assert written == (tmp_path / "1.vrt").read_text()
    starts = [each.partition("\t")[0] for each in written.split("<p>\n<s>\n")[1:]]
    assert starts == [f"{name}{number}" for name in "abc" for number in range(15_000)]


def test_tag_writes_penn_tags_and_keeps_the_rest_of_conllu(run, tmp_path):
    rows = ["1-2 Tigers've _ _ _ _ _ _ _ _", "1 Tigers x X UH A=B 3 nsubj _ Note=1", "2 've x X UH _ 3 aux _ _"]
    rows += ["3 eaten x X UH _ 0 root _ _"]
    (tmp_path / "in").write_text("# newdoc\n# sent_id = 1\n" + "\n".join(rows).replace(" ", "\t"))
    run("tag", tmp_path / "in", "-o", tmp_path / "out.conllu")
    rows[1:] = ["1 Tigers tiger NOUN NNS _ 3 nsubj _ Note=1", "2 've have VERB VBP _ 3 aux _ _"]
    rows += ["3 eaten eat VERB VBN _ 0 root _ _", "", ""]
    assert (tmp_path / "out.conllu").read_text() == "# newdoc\n# sent_id = 1\n" + "\n".join(rows).replace(" ", "\t")


def test_tag_loses_nothing_when_it_fails(tmp_path):
    (tmp_path / "old.vrt").write_text("old")
    (tmp_path / "bad.txt").write_bytes(TEXT.encode() + b"\n\xff")
    for corpus, output, message in [
        ("bad.txt", "old.vrt", "line 2"),
        ("old.vrt", "old.vrt", "one of the inputs"),
        ("old.vrt", "a.txt", "end it in"),
    ]:
        with pytest.raises(strudel.StrudelError, match=message):
            strudel.tag(tmp_path / corpus, tmp_path / output)
    assert (tmp_path / "old.vrt").read_text() == "old" and len(list(tmp_path.iterdir())) == 2


def test_spacy_docs():
    spacy = pytest.importorskip("spacy")
    nlp, (forms, tags, lemmas) = spacy.blank("en"), map(list, zip(*SENTENCE, strict=True))
    doc = spacy.tokens.Doc(nlp.vocab, forms, tags=tags, lemmas=lemmas)
    assert tuples([doc]) == tuples(doc) == tuples([doc[:]]) == tuples([SENTENCE])
    assert tuples(nlp.pipe([f"{TEXT}\n\nIt drinks water."])) == tuples([TEXT, "It drinks water."])


def test_spacy_as_the_tagger(tmp_path):
    pytest.importorskip("en_core_web_sm")
    tagger, text = "spacy:en_core_web_sm", [TEXT, "It drinks well-known water."]
    strudel.tag(text, tmp_path / "a.conllu", tagger=tagger)
    assert "\twell-known\t" in (tmp_path / "a.conllu").read_text()
    assert tuples(text, tagger=tagger) == tuples(tmp_path / "a.conllu") == tuples(tmp_path / "a.conllu", tagger=tagger)
    assert ("tiger", "eat-v") in {row[:2] for row in tuples(text, tagger=tagger)}


def test_a_missing_tagger_is_named():
    with pytest.raises(strudel.OptionError, match=r"needs spaCy|no model nonesuch"):
        strudel.tuples([TEXT], tagger="spacy:nonesuch")
