"""The command that tags a corpus."""

import time
from typing import Any

import strudel
from strudel.cli import options as opt
from strudel.cli.app import app, say
from strudel.read.summary import how_read


@app.command()
@opt.taking(opt.reading)
def tag(corpus: opt.Corpus, output: opt.Output, threads: opt.Threads = None, **options: Any) -> None:
    """Tokenize, tag and lemmatize text into a .conllu or .vrt file."""
    start = time.monotonic()
    inputs = strudel.tag(corpus, output, threads=threads, **options)
    for line in how_read(inputs.to_dicts()):
        say(line)
    tokens, sentences, seconds = inputs["tokens"].sum(), inputs["sentences"].sum(), time.monotonic() - start
    say(f"Wrote {tokens:,} tokens in {sentences:,} sentences to {output} in {seconds:.1f} s.")
