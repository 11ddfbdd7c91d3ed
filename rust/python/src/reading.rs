//! Reading options, and jobs that only read and tag.

use std::path::PathBuf;

use pyo3::prelude::*;
use pythonize::{depythonize, pythonize};
use strudel_core::read::{self, Options};
use strudel_core::stream::{self, Target};

use crate::corpus::{Given, Server, sizes};

/// What is wrong with some options, if anything.
#[pyfunction]
fn check_reading(options: Bound<PyAny>) -> Option<String> {
    depythonize::<Options>(&options).err().map(|error| error.to_string())
}

#[pyfunction]
fn text_field(fields: Vec<String>, named: Option<&str>) -> PyResult<usize> {
    read::text_field(&fields, named).map_err(pyo3::exceptions::PyLookupError::new_err)
}

#[pyfunction]
#[pyo3(signature = (inputs, path, conllu, threads, progress, *, block=None, lexicon=None))]
fn write_tagged<'py>(
    inputs: Vec<Given>,
    path: PathBuf,
    conllu: bool,
    threads: usize,
    progress: Bound<'py, PyAny>,
    block: Option<usize>,
    lexicon: Option<usize>,
) -> PyResult<Bound<'py, PyAny>> {
    let (py, (mut server, inputs), target) = (progress.py(), Server::new(inputs)?, Target { path: &path, conllu });
    let job = |control: &_| stream::write_tagged(inputs, &target, threads, sizes(block, lexicon), control);
    Ok(pythonize(py, &server.serve(py, Some(progress.as_unbound()), job)?)?)
}

/// An input's paragraphs or sentences, for another tagger.
#[pyclass(module = "strudel._core", unsendable)]
struct Untagged(stream::Untagged, Server);

#[pymethods]
impl Untagged {
    #[new]
    fn new(py: Python, input: Given) -> PyResult<Self> {
        let (mut server, mut inputs) = Server::new(vec![input])?;
        Ok(Self(server.serve(py, None, |_| stream::Untagged::open(inputs.remove(0)))?, server))
    }

    fn pieces<'py>(&mut self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        Ok(pythonize(py, &self.1.serve(py, None, |_| self.0.pieces())?)?)
    }

    fn notes<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        Ok(pythonize(py, &self.0.notes)?)
    }
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(check_reading, module)?)?;
    module.add_function(wrap_pyfunction!(text_field, module)?)?;
    module.add_function(wrap_pyfunction!(write_tagged, module)?)?;
    module.add_class::<Untagged>()
}
