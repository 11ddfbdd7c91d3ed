"""Grammars of the user's own: what patterns mean, and what mistakes say."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import strudel

HEAD = """
window = 4
concepts = { n = "NN" }
properties = { j = "JJ" }
[classes]
a = { form = "a" }
b = { form = "b" }
ab = { form = "a b" }
"""
TAGS = {"a": "DT", "b": "IN", "c": "NN", "p": "JJ"}
ATOMS = {"a": "a", "b": "b", "ab": "[ab]", ".": "[abcp]", "!a": "[^a]", "NN": "c", '"p"': "p"}

# Each as a pattern of ours and as Python's regular expression over one-letter tokens.
stretches = st.recursive(
    st.sampled_from(sorted(ATOMS.items())),
    lambda inner: st.one_of(
        st.tuples(inner, inner).map(lambda two: (f"{two[0][0]} {two[1][0]}", two[0][1] + two[1][1])),
        st.tuples(inner, inner).map(lambda two: (f"({two[0][0]} | {two[1][0]})", f"(?:{two[0][1]}|{two[1][1]})")),
        st.tuples(inner, st.sampled_from("?*+")).map(lambda it: (f"({it[0][0]}){it[1]}", f"(?:{it[0][1]}){it[1]}")),
    ),
    max_leaves=4,
) | st.just(("", ""))


def write(folder, text):
    (folder / "mine.toml").write_text(text)
    return folder / "mine.toml"


@given(
    stretches,
    stretches,
    stretches,
    st.booleans(),
    st.lists(st.text("abcp", min_size=1, max_size=9), min_size=8, max_size=8),
)
def test_patterns_match_as_regular_expressions_do(tmp_path_factory, before, between, after, concept_first, sentences):
    first, last = "CP" if concept_first else "PC"
    rule = f"[[rule]]\nname = 'r'\ntype = 't'\nmatch = '{before[0]} {first} {between[0]} {last} {after[0]}'"
    text = "".join("<s>\n" + "".join(f"{c}\t{TAGS[c]}\t{c}\n" for c in each) + "</s>\n" for each in sentences)
    expected = [
        (first.lower(), last.lower()) == (each[i], each[j])
        and bool(re.search(f"(?:{before[1]})$", "#" + each[:i]))
        and bool(re.fullmatch(between[1], each[i + 1 : j]))
        and bool(re.match(after[1], each[j + 1 :] + "#"))
        for each in sentences
        for c in range(len(each))
        for p in range(len(each))
        if each[c] + each[p] == "cp" and abs(c - p) <= 5
        for i, j in [sorted((c, p))]
    ]
    grammar = write(tmp_path_factory.mktemp("grammar"), HEAD + rule)
    assert strudel.explain(text, grammar=grammar, tagset="treetagger")["counted"].to_list() == expected
    assert strudel.tuples(
        iter([[(c, TAGS[c], c) for c in each] for each in sentences]), grammar=grammar, tagset="treetagger"
    )["count"].sum() == sum(expected)


def rule(match, rest="type = 't'"):
    return f"[[rule]]\nname = 'mine'\nmatch = '{match}'\n{rest}\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (rule("C nuon P"), "rule mine: in 'C nuon P': there is no class or tag named nuon"),
        (rule("C (a P"), r"rule mine: .*a \) is missing"),
        (rule("C a) P"), r"rule mine: .*the \) closes nothing"),
        (rule("C a"), "rule mine: .*needs one C and one P"),
        (rule("C (a | P)"), "rule mine: .*outside any brackets"),
        (rule("C <form: a> <form: b> P"), "rule mine: .*one capture"),
        (rule('C "of P'), 'rule mine: .*closing " is missing'),
        (rule("C ** P"), r"rule mine: .*\* stands where"),
        (rule("C P", ""), "rule mine: it needs exactly one of block, type and flag"),
        (rule("C P", "tpye = 't'"), "rule mine: unknown field `tpye`"),
        (rule("C " + "(" * 99 + "a" + ")" * 99 + " P"), "rule mine: .*nest more than 32"),
        (rule("C P") * 129, "rule mine: .*128 patterns at most"),
        ("[phrases]\nloop = 'a loop'\n" + rule("C loop P"), "rule mine: .*defined by itself"),
        ("x = { tag = 'NNP' }", "class x: there is no tag NNP"),
        ("x = { is = 'x' }", "class x: x is defined by itself"),
        ("x = { lemma = '@none' }", "class x: there is no list named none"),
        ("x = { form_matches = '[' }", r"class x: \[ is not a regular expression"),
        ("[types]\n't' = { relation = 'part' }", r"\[types\]: t needs a relation and a gloss"),
        ("[scoring]\nranking = 'best'", "the ranking must be llr or salience"),
        ("oops", "line 9: "),
    ],
)
def test_a_mistake_names_its_place_and_cause(text, message, tmp_path, demo_text):
    with pytest.raises(strudel.GrammarError, match=f"^mine.toml: .*{message}") as caught:
        strudel.build(demo_text, grammar=write(tmp_path, HEAD + text))
    assert "\n" not in str(caught.value)


def test_a_rule_added_to_the_default_grammar(run, tmp_path):
    added = """[[rule]]\nname = "smell"\nmatch = 'C "smell" "of" np P:n'\ntype = "smell_of"\n\n# Categories"""
    text = run("grammar").stdout.replace("# Categories", added)
    text = text.replace("[types]\n", '[types]\n"smell_of+*" = { relation = "quality", gloss = "smells of {p}" }\n')
    model = strudel.build(iter(["The old barn smells of fresh hay."]), grammar=write(tmp_path, text))
    assert model.describe("barn").filter(property="hay")["relation", "gloss", "sketch"].row(0) == (
        "quality",
        "smells of hay",
        "C_smell_of_P 100%",
    )
