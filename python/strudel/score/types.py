"""What a type says: its relation, its gloss and its name in the article's notation."""

import polars as pl

from strudel.count.settings import Settings

PARTS = r"^(?<core>.*)\+(?<side>left|right)\+(?<pos>[a-z])(?<flags>\+.*)?$"
NUMBERS = ("plural", "indefinite")
UNLISTED = {"relation": "related", "gloss": "goes with {p}", "weight": 0.5, "or": ""}


def notation(types: pl.Expr) -> pl.Expr:
    """`in+left+n` as `C_in_P`, `_+right+v` as `P_C` and `such_as+right+n` as `such_P_as_C`."""
    plain = types.str.replace(r"^(.*)\+left\+.*$", "C_${1}_P").str.replace(r"^(.*)\+right\+.*$", "P_${1}_C")
    plain = plain.str.replace(r"^([CP])_such_as_", "such_${1}_as_")
    return plain.str.replace("___", "_", literal=True).str.replace("_RB_", "_ADV_", literal=True)


def type_table(types: list[str], settings: Settings) -> pl.DataFrame:
    """For each type: itself, its `flags` as in `+not+plural+`, whether it has those in `NUMBERS`, its entry in
    `[types]`, its `base` without flags, and that base's place in the alphabet as `plain`.
    """
    table = pl.DataFrame({"type": types}, schema={"type": pl.String}).with_columns(
        base=pl.col("type").str.replace(PARTS, "${core}+${side}+${pos}"),
        flags=pl.col("type").str.extract(PARTS, 4).fill_null("") + "+",
    )
    found = {
        base: next((entry for fits, entry in settings.types if base and fits(base)), UNLISTED)
        for base in table["base"].unique()
    }
    said = [{"base": base, "group": entry["relation"], **entry} for base, entry in found.items()]
    meanings = pl.DataFrame(
        said, schema={"base": str, "group": str, "relation": str, "gloss": str, "weight": float, "or": str}
    )
    return table.join(meanings, on="base", how="left", maintain_order="left").with_columns(
        plain=pl.col("base").rank("dense") - 1,
        **{flag: pl.col("flags").str.contains(f"+{flag}+", literal=True) for flag in NUMBERS},
    )
