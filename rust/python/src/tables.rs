//! Tables cross to Python in bulk, as a dict of columns.

use std::collections::HashMap;
use std::ops::Range;

use numpy::PyReadonlyArray1;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

/// Makes each column, an `array` or a `list`, from the same rows.
macro_rules! columns {
    ($py:expr, $rows:expr, $($name:literal: $kind:ident |$row:ident| $value:expr),* $(,)?) => {{
        let table = pyo3::types::PyDict::new($py);
        $(table.set_item($name, $crate::tables::$kind($py, $rows.iter().map(|$row| $value).collect::<Vec<_>>()))?;)*
        PyResult::Ok(table)
    }};
}
pub(crate) use columns;

pub type Table<'py> = PyResult<Bound<'py, PyDict>>;

pub fn array<T: numpy::Element>(py: Python, values: Vec<T>) -> Bound<numpy::PyArray1<T>> {
    numpy::PyArray1::from_vec(py, values)
}

pub fn list<T>(_: Python, values: Vec<T>) -> Vec<T> {
    values
}

/// Adds the characters that each row's concept and property take in its sentence.
pub fn with_spans<'py, 'a>(
    table: Bound<'py, PyDict>,
    spans: impl Iterator<Item = [&'a Range<usize>; 2]>,
) -> Table<'py> {
    let rows: Vec<_> = spans.map(|[a, b]| [a.start, a.end, b.start, b.end].map(|at| at as u32)).collect();
    for (at, name) in ["concept_start", "concept_end", "property_start", "property_end"].into_iter().enumerate() {
        table.set_item(name, array(table.py(), rows.iter().map(|row| row[at]).collect()))?;
    }
    Ok(table)
}

pub type Columns<'py> = HashMap<String, PyReadonlyArray1<'py, u32>>;

/// The named columns, which must be of one length and hold numbers below their limits.
pub fn checked<'a, const N: usize>(table: &'a Columns, names: [(&str, usize); N]) -> PyResult<[&'a [u32]; N]> {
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
