"""Chooses the page's concepts, and puts the page together."""

import base64
import hashlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from string import Template

import polars as pl

from strudel.errors import ModelError, note, require
from strudel.files import PathLike, replacing
from strudel.model.tables import ConceptsLike, Tables
from strudel.show.export import check_target
from strudel.show.report import content

CONCEPTS = 5000
"""How many of the most frequent concepts a page takes by default."""
MOST_CONCEPTS = 20_000
TOP = 25
BYTES_EACH = 1920
"""Sentences get what the index leaves of this, for each concept. So a page of 5,000 stays under 10 MB."""
SCRIPTS = ("elements.js", "model.js", "search.js", "concepts.js", "groups.js", "main.js")


def write_report(
    model: Tables,
    path: PathLike,
    concepts: ConceptsLike,
    top: int,
    most: int,
    examples: int,
    k: int | None,
    title: str | None,
) -> int:
    """Returns the number of concepts on the page."""
    require(Path(path).suffix.lower() in (".html", ".htm"), f"{path}: the name must end in .html")
    require(1 <= most <= MOST_CONCEPTS, f"most is {most}, and must be from 1 to {MOST_CONCEPTS:,}")
    require(examples >= 0, f"examples is {examples}, and must be 0 or more")
    check_target(model, path, concepts)
    with replacing(path) as draft:
        rows = model.best(_commonest(model, most) if concepts is None else concepts, top)
        count = rows["given"].n_unique()
        require(count > 0, "the model describes none of these concepts; check the list")
        require(count <= MOST_CONCEPTS, f"a page takes {MOST_CONCEPTS:,} concepts, not {count:,}; list fewer")
        quotes = examples > 0 and model.has_examples
        about = {"title": title or Path(path).stem, "listed": concepts is not None, "top": top, "quotes": quotes}
        about["credit"] = model.manifest.get("about", "")
        with ThreadPoolExecutor(1) as beside:
            quoted = beside.submit(content.quotations, model, rows, examples) if quotes else None
            index = content.index(model, rows, k, about)
        room = BYTES_EACH * max(count, CONCEPTS) - len(index)
        draft.write_bytes(
            _page([index, *(content.blocks(quoted.result(), len(rows), room) if quoted else [])]).encode()
        )
    if quotes:
        note(f"{Path(path).name} holds sentences of the corpus; if you may not share those, write it with --examples 0")
    return count


def _commonest(model: Tables, most: int) -> list[str]:
    described = model.concepts.filter(pl.col("properties") > 0).sort("frequency", "concept", descending=[True, False])
    if described.is_empty():
        raise ModelError(f"{model.archive.name} describes no concept; build it from more text")
    if len(described) > most:
        note(
            f"the page has the {most:,} most frequent of {len(described):,} concepts; choose with --concepts or --most"
        )
    return described["concept"].head(most).to_list()


def _page(blocks: list[str]) -> str:
    """No text of the user's is written as HTML: it is all in the blocks."""

    def read(name: str) -> str:
        return Path(__file__).with_name(name).read_text(encoding="utf-8")

    def digest(text: str) -> str:
        return base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()

    script, style = '"use strict";\n' + "\n".join(map(read, SCRIPTS)), read("page.css")
    index, *sentences = (f'<script type="text/plain" id="block-{n}">{each}</script>' for n, each in enumerate(blocks))
    return Template(read("page.html")).substitute(
        script=script,
        script_digest=digest(script),
        style=style,
        style_digest=digest(style),
        index=index,
        sentences="\n".join(sentences),
    )
