"""Category purity and similarity ratings, beside word2vec trained on the same corpus.

python benches/likeness.py MODEL... [--word2vec FILE]

word2vec takes some minutes. It is saved in FILE, and read from there if it exists.
"""

import argparse
import os
import sys
import tempfile
import warnings
from pathlib import Path

import polars as pl

import strudel
from strudel import evaluate
from strudel.show.tables import write_table

DATA = Path(os.environ.get("STRUDEL_DATA", Path(__file__).parents[2] / "shared"))


def word2vec(path):
    """gensim's defaults (CBOW, 100 dimensions, window 5, 5 epochs) on lower-cased words seen 20 times."""
    from gensim.models import KeyedVectors, Word2Vec

    if not path.exists():
        with tempfile.TemporaryDirectory() as folder, (text := Path(folder, "words.txt")).open("ab") as file:
            for part in sorted((DATA / "corpus").iterdir()):
                lines = pl.read_csv(part, has_header=False, separator="\0", quote_char=None, infer_schema=False)
                words = lines.select(pl.first().str.to_lowercase().str.replace_all(r"[^\w-]+", " "))
                words.write_csv(file, include_header=False, quote_style="never")
            file.flush()
            Word2Vec(corpus_file=str(text), min_count=20, workers=1).wv.save_word2vec_format(path, binary=True)
    found = KeyedVectors.load_word2vec_format(path, binary=True)
    nothing = pl.DataFrame(schema={"concept": pl.String})
    return strudel.baselines.Baseline("word2vec", nothing, strudel.Vectors.latent(found.index_to_key, found.vectors))


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("models", nargs="+", type=Path)
parser.add_argument("--word2vec", type=Path)
given = parser.parse_args()
warnings.simplefilter("ignore", strudel.StrudelWarning)
models = {path.name: strudel.load(path) for path in given.models}
if given.word2vec:
    models["word2vec"] = word2vec(given.word2vec)
for measure, name in [
    (evaluate.categories, "battig-82.tsv"),
    (evaluate.categories, "almuhareb-poesio.csv"),
    (evaluate.similarity, "simlex-999.tsv"),
    (evaluate.similarity, "men.txt"),
]:
    print(f"\n{name}", flush=True)
    write_table(measure(models, DATA / "gold" / name).summary, sys.stdout.buffer, "table")
