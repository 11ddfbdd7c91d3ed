"""spaCy's side of benches/tagger.py, which runs this in spaCy's own Python."""

import sys
import time
from pathlib import Path

import spacy
from spacy.tokens import Doc

job, source = sys.argv[1:]
lines = [line for line in Path(source).read_text("utf-8").splitlines() if line]
# Only raw text needs the parser, which is how spaCy finds sentences.
nlp = spacy.load("en_core_web_sm", exclude=["ner", "senter"] + ([] if job == "raw" else ["parser"]))

if job == "speed":
    start = time.process_time()
    tokens = sum(map(len, nlp.pipe(lines, batch_size=64)))
    print(tokens / (time.process_time() - start))
else:
    if job == "raw":
        sentences = (sentence for doc in nlp.pipe(lines) for sentence in doc.sents)
    else:
        sentences = nlp.pipe(Doc(nlp.vocab, words=line.split("\t")) for line in lines)
    for sentence in sentences:
        for number, token in enumerate((token for token in sentence if not token.is_space), 1):
            print(number, token.text, token.lemma_, "_", token.tag_, *"_____", sep="\t")
        print()
