//! The private `strudel._core` module: conversions only, with the GIL released around all work.

mod cluster;
mod contexts;
mod corpus;
mod count;
mod errors;
mod examples;
mod matching;
mod rank;
mod reading;
mod tables;

use pyo3::prelude::*;

#[pymodule]
fn _core(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<corpus::Corpus>()?;
    module.add_class::<matching::Grammar>()?;
    module.add_function(wrap_pyfunction!(matching::singular, module)?)?;
    module.add_class::<count::Counter>()?;
    module.add_class::<count::Run>()?;
    module.add_class::<count::Merge>()?;
    module.add_class::<examples::Vocabulary>()?;
    module.add_class::<examples::Chooser>()?;
    module.add_function(wrap_pyfunction!(contexts::count_words, module)?)?;
    module.add_function(wrap_pyfunction!(contexts::count_contexts, module)?)?;
    module.add_class::<rank::Forest>()?;
    module.add_function(wrap_pyfunction!(rank::ordered, module)?)?;
    module.add_function(wrap_pyfunction!(rank::neighbour_sums, module)?)?;
    module.add_function(wrap_pyfunction!(rank::likeness_sums, module)?)?;
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    reading::register(module)?;
    cluster::register(module)?;
    Ok(())
}
