"""The calls that show what a grammar does."""

from typing import Any

import polars as pl

from strudel.count.listing import list_pairs, list_tuples
from strudel.count.settings import Settings
from strudel.forking import fork_safe
from strudel.read.inputs import CorpusLike, Reading, find_inputs, text_input
from strudel.resources import Resources
from strudel.score.types import notation


@fork_safe
def tuples(corpus: CorpusLike, *, threads: int | None = None, **options: Any) -> pl.DataFrame:
    """What a grammar extracts: the columns concept, property, pattern, count and type.

    The options are `preset`, `grammar`, `concepts`, `window`, `lists` and `stop` as for `build`, and the fields of
    `strudel.Reading`.
    """
    settings, reading = _sorted_out(options)
    return list_tuples(find_inputs(corpus, reading), settings, Resources.of(threads))


@fork_safe
def explain(text: str, **options: Any) -> pl.DataFrame:
    """Each candidate pair of a text, whether it is `counted`, the `rule` that decided, and its `type`.

    The text is raw, or tagged as a corpus file would be. Options are as for `tuples`.
    """
    settings, reading = _sorted_out(options)
    pairs = list_pairs([text_input(text, reading)], settings.compile(), Resources(1), None)
    kind = pl.when("counted").then(notation(pl.col("type"))).otherwise(pl.lit(""))
    why = pl.when(pl.col("rule") == "").then(pl.lit("no rule gives it a type")).otherwise("why")
    return pairs.select(
        "concept", "property", "pos", "counted", "rule", kind.alias("type"), "pattern", why.alias("why")
    )


def _sorted_out(options: dict[str, Any]) -> tuple[Settings, Reading]:
    rules = {name: options.pop(name) for name in ("preset", "grammar", "window", "lists", "stop") if name in options}
    return Settings.of(**rules).only(options.pop("concepts", None)), Reading(**options)
