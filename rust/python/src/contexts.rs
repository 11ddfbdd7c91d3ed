//! The counts behind the SVD and DV baselines.

use numpy::PyArray1;
use pyo3::prelude::*;
use strudel_core::count::{Context, Cooccurrences, Frequencies};

use crate::corpus::Corpus;
use crate::tables::{Table, array, columns};

/// The content words and their frequencies. A word has a row for each thread that met it.
#[pyfunction]
pub fn count_words<'py>(py: Python<'py>, corpus: &mut Corpus, threads: usize, progress: Py<PyAny>) -> Table<'py> {
    let mut consumers: Vec<_> = (0..threads).map(|_| Frequencies::default()).collect();
    corpus.run(py, &mut consumers, &progress)?;
    let rows: Vec<_> = consumers.into_iter().flat_map(|consumer| consumer.words).collect();
    columns!(py, rows, "word": list |row| &row.0, "frequency": array |row| row.1)
}

/// Co-occurrences in a window, or with none along dependency paths, row by row.
#[pyfunction]
pub fn count_contexts<'py>(
    py: Python<'py>,
    corpus: &mut Corpus,
    rows: Vec<String>,
    columns: Vec<String>,
    window: Option<usize>,
    threads: usize,
    progress: Py<PyAny>,
) -> PyResult<Bound<'py, PyArray1<u32>>> {
    let table = py.detach(|| Cooccurrences::new(rows, columns, window.map_or(Context::Paths, Context::Window)));
    corpus.run(py, &mut (0..threads).map(|_| table.consumer()).collect::<Vec<_>>(), &progress)?;
    Ok(array(py, table.into_cells()))
}
