//! The choice of example sentences.

use std::path::PathBuf;
use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::types::PyDict;
use strudel_core::count::{self, Wanted};
use strudel_core::strings::Interner;

use crate::errors::raise;
use crate::tables::{Columns, checked, columns, with_spans};

/// A model's words, each with its part of speech, and its types, in the model's order.
#[pyclass(module = "strudel._core", frozen)]
pub struct Vocabulary(Arc<count::Names>);

#[pymethods]
impl Vocabulary {
    #[new]
    fn new(words: &str, types: &str) -> Self {
        let numbered = |lines: &str| {
            let mut names = Interner::default();
            lines.split('\n').for_each(|name| _ = names.intern(name));
            names
        };
        Self(count::Names { words: numbered(words), types: numbered(types) }.into())
    }
}

#[pyclass(module = "strudel._core")]
pub struct Chooser(count::Chooser, Arc<count::Names>);

#[pymethods]
impl Chooser {
    #[new]
    fn new(
        py: Python,
        spools: Vec<PathBuf>,
        vocabulary: &Vocabulary,
        wanted: Columns,
        sorts: Vec<u32>,
        each: usize,
    ) -> PyResult<Self> {
        let words = vocabulary.0.words.strings().len();
        let names = [
            ("concept", words),
            ("property", words),
            ("concept_modifier", words),
            ("property_modifier", words),
            ("sort", usize::MAX),
        ];
        let [concept, property, concept_modifier, property_modifier, sort] = checked(&wanted, names)?;
        let wanted = (0..concept.len()).map(|i| Wanted {
            concept: concept[i],
            property: property[i],
            concept_modifier: concept_modifier[i],
            property_modifier: property_modifier[i],
            sort: sort[i],
        });
        Ok(Self(py.detach(|| count::Chooser::new(spools, wanted.collect(), sorts, each)), vocabulary.0.clone()))
    }

    fn advance(&mut self, py: Python) -> PyResult<bool> {
        py.detach(|| self.0.advance(&self.1)).map_err(raise)
    }

    /// The sentences come apart, a line each, which spares a Python object for each.
    fn examples<'py>(&self, py: Python<'py>, start: usize, end: usize) -> PyResult<(Bound<'py, PyDict>, Vec<u8>)> {
        let rows = py.detach(|| self.0.examples(start..end)).map_err(raise)?;
        let sentences = py.detach(|| rows.iter().map(|row| row.sentence.as_bytes()).collect::<Vec<_>>().join(&b'\n'));
        let table = columns!(py, rows,
            "wanted": array |row| row.wanted,
            "input": array |row| row.input,
            "line": array |row| row.line,
            "priority": array |row| row.priority,
        )?;
        Ok((with_spans(table, rows.iter().map(|row| [&row.concept_span, &row.property_span]))?, sentences))
    }
}
