//! Counting and merging.

use std::io::{self, Read};
use std::path::PathBuf;

use numpy::PyReadonlyArray1;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::PyDict;
use strudel_core::count::{self, Counting, Row, Store, Writer};
use strudel_core::matching::SEPARATOR;
use strudel_core::strings::Strings;

use crate::corpus::Corpus;
use crate::errors::raise;
use crate::matching::Grammar;
use crate::tables::{Columns, Table, array, checked, columns};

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
            let [concept, property, kind, concept_modifier, property_modifier, count] =
                checked(&numbers, NUMBERS.map(|name| (name, usize::MAX)))?;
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

/// The columns of counts, but for `pattern`.
const NUMBERS: [&str; 6] = ["concept", "property", "type", "concept_modifier", "property_modifier", "count"];

/// Rows as columns.
struct Part {
    numbers: [Vec<u32>; NUMBERS.len()],
    patterns: Vec<u64>,
    digest: u64,
}

impl Part {
    fn with_room(rows: usize) -> Self {
        Self { numbers: NUMBERS.map(|_| Vec::with_capacity(rows)), patterns: Vec::with_capacity(rows), digest: 0 }
    }

    fn add(&mut self, rows: &[Row]) {
        let numbers = |r: &Row| [r.concept, r.property, r.kind, r.concept_modifier, r.property_modifier, r.count];
        for (at, column) in self.numbers.iter_mut().enumerate() {
            column.extend(rows.iter().map(|row| numbers(row)[at]));
        }
        self.patterns.extend(rows.iter().map(|row| row.pattern));
        self.digest = self.digest.wrapping_add(Row::digest(rows));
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
    fn part<'py>(&self, py: Python<'py>, start: u32, end: u32) -> PyResult<(Bound<'py, PyDict>, u64)> {
        let part = py.detach(|| self.0.part(start..end, Part::with_room, Part::add)).map_err(raise)?;
        let table = PyDict::new(py);
        for (name, column) in NUMBERS.into_iter().zip(part.numbers) {
            table.set_item(name, array(py, column))?;
        }
        table.set_item("pattern", array(py, part.patterns))?;
        Ok((table, part.digest))
    }

    fn write(&self, py: Python, path: PathBuf, rows: u64, threads: usize) -> PyResult<()> {
        py.detach(|| self.0.write(&path, rows, threads, || Python::attach(|py| py.check_signals()))).map_err(raise)?
    }
}
