//! The engine's errors as the exceptions of `strudel.errors`.

use pyo3::prelude::*;
use strudel_core::Error;

pyo3::import_exception!(strudel.errors, DiskError);
pyo3::import_exception!(strudel.errors, GrammarError);
pyo3::import_exception!(strudel.errors, InputError);

pub fn raise(error: Error) -> PyErr {
    match error {
        Error::Input { .. } | Error::Limit(_) => InputError::new_err(error.to_string()),
        Error::Grammar(message) => GrammarError::new_err(message),
        Error::Disk { .. } => DiskError::new_err(format!("{error}; check that its disk has room and can be written")),
    }
}
