import shutil

import nbformat
import pandas as pd
import polars as pl
import pytest
from nbclient import NotebookClient


def test_the_tutorial_runs(demo_text, tmp_path):
    shutil.copy(demo_text, tmp_path)
    notebook = nbformat.read(demo_text.with_name("tutorial.ipynb"), as_version=4)
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    shown = "".join(output.get("data", {}).get("text/html", "") for output in outputs)
    assert all(text in shown for text in ("Strudel model", "has stripes", "10 concepts in 3 clusters", "<svg"))
    assert "has_stripes" in set(pd.read_excel(tmp_path / "norms.xlsx")["Feature"])
    similarity = pd.read_csv(tmp_path / "similarity.csv", index_col=0)
    assert similarity.loc["tiger", "lion"] > similarity.loc["tiger", "hammer"]
    assert (tmp_path / "stimuli.html").exists()


@pytest.mark.filterwarnings("ignore::strudel.StrudelWarning")
def test_views_keep_text_as_text(hostile, hostile_list):
    for thing in (
        hostile,
        hostile.describe(hostile_list),
        hostile.categorize(hostile_list, 3),
        hostile.categorize(None, 1),
    ):
        html = thing._repr_html_()
        assert "&lt;/script&gt;" in html
        assert not any(text in html for text in ("</script>", "<img", "\x1b", "private-folder"))


def test_a_description_is_still_a_polars_frame(demo):
    rows = demo.describe()
    assert isinstance(rows, pl.DataFrame)
    assert f"The first 60 of {len(rows):,} rows" in rows._repr_html_()
    for reshaped in rows.select("concept"), rows.with_columns(score=pl.lit("high")), rows.drop("gloss").head(0):
        assert "shape:" in reshaped._repr_html_()
    rows[0, "gloss"] = None
    assert "shape:" in rows._repr_html_()
