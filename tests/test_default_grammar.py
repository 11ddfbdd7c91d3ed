"""What the default grammar makes of plain sentences."""

import pytest

import strudel


def found(text):
    rows = strudel.build(iter([text]), examples=0).stored("properties")
    return {
        (concept, name): types[0].split("+")[0] for concept, name, types in rows["concept", "property", "types"].rows()
    }


@pytest.mark.parametrize(
    ("text", "concept", "properties", "core"),
    [
        ("A tiger is a kind of cat.", "tiger", "cat", "is_a"),
        ("We saw tigers, lions and other animals.", "tiger", "animal", "and_other"),
        ("We saw animals, such as lions, wolves and tigers.", "tiger", "animal", "such_as"),
        ("We saw the tiger, a large cat, in the zoo.", "tiger", "cat", "apposition"),
        ("The tiger has stripes, sharp claws and a long tail.", "tiger", "stripe claw tail", "have"),
        ("We saw a jug with a handle and a spout.", "jug", "handle spout", "with"),
        ("We saw a large, fierce and hungry tiger.", "tiger", "large fierce hungry", "_"),
        ("Bananas are soft, yellow and sweet.", "banana", "soft yellow sweet", "is"),
        ("The knife is made of steel.", "knife", "steel", "made_of"),
        ("A knife is a tool used for cutting bread.", "knife", "cut bread", "used_for"),
        ("Knives are used to cut.", "knife", "cut", "used_for"),
        ("Tigers are hunted.", "tiger", "hunt", "be"),
        ("The tiger licked its paws.", "tiger", "paw", "'s"),
        ("We saw the tigers' cubs.", "tiger", "cub", "'s"),
        ("They took the road to the village.", "road", "village", "to"),
        ("They bought a steel knife.", "knife", "steel", "_"),
        ("The tiger is large. It has stripes.", "tiger", "stripe", "have"),
        ("Tigers are large. They live in jungles.", "tiger", "jungle", "found_in"),
        ("The café has a façade.", "café", "façade", "have"),
    ],
)
def test_constructions(text, concept, properties, core):
    types = found(text)
    assert {name: types.get((concept, name)) for name in properties.split()} == dict.fromkeys(properties.split(), core)


@pytest.mark.parametrize(
    ("text", "denied"),
    [
        ("Penguins do not fly.", "fly"),
        ("Penguins don’t fly.", "fly"),
        ("Penguins cannot fly.", "fly"),
        ("Penguins never fly.", "fly"),
        ("Penguins are unable to fly.", "fly"),
        ("No penguin can fly.", "fly"),
        ("Penguins do not sing or fly.", "fly"),
        ("Penguins swim but do not fly.", "fly"),
        ("Penguins are birds that cannot fly.", "fly"),
        ("Penguins are birds. They do not fly.", "fly"),
        ("Penguins have no teeth.", "tooth"),
        ("Penguins lack teeth.", "tooth"),
        ("Penguins are not green.", "green"),
    ],
)
def test_a_negation_never_counts_for_the_property(text, denied):
    rows = strudel.tuples(iter([text])).filter(concept="penguin")
    assert {name[:-2] for name in rows["property"] if denied in name} == {f"not {denied}"}


@pytest.mark.parametrize(
    ("text", "affirmed"),
    [("Penguins not only swim.", "swim"), ("Penguins are not green but black.", "black")],
)
def test_a_negation_has_an_end(text, affirmed):
    assert ("penguin", affirmed) in found(text)


@pytest.mark.parametrize(
    "text",
    [
        "The tiger is large.\n\nIt has stripes.",
        "Tigers are large. It has stripes.",
        "The tiger is large. Mary left. It has stripes.",
        "We saw a tiger. It has stripes.",
    ],
)
def test_a_pronoun_needs_the_subject_of_the_sentence_before(text):
    assert ("tiger", "stripe") not in found(text)


def test_subjects_are_flagged():
    rows = strudel.tuples(iter(["Tigers have stripes. We saw a tiger with claws."])).filter(concept="tiger")
    assert {name for name, kind in rows["property", "type"].rows() if "+subject" in kind} == {"stripe-n"}
