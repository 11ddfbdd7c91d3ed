//! Tables cross to Python in bulk, as a dict of columns.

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
