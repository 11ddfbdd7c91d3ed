"""Writes vectors as NumPy's .npz or as word2vec text."""

from pathlib import Path

import numpy as np
import polars as pl

from strudel.analyse.vectors import Vectors
from strudel.errors import require
from strudel.files import PathLike, replacing

TEXT = (".txt", ".vec")
MOST_TEXT_CELLS = 200_000_000


def check_vectors_name(path: PathLike) -> None:
    endings = (".npz", *TEXT)
    require(Path(path).suffix.lower() in endings, f"{path}: the name must end in one of {', '.join(endings)}")


def save_vectors(vectors: Vectors, path: PathLike) -> Vectors:
    check_vectors_name(path)
    with replacing(path) as draft:
        (_write_word2vec if draft.suffix.lower() in TEXT else _write_npz)(vectors, draft)
    return vectors


def _write_npz(vectors: Vectors, path: Path) -> None:
    """A sparse matrix has the members that `scipy.sparse.load_npz` looks for."""
    matrix = vectors.matrix
    arrays = {"concepts": np.array(vectors.concepts, str), "features": np.array(vectors.features, str)}
    if vectors.is_dense:
        arrays["matrix"] = matrix
    else:
        arrays |= {name: np.asarray(getattr(matrix, name)) for name in ("data", "indices", "indptr", "shape")}
        arrays |= {"format": np.array(b"csr"), "_is_array": np.array(True)}
    with path.open("wb") as file:
        np.savez_compressed(file, allow_pickle=False, **arrays)


def _write_word2vec(vectors: Vectors, path: Path) -> None:
    height, width = vectors.matrix.shape
    require(
        height * width <= MOST_TEXT_CELLS,
        f"word2vec text spells out every zero of {height:,} by {width:,}; reduce it with --dimensions, or write .npz",
    )
    names = pl.Series(vectors.concepts, dtype=pl.String).str.replace_all(r"\s", "_")
    step = 1 + 1_000_000 // max(width, 1)
    with path.open("wb") as file:
        file.write(f"{height} {width}\n".encode())
        for start in range(0, height, step):
            rows = vectors.matrix[start : start + step].astype(np.float32)
            numbers = pl.Series(rows if vectors.is_dense else rows.toarray()).arr.to_list().cast(pl.List(pl.String))
            lines = names[start : start + step] + " " + numbers.list.join(" ") + "\n"
            file.write(lines.str.join("").item().encode())
