"""What a type says: its relation, its gloss and its name in the article's notation."""

import re
from fnmatch import translate
from typing import Any

import polars as pl

from strudel.count.listing import is_negated
from strudel.count.settings import Settings
from strudel.errors import GrammarError

PARTS = r"^(?<core>.*)\+(?<side>left|right)\+(?<pos>[a-z])(?<flags>\+.*)?$"
UNLISTED = {"relation": "related", "gloss": "", "weight": 0.5}


def notation(types: pl.Expr) -> pl.Expr:
    """`in+left+n` as `C_in_P`, `_+right+v` as `P_C` and `such_as+right+n` as `such_P_as_C`."""
    plain = types.str.replace(r"^(.*)\+left\+.*$", "C_${1}_P").str.replace(r"^(.*)\+right\+.*$", "P_${1}_C")
    plain = plain.str.replace(r"^([CP])_such_as_", "such_${1}_as_")
    return plain.str.replace("___", "_", literal=True).str.replace("_RB_", "_ADV_", literal=True)


def type_table(types: list[str], settings: Settings) -> pl.DataFrame:
    """For each type: itself, its `base` without flags, whether it is `negated`, and its entry in `[types]`."""
    table = pl.DataFrame({"type": types}, schema={"type": pl.String})
    table = table.with_columns(base=pl.col("type").str.replace(PARTS, "${core}+${side}+${pos}"))
    entries = read_entries(settings)
    found = {base: next((e for fits, e in entries if base and fits(base)), UNLISTED) for base in table["base"].unique()}
    said = [{"base": base, **entry} for base, entry in found.items()]
    meanings = pl.DataFrame(said, schema={"base": str, "relation": str, "gloss": str, "weight": float})
    table = table.join(meanings, on="base", how="left", maintain_order="left")
    return table.with_columns(negated=is_negated(table["type"]))


def read_entries(settings: Settings) -> list[tuple[Any, dict[str, Any]]]:
    """The grammar's `[types]`, checked: for each entry a test of a type's name, and what it says."""
    table, entries = settings.file.get("types", {}), []
    for names, entry in table.items() if isinstance(table, dict) else [("types", table)]:
        match entry:
            case {"relation": str(), "gloss": str(), **rest} if set(rest) <= {"weight"} and _is_weight(rest):
                entries.append((re.compile("|".join(map(translate, names.split()))).match, {"weight": 1.0} | entry))
            case _:
                raise GrammarError(
                    f"{settings.name}: [types]: {names} needs a relation, a gloss and at most a weight above 0"
                )
    return entries


def _is_weight(entry: dict[Any, Any]) -> bool:
    weight = entry.get("weight", 1)
    return isinstance(weight, int | float) and weight > 0


def gloss(template: pl.Expr, base: pl.Expr, concept: pl.Expr, said: pl.Expr) -> pl.Expr:
    """A template of `[types]` filled in. `said` is the property as the corpus mostly words it."""
    values = {"{p}": said, "{c}": concept, "{core}": base.str.extract(PARTS, 1).str.replace_all("_", " ")}
    text = pl.when(template == "").then(pl.lit("goes with {p}")).otherwise(template)
    for name, value in values.items():
        pieces = text.str.splitn(name, 2).struct
        text = pl.concat_str(pieces[0], value + pieces[1], ignore_nulls=True)
    return text
