"""Parses the sentences that DV is compared on, with spaCy's en_core_web_sm (about two minutes):

zstdcat ../shared/corpus/*.zst | python benches/parse_sample.py > parsed.conllu

Parsing the whole corpus would take hours, so this takes a seeded sample of the sentences that mention each of the
article's test concepts.
"""

import os
import random
import re
import sys
from collections import Counter, defaultdict
from pathlib import Path

import spacy

DATA = Path(os.environ.get("STRUDEL_DATA", Path(__file__).parents[2] / "shared"))
EACH = 400

lines = [
    line for name in ("battig-82", "esslli-44") for line in (DATA / f"gold/{name}.tsv").read_text().splitlines()[1:]
]
forms = {line.split()[0] + ending: line.split()[0] for line in lines for ending in ("", "s", "es")}
chance, seen, sample = random.Random(0), Counter(), defaultdict(list)
for paragraph in sys.stdin:
    if forms.keys().isdisjoint(paragraph.split()):
        continue
    for sentence in re.split(r"(?<=[.!?]) (?=[A-Z])", paragraph.strip()):
        words = re.findall("[A-Za-z]+", sentence)
        for concept in sorted({forms[word] for word in words if word in forms and len(words) <= 50}):
            seen[concept] += 1
            if seen[concept] <= EACH:
                sample[concept].append(sentence)
            elif (place := chance.randrange(seen[concept])) < EACH:
                sample[concept][place] = sentence

sentences = sorted({" ".join(sentence.split()) for each in sample.values() for sentence in each})
for doc in spacy.load("en_core_web_sm", exclude=["ner"]).pipe(sentences, batch_size=128):
    for token in doc:
        head = 0 if token.head == token else token.head.i + 1
        print(token.i + 1, token.text, token.lemma_, token.pos_, token.tag_, "_", head, token.dep_, "_", "_", sep="\t")
    print()
