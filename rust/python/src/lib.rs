//! The private `strudel._core` module: conversions only, with the GIL released around all work.

mod cluster;

use pyo3::prelude::*;

#[pymodule]
fn _core(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    cluster::register(module)?;
    Ok(())
}
