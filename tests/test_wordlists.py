"""Concept lists as people save them."""

import polars as pl
import pytest
import xlsxwriter

import strudel
from strudel.read.wordlists import read_words

pytestmark = pytest.mark.filterwarnings("ignore::strudel.StrudelWarning")
WORDS = ["tiger", "ice cream", "bat_(animal)"]


@pytest.mark.parametrize(
    "text",
    [
        "tiger\nice cream\nbat_(animal)",
        "\ufefftiger \r\n\r\nice\u00a0cream\r\nbat_(animal)\r\ntiger\r\n",
        "tiger\rice cream\rbat_(animal)\r",
        'Concept\n"tiger"\n"ice cream"\n"bat_(animal)"\n',
        "Stimuli of the second study\n\nwords\n# a comment\ntiger\nice cream\nbat_(animal)\n",
        "1. tiger\n2. ice cream\n3. bat_(animal)\n",
        "tiger, ice cream, bat_(animal)\n",
        "tiger,\nice cream,\nbat_(animal)\n",
        ",category,word\n0,animal,tiger\n1,food,\n2,food,ice cream\n3,animal,bat_(animal)\n",
        "sep=;\nStudy 2;;\n;;\nItem;Concept name;Rating\n1;tiger;4,5\n2;ice cream;3,0\n3;bat_(animal);1,5\n",
        "ROW\tCLASS\ntiger\tanimal\nice cream\tfood\nbat_(animal)\tanimal\n",
        "animal|tiger\nfood|ice cream\nanimal|bat_(animal)\n",
        "no,thing,rating\n1,tiger,4.5\n2,ice cream,3\n3,bat_(animal),NA\n",
    ],
)
def test_lists_and_tables(tmp_path, text):
    (tmp_path / "list").write_bytes(text.encode())
    assert read_words(tmp_path / "list") == WORDS


def test_spreadsheets_and_frames(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "list.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("B2", "Study 2")
        sheet.write_column("B4", ["Item", 1, 2, 3])
        sheet.write_column("C4", ["Word", *WORDS])
    frame = pl.DataFrame({"id": [1, 2, 3, 4], "animal": [*WORDS, None]})
    assert read_words(tmp_path / "list.xlsx") == read_words(frame) == read_words(frame["animal"]) == WORDS


@pytest.mark.parametrize("text", ["belief\nconcept\nword\n", "name\nword\n", "belief,a\nword,b\nidea,c\n"])
def test_a_concept_that_could_be_a_heading_is_kept(tmp_path, text):
    (tmp_path / "list").write_text(text)
    assert read_words(tmp_path / "list") == [line.split(",")[0] for line in text.splitlines()]


def test_a_guess_is_noted(tmp_path):
    for text, message in [("word\ntiger\n", "took word for a heading"), ("cat,chat\ndog,chien\n", "starts with cat")]:
        (tmp_path / "list").write_text(text)
        with pytest.warns(strudel.StrudelWarning, match=message):
            read_words(tmp_path / "list")


def test_a_stop_list_keeps_its_parts_of_speech(tmp_path):
    (tmp_path / "list").write_text("thing\tn\nmake\tv\n")
    assert read_words(tmp_path / "list", pos=True) == ["thing n", "make v"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("list", b"tiger\ncaf\xe9\n", "line 2: the bytes are not UTF-8"),
        ("list", b'tiger\n"lion\ncat\ndog\n', "line 2: a quote is not closed"),
        ("list", b"1,2\n3,4\n", "no column holds words"),
        ("list.xlsx", b"tiger", "cannot be read as a spreadsheet"),
    ],
)
def test_a_list_that_cannot_be_read(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(strudel.InputError, match=message):
        read_words(tmp_path / name)


def test_capitals_plurals_and_senses_find_their_lemma_and_the_rest_is_reported():
    text = ["A tiger of stone and a bat of wood."]
    with pytest.warns(strudel.StrudelWarning, match=r"never occur.*: unicorn$"):
        found = strudel.tuples(text, preset="paper", concepts=["Tigers", "bat_(animal)", "unicorn"])
    assert set(found["concept"]) == {"tiger", "bat"}


def test_a_literal_lemma_wins_under_paper():
    sentences = [[(form, "NNS", form), ("of", "IN", "of"), ("wine", "NN", "wine")] for form in ("glasses", "glass")]
    assert set(strudel.tuples(sentences, preset="paper", concepts=["glasses"])["concept"]) == {"glasses"}


def test_a_heading_of_two_words_beats_an_earlier_column(tmp_path):
    (path := tmp_path / "trials.csv").write_text("Prime,Target word\ncat,tiger\nnail,hammer\n")
    assert read_words(path) == ["tiger", "hammer"]
