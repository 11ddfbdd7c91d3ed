"""A corpus's sentences on their way out of a model, into a file that may be handed on."""

import re
from collections import Counter

import polars as pl

from strudel.errors import require
from strudel.model.examples import KEY, SPANS
from strudel.model.tables import Tables


def sentences(model: Tables, rows: pl.DataFrame, each: int) -> pl.DataFrame:
    """Up to `each` examples for rows of `best`, shortest first: the `row` number, `nth` from 0, sentence, file, line
    and spans. Files have their short names.
    """
    require(each >= 0, f"examples is {each}, and must be 0 or more")
    found = rows.select(KEY).with_row_index("row").join(model.stored("examples", rows["concept"].unique()), on=KEY)
    found = found.sort("row", pl.col("sentence").str.len_chars(), "priority", "file", "line")
    found = found.with_columns(nth=pl.int_range(pl.len()).over("row")).filter(pl.col("nth") < each)
    names = short_names([each["name"] for each in model.manifest["inputs"]] + found["file"].unique().to_list())
    return found.select("row", "nth", "sentence", pl.col("file").replace(names), "line", *SPANS)


def short_names(paths: list[str]) -> dict[str, str]:
    """Each path's last part, with only as many folders as tell it from the others. A full path says too much."""
    names: dict[str, str] = {}
    waiting, depth = {path: re.split(r"[\\/]", path) for path in paths}, 0
    while waiting:
        depth += 1
        tails = {path: "/".join(parts[-depth:]) for path, parts in waiting.items()}
        uses = Counter(tails.values())
        names |= {path: tail for path, tail in tails.items() if uses[tail] == 1 or len(waiting[path]) <= depth}
        waiting = {path: parts for path, parts in waiting.items() if path not in names}
    return names
