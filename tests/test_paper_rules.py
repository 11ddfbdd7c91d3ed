"""Each of the article's 27 rules, with a case whose result changes when the rule is taken out."""

import re

import pytest

import strudel

# Tokens are form/TAG or form/TAG/lemma. The concept is always tiger, and the property is marked with *.
BLOCKED = {
    "T1": "tiger/NN of/IN Bengal/NP in/IN *jungle/NN",
    "T2": "tiger/NN in/IN *jungle/NN camps/NNS",
    "T3": "tiger/NN the/DT *jungle/NN",
    "T4": "tiger/NN in/IN part/NN of/IN group/NN of/IN *cat/NN",
    "T5": "tiger/NN in/IN cage/NN of/IN *zoo/NN",
    "T6": "tiger/NN part/NN of/IN *zoo/NN",
    "T7": "*fierce/JJ tiger/NN cubs/NNS",
    "T8": "tiger/NN is/VBZ/be the/DT *fierce/JJ",
    "T9": "*fierce/JJ old/JJ tiger/NN",
    "T10": "tiger/NN very/RB *fierce/JJ",
    "T11": "tiger/NN cubs/NNS *play/VVP",
    "T12": "*feed/VV tiger/NN cubs/NNS",
    "T13": "*ask/VV which/WDT tiger/NN",
    "T14": "tiger/NN *tried/VVD/try to/TO",
    "T15": "tiger/NN while/IN *hunting/VVG/hunt",
}
TYPED = [
    ("G1", "tiger/NN whose/WP$ *stripe/NN", "C_WP$_P"),
    ("G2", "tiger/NN 's/POS *stripe/NN", "C_'s_P"),
    ("G3", "tiger/NN of/IN kind/NN with/IN *stripe/NN", "C_with_P"),
    ("G3", "tiger/NN lives/VVZ/live with/IN number/NN of/IN *cub/NN", "C_with_P"),
    ("G4", "tiger/NN that/WDT gets/VVZ/get *food/NN", "C_get_P"),
    ("G4", "tiger/NN of/IN going/VVG/go out/IN to/TO *river/NN", "C_to_P"),
    ("G5", "tiger/NN after/IN hunting/VVG/hunt in/IN *jungle/NN", "C_in_P"),
    ("G5", "tiger/NN after/IN hunting/VVG/hunt *deer/NN", ""),
    ("G6", "tiger/NN is/VBZ/be out/IN in/IN *jungle/NN", "C_in_P"),
    ("G7", "*animal/NN such/JJ as/IN tiger/NN", "such_P_as_C"),
    ("G8", "tiger/NN has/VHZ/have *stripe/NN", "C_have_P"),
    ("G8", "tiger/NN has/VHZ/have been/VBN/be *pet/NN", "C_be_P"),
    ("G9", "*stripe/NN of/IN an/DT tiger/NN", "P_of_C"),
    ("G9", "tiger/NN all/PDT the/DT *day/NN", "C_all_P"),
    ("G10", "*fierce/JJ tiger/NN", "P_C"),
    ("G11", "tiger/NN is/VBZ/be *fierce/JJ", "C_is_P"),
    ("G11", "tiger/NN is/VBZ/be very/RB *fierce/JJ", "C_is_ADV_P"),
    ("G12", "*run/VV from/IN the/DT tiger/NN", "P_from_C"),
    ("G12", "tiger/NN can/MD *swim/VV", "C_P"),
]


def verdict(sentence, **options):
    tokens = [([*token.lstrip("*").split("/"), token.lstrip("*").split("/")[0]])[:3] for token in sentence.split()]
    marked = next(lemma for token, (_, _, lemma) in zip(sentence.split(), tokens, strict=True) if token[0] == "*")
    text = "<s>\n" + "".join("\t".join(token) + "\n" for token in tokens) + "</s>\n"
    rows = strudel.explain(text, preset="paper", tagset="treetagger", **options)
    return rows.filter(concept="tiger", property=marked)["counted", "rule", "type"].row(0)


def without(rule, folder):
    text, removed = re.subn(rf'\[\[rule\]\]\nname = "{rule}"\n(.+\n)+', "", strudel.grammar("paper"))
    assert removed
    (folder / "less.toml").write_text(text)
    return folder / "less.toml"


@pytest.mark.parametrize(("rule", "sentence"), BLOCKED.items())
def test_a_template_rule_alone_blocks_its_case(rule, sentence, tmp_path):
    assert verdict(sentence) == (False, rule, "")
    assert verdict(sentence, grammar=without(rule, tmp_path))[0]


@pytest.mark.parametrize(("rule", "sentence", "kind"), TYPED)
def test_a_generalization_rule_decides_its_case(rule, sentence, kind, tmp_path):
    assert verdict(sentence) == (True, rule, kind)
    assert verdict(sentence, grammar=without(rule, tmp_path))[2] != kind


def test_every_rule_has_a_case():
    assert {*BLOCKED, *(rule for rule, *_ in TYPED)} == set(re.findall(r'name = "(\w+)"', strudel.grammar("paper")))


def test_options_change_what_is_counted():
    text = "Tigers sleep in the old jungle. The layers in a red onion."

    def found(**options):
        return {row[1:3] for row in strudel.tuples(iter([text]), preset="paper", **options).rows()}

    assert ("layer-n", "in/IN/in_a/DT/a_/JJ/+right+NN+NNS") in found()
    assert ("layer-n", "in/IN/in_a/DT/a_red/JJ/red+right+NN+NNS") in found(lists={"kept_adjectives": ["red"]})
    assert {pattern[:2] for _, pattern in found(window=0)} == {"_+"}
    assert {name for name, _ in found()} - {name for name, _ in found(stop=["red", "layer-n", "sleep-n"])} == {
        "red-j",
        "layer-n",
    }
