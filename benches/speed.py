"""Times whole `strudel build` processes, each beside `LC_ALL=C wc -w` on the same file in the same run.

    python benches/speed.py [--keep FOLDER] [--only sample repeated corpus conllu default]

It needs 6 GB of disk. With --keep, the files that it prepares are used again next time.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import polars as pl

import strudel

DATA = Path(os.environ.get("STRUDEL_DATA", Path(__file__).parents[2] / "shared"))
STRUDEL = [sys.executable, "-m", "strudel"]
LISTS = {"1,234 concepts": ["--concepts", DATA / "paper/concepts.txt"], "every noun": []}
FILES = {"sample": "sample.vrt", "repeated": "x20.vrt", "corpus": "corpus.vrt", "conllu": "corpus.conllu"}


def timed(*command: object) -> tuple[float, float]:
    """Seconds, and peak memory in GB."""
    start = time.perf_counter()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "env": os.environ | {"LC_ALL": "C"}}
    _, status, used = os.wait4(subprocess.Popen(list(map(str, command)), **quiet).pid, 0)
    assert status == 0, command
    return time.perf_counter() - start, used.ru_maxrss * 1024 / 1e9


def prepared(name: str, folder: Path) -> Path:
    path = folder / FILES[name]
    if path.exists():
        return path
    if name in ("corpus", "conllu"):
        timed(*STRUDEL, "tag", DATA / "corpus", "-o", path)
    else:
        with path.open("wb") as file:
            copies = [DATA / "tagged/sample.vrt.zst"] * (20 if name == "repeated" else 1)
            subprocess.run(["zstd", "-dcq", *copies], stdout=file, check=True)
    return path


def row(
    title: str, source: Path, options: list[object], model: Path, runs: int, words: float | None
) -> dict[str, object]:
    seconds, memory = min(timed(*STRUDEL, "build", source, "-o", model, *options) for _ in range(runs))
    totals = strudel.load(model).info()["totals"]
    return {
        "build": title,
        "tokens": f"{totals['tokens']:,}",
        "tuples": f"{totals['tuples']:,}",
        "seconds": round(seconds, 2),
        "wc -w": words and round(words, 2),
        "ratio": words and round(words / seconds, 2),
        "GB": round(memory, 2),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--keep", type=Path)
    parser.add_argument("--only", nargs="+", choices=[*FILES, "default"], default=[*FILES, "default"])
    given, rows = parser.parse_args(), []
    with tempfile.TemporaryDirectory() as scratch:
        folder = given.keep or Path(scratch)
        for name in given.only:
            if name == "default":
                rows.append(row("raw corpus, default preset", DATA / "corpus", [], folder / "default.strudel", 1, None))
                continue
            source = prepared(name, folder)
            timed("wc", "-l", source)  # Warms the cache.
            words = timed("wc", "-w", source)[0]
            for title, listed in LISTS.items():
                options, runs = ["--preset", "paper", *listed], 3 if listed else 2
                rows.append(row(f"{source.name}, {title}", source, options, Path(scratch, "m.strudel"), runs, words))
    with pl.Config(tbl_formatting="MARKDOWN", tbl_hide_column_data_types=True, fmt_str_lengths=60, tbl_width_chars=140):
        print(pl.DataFrame(rows))


if __name__ == "__main__":
    main()
