//! Grammars, and the listing of single matches.

use std::collections::BTreeMap;
use std::sync::Arc;

use pyo3::prelude::*;
use strudel_core::count::{Lister, Selection};
use strudel_core::matching::{self, Settings};
use strudel_core::tag;

use crate::corpus::Corpus;
use crate::errors::raise;
use crate::tables::{Table, columns, with_spans};

#[pyclass(module = "strudel._core", frozen)]
pub struct Grammar(pub Arc<matching::Grammar>);

#[pymethods]
impl Grammar {
    #[new]
    fn new(
        text: &str,
        window: Option<usize>,
        lists: BTreeMap<String, Vec<String>>,
        concepts: Option<Vec<String>>,
        stop: Vec<(String, Option<char>)>,
    ) -> PyResult<Self> {
        let settings = Settings {
            window,
            lists,
            concepts: concepts.map(FromIterator::from_iter),
            stop: stop.into_iter().collect(),
        };
        Ok(Self(matching::Grammar::new(text, settings).map_err(raise)?.into()))
    }

    /// The counted pairs with this property, or with `None` all candidates, in the order of the corpus.
    fn list_pairs<'py>(
        &self,
        py: Python<'py>,
        corpus: &mut Corpus,
        property: Option<String>,
        threads: usize,
        progress: Py<PyAny>,
    ) -> Table<'py> {
        let selection = property.map_or(Selection::Candidates, Selection::Property);
        let mut listers: Vec<_> = (0..threads).map(|_| Lister::new(self.0.clone(), selection.clone())).collect();
        corpus.run(py, &mut listers, &progress)?;
        let mut rows: Vec<_> = listers.into_iter().flat_map(|lister| lister.listed).collect();
        rows.sort_by_key(|row| (row.place, row.property_span.start));
        let table = columns!(py, rows,
            "concept": list |row| &row.concept,
            "property": list |row| &row.property,
            "pos": list |row| &row.pos,
            "counted": array |row| row.counted,
            "rule": list |row| row.reasons.iter().map(|(name, _)| &name[..]).collect::<Vec<_>>().join(", "),
            "type": list |row| &row.kind,
            "pattern": list |row| &row.pattern,
            "why": list |row| row.reasons.first().map_or("", |(_, about)| about),
            "concept_modifier": list |row| &row.concept_modifier,
            "property_modifier": list |row| &row.property_modifier,
            "input": array |row| row.place.0 as u32,
            "line": array |row| row.line,
            "sentence": list |row| &row.sentence,
        )?;
        with_spans(table, rows.iter().map(|row| [&row.concept_span, &row.property_span]))
    }
}

/// The lemma of a noun that may be in the plural.
#[pyfunction]
pub fn singular(noun: &str) -> String {
    tag::lemma(noun, tag::Tag::NNS).into_owned()
}
