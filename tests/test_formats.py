"""Each format, tag set and oddity of real files gives the right tokens, or an error that names the cause."""

import bz2
import gzip
import io
import json
import lzma
import zipfile

import polars as pl
import pytest

import strudel
from strudel import _core
from strudel.read.inputs import Reading, find_inputs

TIGERS = "Tigers/NNS/tiger have/VHP/have stripes/NNS/stripe ./SENT/."
VERTICAL = "Tigers\tNNS\ttiger\nhave\tVHP\thave\nstripes\tNNS\tstripe\n.\tSENT\t.\n"
PENN = VERTICAL.replace("VHP", "VBP").replace("SENT", ".")


def conllu(*rows):
    return "".join(row + "\n" if row[:1] in "#" else "\t".join((row.split() + ["_"] * 10)[:10]) + "\n" for row in rows)


@pytest.fixture
def read(tmp_path):
    """The sentences that the core sees in a file, as form/TAG/lemma, and its notes."""

    def read(content, name="input", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        inputs = find_inputs(tmp_path / name, Reading(**options))
        (read.notes,) = _core.write_tagged(inputs, tmp_path / "seen.vrt", False, 1, lambda *_: None)
        sentences = (tmp_path / "seen.vrt").read_text(encoding="utf-8").split("<s>\n")[1:]
        text = " | ".join(each.partition("\n</s>")[0].replace("\t", "/").replace("\n", " ") for each in sentences)
        return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")

    return read


SAME = {
    "sentence markup": f'<text id="a">\n<s n="1">\n{VERTICAL}</s>\n</text>\n',
    "no markup, no final newline": VERTICAL.strip(),
    "CRLF and a BOM": "\ufeff<s>\r\n" + VERTICAL.replace("\n", "\r\n"),
    "CR alone": VERTICAL.replace("\n", "\r"),
    "UTF-16 with a BOM": VERTICAL.encode("utf-16"),
    "spaces": VERTICAL.replace("\t", "  "),
    "doubled and trailing tabs": VERTICAL.replace("have\tV", "have\t\tV").replace("\n", "\t\n"),
    "markup in a sentence": "<s>\n" + VERTICAL.replace("\nhave", '\n<g/>\n<hi rend="a\tb">\n</hi>\n\nhave'),
    "parsed ukWaC": "Tigers\ttiger\tNNS\t1\t2\tSBJ\nhave\thave\tVHP\t2\t0\tROOT\nstripes\tstripe\tNNS\t3\t2\tOBJ\n"
    ".\t.\tSENT\t4\t2\tP\n",
    "lemma first": "".join("\t".join(line.split()[::-1]) + "\n" for line in VERTICAL.splitlines()),
    "tag first": "".join("{1}\t{0}\t{2}\n".format(*line.split()) for line in VERTICAL.splitlines()),
    "numbered": "".join(f"{n}\t{line}\n" for n, line in enumerate(VERTICAL.splitlines(), 1)),
    "no lemmas": "Tigers NNS\nhave VBP\nstripes NNS\n. .\n",
    "chunks for lemmas": "Tigers NNS B-NP\nhave VBP B-VP\nstripes NNS B-NP\n. . O\n",
    "lemmas with a part of speech": "Tigers\tNNS\ttiger-n\nhave\tVHP\thave-v\nstripes\tNNS\tstripe-n\n.\tSENT\t.-x\n",
    "tokens alone": "<s>\nTigers\nhave\nstripes\n.\n</s>\n",
    "Penn": PENN,
    "old TreeTagger": VERTICAL.replace("VHP", "VBP"),
    "CLAWS5": "Tigers\tNN2\ttiger\nhave\tVHB\thave\nstripes\tNN2-VVZ\tstripe\n.\tPUN\t.\n",
    "CoNLL-U with ranges and empty nodes": conllu(
        "# text = x", "1-2 Tigershave", "1 Tigers tiger NOUN NNS", "2 have have VERB VBP", "2.1 gone go VERB VBN",
        "3 stripes stripe NOUN NNS", "4 . . PUNCT .",
    ),
    "CoNLL-U with no XPOS": conllu(
        "1 Tigers tiger NOUN _ Number=Plur", "2 have have VERB _ Tense=Pres|VerbForm=Fin", "3 stripes _ NOUN",
        "4 . . PUNCT"
    ),
    "CoNLL-U with some XPOS": conllu(
        "1 Tigers tiger X NNS", "2 have have X VBP", "3 stripes stripe NOUN _ Number=Plur", "4 . . X ."
    ),
    "CoNLL-U, columns swapped": conllu("1 tiger Tigers NNS X", "2 have have VBP", "3 stripe stripes NNS", "4 . . ."),
    "CoNLL-U with no tags": conllu("1 Tigers", "2 have", "3 stripes", "4 ."),
    "BNC": '<?xml version="1.0"?>\n<bncDoc xml:id="A"><teiHeader><title>Not <w c5="DT0">this</w></title></teiHeader>\n'
    '<wtext><p>\n<s n="1"><w c5="NN2" hw="tiger" pos="SUBST">Tigers </w><mw c5="AV0"><w c5="VHB" hw="have">have </w>'
    '</mw><pb n="2"/><w c5="NN2-VVZ" hw="stripe">stripes</w><c c5="PUN">.</c></s></p></wtext></bncDoc>',
    "raw": "Tigers have stripes.",
    "raw with document lines": '<doc id="1" title="Tiger">\nTigers have stripes.\n</doc>\n',
    "raw with tags of HTML": '<p class="a">Tigers <b>have</b> stripes.<br /></p>',
    "raw in sentence tags": "<s> Tigers have stripes. </s>\n",
    "JSON Lines": '{"id": 1, "Text": "Tigers have\\u0020stripes."}\n\n{"id": 2, "Text": null}\n',
    "CSV": 'id,text\r\n1,"Tigers have stripes."\r\n,\r\n',
    "CSV with semicolons": "body;year\nTigers have stripes.;2020",
    "TSV": "id\ttext\n1\tTigers have stripes.\n",
}  # fmt: skip


@pytest.mark.parametrize("case", SAME)
def test_a_sentence_is_the_same_however_it_is_saved(read, case):
    assert read(SAME[case]) == TIGERS


@pytest.mark.parametrize(
    ("line", "token"),
    [
        ("blorfs\tNNS\t<unknown>", "blorfs/NNS/blorf"),
        ("mice\tNNS\t_", "mice/NNS/mouse"),
        ("mice\tNNS\t", "mice/NNS/mouse"),
        ("leaves\tNNS\tleave|leaf", "leaves/NNS/leaf"),
        ("xs\tNNS\ta|b", "xs/NNS/a"),
        ("|\tSYM\t|", "|/SYM/|"),
        ("42\tCD\t@card@", "42/CD/42"),
        ("that\tIN/that\tthat", "that/IN/that"),
        ("to\tIN\tto", "to/TO/to"),
        ("#\t#\t#", "#/#/#"),
        ("<\tSYM\t<unknown>", "</SYM/<"),
        ("_\tSYM\t_", "_/SYM/_"),
        ("ice cream\tNN\tice cream", "ice cream/NN/ice cream"),
        ("a/b_c\tNN\ta/b_c", "a/b_c/NN/a/b_c"),
        ("R&amp;D\tNN\tR&#38;D", "R&D/NN/R&D"),
        ("AT&T\tNP\tAT&T", "AT&T/NP/AT&T"),
        ("-LRB-\t-LRB-\t-lrb-", "(/(/("),
    ],
)
def test_odd_tokens(read, line, token):
    assert read(f"<s>\n{line}\n{VERTICAL}</s>\n") == f"{token} {TIGERS}"


def test_accents_are_composed(read):
    assert read("cafe\u0301\tNN\tcafe\u0301\n") == "caf\u00e9/NN/caf\u00e9"
    assert read("The cafe\u0301 is shut.") == read("The caf\u00e9 is shut.")


def test_raw_text_with_short_lines_and_signs_stays_raw(read):
    read(
        "GO TO BED\n"
        + "".join(f"item{number} : X\n" for number in range(9))
        + "So it is with all of them.\n" * 9
        + "a : b\n" * 60
    )
    assert read.notes["format"].startswith("raw text")
    assert "</" in read("If a<b and c>d, stop.")


def test_be_and_have_are_told_by_lemma(read):
    words = "is\tVBZ\tbe\nhas\tVBZ\thave\neats\tVBZ\teat\n's\tVBZ\thave\nwere\tVBD\t<unknown>\n"
    assert read(words) == "is/VBZ/be has/VHZ/have eats/VVZ/eat 's/VHZ/have were/VBD/be"


def test_sentences_without_markup_end_at_stops_or_blank_lines(read):
    assert read(VERTICAL + "”\t''\t”\n" + VERTICAL) == f"{TIGERS} ”/''/” | {TIGERS}"
    assert read(f"{VERTICAL}{VERTICAL}\n{VERTICAL}\n{VERTICAL}") == f"{TIGERS} {TIGERS} | {TIGERS} | {TIGERS}"


def test_universal_tags_mostly_agree_with_the_treebanks_own(read, shared):
    source = (shared / "tagged/ewt-dev.conllu.zst").read_bytes()
    penn, universal = read(source), read(source, tagset="universal")
    assert "universal" in read.notes["format"] and not read.notes["unmapped_tags"]
    same = [a == b for a, b in zip(penn.split(), universal.split(), strict=True)]
    assert sum(same) > 0.96 * len(same)


def test_real_treetagger_and_gum_files(read, shared):
    tokens = read((shared / "formats/treetagger-old-tags.txt").read_bytes())
    assert "Phasmatodea/NP/Phasmatodea" in tokens and "predators/NNS/predator that/IN/that both" in tokens
    assert "attack/NN/attack has/VHZ/have been/VBN/be initiated/VVN/initiate" in tokens
    assert (read.notes["tokens"], read.notes["unmapped_tags"]) == (617, {}) and "treetagger-old" in read.notes["format"]
    gum = (shared / "formats/gum-vertical.xml").read_text(encoding="utf-8")
    assert read(gum).startswith("How/WRB/how to/TO/to Make/VV/make Skittles/NPS/Skittle Vodka/NN/vodka | Three/CD")
    assert (read.notes["sentences"], read.notes["tokens"]) == (67, sum("\t" in line for line in gum.splitlines()))
    assert read(gum, columns="form,_,lemma,tag").startswith("How/WRB/how to/TO/to Make/VVP/make")
    assert read.notes["format"] == "vertical text (columns form,_,lemma,tag) with claws5 tags"


WRAPPED = "The tiger is a large and very well-\nknown cat that lives in the woods of\nAsia. It has stripes.\n"


@pytest.mark.parametrize(
    ("text", "lines", "starts"),
    [
        (WRAPPED, None, ["The", "It"]),
        (f"Tigers\n{WRAPPED}\nLions\n", None, ["Tigers", "The", "It", "Lions"]),
        (WRAPPED.upper(), None, ["THE", "IT"]),
        ("tigers have stripes and tails\nlions roar\ncats eat\ndogs bark", None, ["tigers", "lions", "cats", "dogs"]),
        (WRAPPED, "paragraphs", ["The", "known", "Asia", "It"]),
        (WRAPPED, "sentences", ["The", "known", "Asia"]),
        ("Tigers\nHave\nstripes\n\nLions", "wrapped", ["Tigers", "Lions"]),
    ],
)  # fmt: skip
def test_line_breaks(read, text, lines, starts):
    sentences = read(text, lines=lines)
    assert [each.split("/")[0] for each in sentences.split(" | ")] == starts
    assert ("well-known/" in sentences.lower()) == (lines is None and "-" in text)


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress])
def test_archives_of_several_members(read, pack):
    assert read(pack(VERTICAL[:20].encode()) + pack(VERTICAL[20:].encode())) == TIGERS
    with pytest.raises(strudel.InputError, match=r"input, line \d+: the archive is damaged or cut off"):
        read(pack(VERTICAL.encode() * 99)[:-9])


def test_options_override_what_is_told(read):
    assert read("café\tNN\tcafé\n".encode("latin-1"), encoding="latin-1") == "café/NN/café"
    assert read(VERTICAL.encode("utf-16-le"), encoding="utf-16") == TIGERS
    assert read(PENN, tagset="treetagger") == TIGERS.replace("VHP", "VBP")
    assert read(VERTICAL, columns="lemma,tag,form").startswith("tiger/NNS/Tigers")
    assert read(VERTICAL, input_format="text").startswith("Tigers/")
    assert read.notes["tokens"] == 12
    assert read(VERTICAL.replace("NNS", "nn2").replace("VHP", "vh0"), tagger="builtin") == TIGERS
    assert read('{"text": "No.", "a": {"b": "Tigers have stripes."}}', text_field="a.b") == TIGERS
    assert read("My table\n\nid,story\n1,Tigers have stripes.\n", "a.csv", text_field="story") == TIGERS
    assert read("1\tTigers have stripes.\n", "a.tsv", text_field="2") == TIGERS


def test_quotes_and_commas_in_tables(read):
    expected = read('"Go," I said.\nCats, go.')
    assert read('id\ttext\n1\t"Go," I said.\n2\tCats, go.\n') == expected
    assert read('id,text\n1,"""Go,"" I said."\n2,"Cats, go."\n') == expected
    assert read('text\n"Go," I said.\nCats, go.\n', "a.csv") == expected


def zipped():
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("word/document.xml", "Tigers")
    return content.getvalue()


def parquet(**columns):
    pl.DataFrame(columns).write_parquet(content := io.BytesIO())
    return content.getvalue()


REFUSED = [
    ("a", VERTICAL + "short\tNN\n", {}, "a, line 5: the line has 2 of the 3 columns.*--skip-bad-lines"),
    ("a", "Go.\ncafé\n".encode("latin-1"), {}, "a, line 2: the bytes are not UTF-8.*--encoding"),
    ("a", (VERTICAL + "é\tNN\té\n").encode("latin-1"), {}, "a, line 5: the bytes are not UTF-8"),
    ("a", VERTICAL, {"columns": "form,lemma,tag"}, "column 3 holds tiger have stripe.*--columns"),
    ("a", VERTICAL, {"tagset": "claws5"}, "column 2 holds NNS VHP.*--tagset"),
    ("a", "Die\tART\tdie\nKatze\tNOM\tKatze\nläuft\tVVFIN\tlaufen\n", {}, "not tags of a known set.*--tagger builtin"),
    ("a", "Tigers/NNS have/VBP stripes/NNS ./.\n", {}, "seems to have tags in it"),
    ("a", "the_at tiger_nn has_hvz stripes_nns\n", {}, "seems to have tags in it"),
    ("a", "A line of text, and then more.\n" * 3000 + VERTICAL * 20, {}, r"a, line 30\d\d: .*seems to have tags"),
    ("a", json.dumps({"text": VERTICAL}), {}, "seems to have tags in it"),
    ("a", VERTICAL * 300 + "Tigers\ttiger\tNNS\n" * 900, {}, "over a quarter of its tags are others .tiger"),
    ("a", "Tigers have stripes.", {"input_format": "conllu"}, "do not have the columns"),
    ("a", '{"text": "Go."}\n{"text": "cut', {}, "a, line 2: the line is not JSON"),
    ("a", '{"text": "Go."}\n\n{"text": 3}', {}, "a, line 3: the field text is not text"),
    ("a", '{"text": "Go."}\n{"id": 3}', {}, "a, line 2: the record has no text"),
    ("a", '{"id": 1, "story": "Go."}', {}, "no field text among id, story.*--text-field"),
    ("a.json", '[\n {"text": "Go."}\n]', {}, "not JSON Lines"),
    ("a.csv", "id,story\n1,Go.\n", {}, "no field text among id, story.*--text-field"),
    ("a.csv", 'id,text\n1,"Go\non."\n2,Cats, go.\n', {}, "a.csv, line 4: the header has 2 fields and the row 3"),
    ("a.csv", 'id,text\n1,Go.\n2,"Cats\n3,Go.\n', {}, "a.csv, line 3: a quote is never closed"),
    ("a.parquet", parquet(id=[1]), {}, "no field text among id"),
    ("a.parquet", parquet(text=[1]), {}, "holds Int64, not text"),
    ("a.parquet", parquet(text=["Go."])[:-20], {}, "damaged, cut off or not Parquet"),
    ("a", SAME["BNC"][:-20], {}, "a, line 4: the XML"),
    ("a.xml", "<?xml version='1.0'?>\n<TEI><p>Tigers have stripes.</p></TEI>", {}, "an HTML or XML file"),
    ("a.pdf", b"%PDF-1.7\nTigers", {}, "a PDF file.*pdftotext"),
    ("a.docx", zipped(), {}, "a zip file"),
    ("a", VERTICAL.encode("utf-16-le"), {}, "a binary file.*--encoding utf-16"),
    ("a", " \n\n", {}, "a is empty"),
    ("a", gzip.compress(b"word " * (1 << 20)) * 200, {}, "a, line 1: .* longer than the limit of 32 MB"),
    ("a", gzip.compress(b"Go.\n") + gzip.compress(b"word " * (1 << 20)) * 200, {}, "a, line 2: .* limit of 32 MB"),
    ("a", gzip.compress(b"<s>\n") + gzip.compress((b"c" * 200 + b"\tNN\tc\n") * 9999) * 500, {}, "2: .* 32 MB"),
    ("a.csv", gzip.compress(b'id,text\n1,"') + gzip.compress(b"word\n" * (1 << 20)) * 200, {}, "line 2: .* 32 MB"),
]  # fmt: skip


@pytest.mark.parametrize(("name", "content", "options", "message"), REFUSED, ids=[case[3] for case in REFUSED])
def test_what_cannot_be_read_is_refused_with_its_cause(tmp_path, name, content, options, message):
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    with pytest.raises(strudel.InputError, match=message) as caught:
        strudel.tuples(tmp_path / name, preset="paper", **options)
    assert str(caught.value).startswith(str(tmp_path / name)) and "\n" not in str(caught.value)


@pytest.mark.parametrize(
    "content",
    [
        (VERTICAL + "short\né\tNN\té\n" + VERTICAL).encode("latin-1"),
        "Tigers have stripes.\né\né\nTigers have stripes.".encode("latin-1"),
        '{"text": "Tigers have stripes."}\n{\n{"text": 1}\n{"text": "Tigers have stripes."}',
        'id,text\n1,Tigers have stripes.\n2,a,b\n3,Tigers have stripes.\n4,"open',
    ],
)
def test_bad_lines_are_skipped_and_counted(read, content):
    assert read(content, skip_bad_lines=True) == f"{TIGERS} | {TIGERS}"
    assert read.notes["bad_lines"] == 2


def test_the_summary_names_the_format_and_what_was_left_out(run, tmp_path):
    (tmp_path / "a.vrt").write_text(VERTICAL * 9 + "x\tODD\tx\nx\tODD\tx\nshort\n")
    said = run("build", tmp_path / "a.vrt", "-o", tmp_path / "model", "--skip-bad-lines", "--preset", "paper").stderr
    assert "Read 1 input as vertical text (columns form,tag,lemma) with treetagger tags." in said
    assert "skipped 1 bad line" in said and "ODD (2)" in said


@pytest.mark.parametrize("option", ["input_format", "lines", "columns", "tagset", "encoding", "tagger"])
def test_an_option_that_cannot_be_is_named(option):
    with pytest.raises(strudel.OptionError, match=r"nonsense; \w+"):
        Reading(**{option: "nonsense"})
