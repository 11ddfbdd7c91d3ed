"""Tags a corpus into a file."""

import re
from pathlib import Path
from typing import Any

import polars as pl

from strudel import _core
from strudel.errors import OptionError, require
from strudel.files import PathLike, replacing
from strudel.forking import fork_safe
from strudel.progress import Bar
from strudel.read.inputs import CorpusLike, Reading, find_inputs
from strudel.read.summary import review
from strudel.resources import Resources


@fork_safe
def tag(corpus: CorpusLike, output: PathLike, *, threads: int | None = None, **reading: Any) -> pl.DataFrame:
    """Tokenize, tag and lemmatize a corpus into one file. Text that has tokens keeps them, and is tagged anew.

    Args:
        corpus: As for `build`.
        output: A file named .conllu, for Penn tags, or .vrt, for TreeTagger's. .gz, .bz2, .xz or .zst may follow.
        threads: By default, all cores.
        reading: The fields of `strudel.Reading`.

    Returns:
        For each input its name, format, tokens, sentences, bad lines and joined lines.
    """
    ending = re.search(r"\.(conllu|vrt|vert)(\.(gz|bz2|xz|zst))?$", str(output).lower())
    if ending is None:
        raise OptionError(
            f"{output}: the name must tell the format; end it in .conllu or .vrt, and .gz or .zst if wanted"
        )
    resources = Resources.of(threads)
    inputs = find_inputs(corpus, Reading(**{**reading, "tagger": reading.get("tagger") or "builtin"}))
    target = Path(output).expanduser()
    overwritten = target.exists() and any(Path(each.name).is_file() and target.samefile(each.name) for each in inputs)
    require(not overwritten, f"{output} is one of the inputs; write to another file, outside any folder that is read")
    sizes = [each.prepared.size for each in inputs]
    with replacing(target) as draft, Bar("Tagging", None if None in sizes else sum(filter(None, sizes))) as bar:
        notes = _core.write_tagged(inputs, draft, ending[1] == "conllu", resources.threads, bar.update)
        notes = [{"name": each.name, **noted} for each, noted in zip(inputs, notes, strict=True)]
        review(notes)
    return pl.DataFrame([{key: value for key, value in each.items() if key != "unmapped_tags"} for each in notes])
