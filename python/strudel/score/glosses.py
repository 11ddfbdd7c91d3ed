"""Plain wording for a property, from its type's template and the forms that the corpus uses."""

import re

import polars as pl

from strudel.score.types import PARTS

TAGS = {"plural_form": "NNS", "s": "VVZ", "ing": "VVG", "ed": "VVN"}
DOUBLED = "^[^aeiou]*[aeiou]([bdglmnprt])$"
"""The consonant that chop doubles in chopping."""
NEGATIONS = {
    r"^is ": "is not ",
    r"^has \{np\}": "has no {bare}",
    r"^has ": "has no ",
    r"^can ": "cannot ",
    r"^\{s\}": "does not {p}",
    r"^\{verb\}": "does not {core}",
    r"^(eat|come|belong)s ": r"does not \1 ",
    r"^goes ": "does not go ",
    r"^": "not ",
}


def forms_table(words: pl.DataFrame) -> pl.DataFrame:
    """Each word's commonest inflected forms, from a model's words."""
    parts = pl.col("pos").str.splitn(" ", 2).struct
    inflected = words.filter(pl.col("pos").str.contains(" ")).with_columns(tag=parts[0], form=parts[1])
    ranked = inflected.filter(pl.col("tag").is_in(list(TAGS.values()))).sort("frequency", "form", descending=True)
    commonest = {name: pl.col("form").filter(pl.col("tag") == tag).first() for name, tag in TAGS.items()}
    return ranked.group_by("word").agg(**commonest).sort("word")


def glosses(rows: pl.DataFrame, forms: pl.DataFrame) -> pl.Series:
    """For rows with a concept, property, type, `number` and the type's `gloss` template."""
    if rows.is_empty():
        return pl.Series("gloss", [], pl.String)
    said = pl.col("property").str.strip_prefix("not ")
    rows = rows.select(
        "concept",
        "number",
        "gloss",
        negated=pl.col("property") != said,
        modifier=said.str.extract("^(.* )").fill_null(""),
        word=said.str.extract("([^ ]*)$"),
        core=pl.col("type").str.extract(PARTS, 1).str.strip_suffix("-v").str.replace_all("_", " "),
    ).with_row_index()
    rows = rows.join(forms, on="word", how="left").join(forms.select(core="word", verb="s"), on="core", how="left")
    worded = [
        group.select("index", gloss=_fill(_negate(template) if negated else template))
        for (template, negated), group in rows.group_by("gloss", "negated")
    ]
    return pl.concat(worded).sort("index")["gloss"]


def _negate(template: str) -> str:
    start = next(start for start in NEGATIONS if re.match(start, template))
    return re.sub(start, NEGATIONS[start], template, count=1)


def _fill(template: str) -> pl.Expr:
    """A form that the corpus lacks is made by rule."""
    word, modifier = pl.col("word"), pl.col("modifier")
    plain, stem = modifier + word, word.str.replace("([^e])e$", "${1}") + word.str.extract(DOUBLED).fill_null("")
    article = pl.when(plain.str.contains("^([aeio]|hour|u[^nst]|un[^i])")).then(pl.lit("an ")).otherwise(pl.lit("a "))
    plural, countable = pl.col("number") == 2, pl.col("number") == 1
    plurals = modifier + pl.coalesce("plural_form", word)
    many = pl.when(plural | countable & pl.col("plural_form").is_not_null()).then(plurals)
    values = {
        "{p}": plain,
        "{c}": pl.col("concept"),
        "{core}": pl.col("core"),
        "{a}": pl.when(pl.col("plural_form") == word, word.str.ends_with("s"))
        .then("a kind of " + plain)
        .otherwise(article + plain),
        "{bare}": pl.when(plural).then(plurals).otherwise(plain),
        "{np}": pl.when(plural).then(plurals).when(countable).then(article + plain).otherwise(plain),
        "{many}": many.when(countable).then(article + plain).otherwise(plain),
        "{the}": many.otherwise("the " + plain),
        "{s}": pl.coalesce("s", _with_s(word)),
        "{verb}": pl.coalesce("verb", _with_s(pl.col("core"))),
        "{ing}": pl.coalesce("ing", stem + "ing"),
        "{ed}": pl.coalesce("ed", stem.str.replace("e$", "").str.replace("([^aeiou])y$", "${1}i") + "ed"),
    }
    return pl.concat_str(values.get(piece, pl.lit(piece)) for piece in re.split(r"(\{\w+\})", template))


def _with_s(verb: pl.Expr) -> pl.Expr:
    return verb.str.replace("([^aeiou])y$", "${1}ie").str.replace("([sxzo]|[cs]h)$", "${1}e") + "s"
