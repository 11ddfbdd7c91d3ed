//! Counting, merging, and the choice of examples.

use std::collections::HashMap;
use std::io::{self, Read};
use std::path::PathBuf;
use std::sync::Arc;

use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use strudel_core::count::{self, Counting, Row, Store, Wanted, Writer};
use strudel_core::matching::SEPARATOR;
use strudel_core::strings::{Interner, Strings};

use crate::corpus::Corpus;
use crate::errors::raise;
use crate::matching::Grammar;
use crate::tables::{Table, array, columns};

type Columns<'py> = HashMap<String, PyReadonlyArray1<'py, u32>>;

/// The named columns, which must be of one length and hold numbers below their limits.
fn checked<'a, const N: usize>(table: &'a Columns, names: [(&str, usize); N]) -> PyResult<[&'a [u32]; N]> {
    let rows = table.values().next().and_then(|column| column.as_slice().ok()).map(<[u32]>::len);
    let columns = names.map(|(name, limit)| {
        let column = table.get(name)?.as_slice().ok()?;
        (Some(column.len()) == rows && column.iter().all(|&number| (number as usize) < limit)).then_some(column)
    });
    match columns.iter().position(Option::is_none) {
        Some(at) => Err(PyValueError::new_err(format!("the column {} does not fit its table", names[at].0))),
        None => Ok(columns.map(Option::unwrap_or_default)),
    }
}

/// One counter a thread.
#[pyclass(module = "strudel._core")]
pub struct Counter(Vec<count::Counter>);

#[pymethods]
impl Counter {
    #[new]
    #[pyo3(signature = (grammar, threads, *, buffer, memory, patterns=false))]
    fn new(grammar: &Grammar, threads: usize, buffer: usize, memory: usize, patterns: bool) -> Self {
        Self(
            (0..threads)
                .map(|_| count::Counter::new(grammar.0.clone(), Counting { buffer, memory, patterns }))
                .collect(),
        )
    }

    fn run(&mut self, py: Python, corpus: &mut Corpus, progress: Py<PyAny>, spools: Vec<PathBuf>) -> PyResult<bool> {
        self.0.iter_mut().zip(spools).try_for_each(|(counter, path)| counter.spool_to(path)).map_err(raise)?;
        corpus.run(py, &mut self.0, &progress)
    }

    fn take_runs(&mut self) -> Vec<Run> {
        self.0.iter_mut().flat_map(|counter| std::mem::take(&mut counter.runs)).map(|run| Run(Some(run))).collect()
    }

    fn patterns<'py>(&self, py: Python<'py>) -> Table<'py> {
        let rows: Vec<_> = self.0.iter().flat_map(|counter| &counter.patterns).collect();
        columns!(py, rows, "pattern": array |row| *row.0, "text": list |row| row.1)
    }
}

/// A run that Python reads for us, through `read(start, end)`.
struct Remote {
    size: u64,
    read: Py<PyAny>,
}

impl Store for Remote {
    fn size(&self) -> io::Result<u64> {
        Ok(self.size)
    }

    fn read_at(&self, offset: u64, bytes: &mut [u8]) -> io::Result<()> {
        Python::attach(|py| {
            let read = self.read.call1(py, (offset, offset + bytes.len() as u64))?;
            read.extract::<&[u8]>(py).map_err(PyErr::from)?.read_exact(bytes)
        })
    }
}

/// A merge takes the run out.
#[pyclass(module = "strudel._core")]
pub struct Run(Option<count::Run>);

#[pymethods]
impl Run {
    #[staticmethod]
    fn open(path: PathBuf) -> Self {
        Self(Some(count::Run::open(path)))
    }

    #[staticmethod]
    fn remote(name: PathBuf, size: u64, read: Py<PyAny>) -> Self {
        Self(Some(count::Run::in_store(name, Remote { size, read })))
    }

    fn index_size(&self) -> PyResult<u64> {
        self.0.as_ref().map_or(Ok(0), count::Run::index_size).map_err(raise)
    }

    /// Writes a model's counts as a run. Words and types come a line each, and each part as columns and patterns.
    #[staticmethod]
    fn write(
        py: Python,
        path: PathBuf,
        vocabulary: (PyBackedStr, PyReadonlyArray1<u64>, PyBackedStr),
        parts: Bound<PyAny>,
    ) -> PyResult<()> {
        let (words, frequencies, types) = vocabulary;
        let [words, types] = [words, types].map(|text| text.split('\n').collect::<Strings>());
        let frequencies = frequencies.as_slice()?.to_vec();
        let sorted = |strings: &Strings| strings.iter().is_sorted_by(|a, b| a < b);
        if !(sorted(&words) && sorted(&types) && frequencies.len() == words.len()) {
            return Err(PyValueError::new_err("its words are out of order"));
        }
        let mut writer = Writer::create(&path, count::Vocabulary { words, frequencies, types }).map_err(raise)?;
        for part in parts.try_iter()? {
            let (numbers, patterns): (Columns, PyReadonlyArray1<u64>) = part?.extract()?;
            let names = ["concept", "property", "type", "concept_modifier", "property_modifier", "count"];
            let [concept, property, kind, concept_modifier, property_modifier, count] =
                checked(&numbers, names.map(|name| (name, usize::MAX)))?;
            let row = |(i, &pattern): (usize, &u64)| Row {
                pattern,
                kind: kind[i],
                property: property[i],
                property_modifier: property_modifier[i],
                concept_modifier: concept_modifier[i],
                concept: concept[i],
                count: count[i],
            };
            let patterns = patterns.as_slice()?;
            let added = py.detach(|| {
                let rows: Vec<_> = (0..concept.len()).zip(patterns).map(row).collect();
                writer.accepts(&rows).then(|| writer.add(&rows))
            });
            added.ok_or_else(|| PyValueError::new_err("its counts do not fit its words"))?.map_err(raise)?;
        }
        py.detach(|| writer.finish()).map_err(raise)
    }
}

#[pyclass(module = "strudel._core", frozen)]
pub struct Merge(count::Merge);

#[pymethods]
impl Merge {
    #[new]
    fn new(py: Python, mut runs: Vec<PyRefMut<Run>>) -> PyResult<Self> {
        let runs: Option<Vec<_>> = runs.iter_mut().map(|run| run.0.take()).collect();
        let runs = runs.ok_or_else(|| PyValueError::new_err("a run can be merged only once"))?;
        Ok(Self(py.detach(|| count::Merge::new(runs)).map_err(raise)?))
    }

    /// How many words there are.
    fn __len__(&self) -> usize {
        self.0.vocabulary.words.len()
    }

    fn words<'py>(&self, py: Python<'py>, start: usize, end: usize) -> Table<'py> {
        let vocabulary = &self.0.vocabulary;
        let range = start.min(self.__len__())..end.max(start).min(self.__len__());
        let words: Vec<_> =
            range.clone().map(|word| vocabulary.words.get(word).rsplit_once(SEPARATOR).unwrap_or_default()).collect();
        let table = columns!(py, words, "word": list |word| word.0, "pos": list |word| word.1)?;
        table.set_item("frequency", array(py, vocabulary.frequencies[range].to_vec()))?;
        Ok(table)
    }

    fn types(&self) -> Vec<&str> {
        self.0.vocabulary.types.iter().collect()
    }

    fn plan(&self, rows: u64) -> Vec<(u32, u32)> {
        self.0.plan(rows).into_iter().map(|range| (range.start, range.end)).collect()
    }

    /// The rows of a range of concepts, and a digest of them that adds up over any ranges.
    fn part<'py>(
        &self,
        py: Python<'py>,
        start: u32,
        end: u32,
    ) -> PyResult<(HashMap<&'static str, Bound<'py, PyAny>>, u64)> {
        type Field = fn(&Row) -> u32;
        const FIELDS: [(&str, Field); 6] = [
            ("concept", |row| row.concept),
            ("property", |row| row.property),
            ("type", |row| row.kind),
            ("concept_modifier", |row| row.concept_modifier),
            ("property_modifier", |row| row.property_modifier),
            ("count", |row| row.count),
        ];
        let split = |rows: Vec<Row>| {
            let numbers = FIELDS.map(|(name, field)| (name, rows.iter().map(field).collect::<Vec<_>>()));
            (numbers, rows.iter().map(|row| row.pattern).collect(), Row::digest(&rows))
        };
        let (numbers, patterns, digest) = py.detach(|| self.0.part(start..end).map(split)).map_err(raise)?;
        let numbers = numbers.into_iter().map(|(name, column)| (name, array(py, column).into_any()));
        Ok((numbers.chain([("pattern", PyArray1::<u64>::from_vec(py, patterns).into_any())]).collect(), digest))
    }

    fn write(&self, py: Python, path: PathBuf, rows: u64, threads: usize) -> PyResult<()> {
        py.detach(|| self.0.write(&path, rows, threads, || Python::attach(|py| py.check_signals()))).map_err(raise)?
    }
}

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
        Ok(Self(count::Chooser::new(spools, wanted.collect(), sorts, each), vocabulary.0.clone()))
    }

    fn advance(&mut self, py: Python) -> PyResult<bool> {
        py.detach(|| self.0.advance(&self.1)).map_err(raise)
    }

    fn examples<'py>(&self, py: Python<'py>, start: usize, end: usize) -> Table<'py> {
        let rows = py.detach(|| self.0.examples(start..end)).map_err(raise)?;
        columns!(py, rows,
            "wanted": array |row| row.wanted,
            "input": array |row| row.input,
            "line": array |row| row.line,
            "priority": array |row| row.priority,
            "sentence": list |row| &row.sentence,
            "concept_start": array |row| row.concept_span.start as u32,
            "concept_end": array |row| row.concept_span.end as u32,
            "property_start": array |row| row.property_span.start as u32,
            "property_end": array |row| row.property_span.end as u32,
        )
    }
}
