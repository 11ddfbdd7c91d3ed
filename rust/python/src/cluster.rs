//! The clustering methods.

use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use numpy::{Element, IntoPyArray, PyArray1, PyReadonlyArray1, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::exceptions::{PyKeyboardInterrupt, PyValueError};
use pyo3::prelude::*;
use strudel_core::cluster::{Sparse, Stopped, Watch, gibbs, i2, jaccard, neighbours};

/// Row starts, column numbers, values and the number of columns.
type Csr<'py, T> = (PyReadonlyArray1<'py, usize>, PyReadonlyArray1<'py, u32>, PyReadonlyArray1<'py, T>, usize);
type Array<'py, T> = Bound<'py, PyArray1<T>>;
/// Values, column numbers and row starts, in the order in which SciPy takes them.
type CsrOut<'py, T> = (Array<'py, T>, Array<'py, u32>, Array<'py, usize>);

fn arrays<T: Element + Copy + Default>(py: Python<'_>, matrix: Sparse<T>) -> CsrOut<'_, T> {
    let (starts, indices, values) = matrix.into_csr();
    (values.into_pyarray(py), indices.into_pyarray(py), starts.into_pyarray(py))
}

fn sparse<T: Element + Copy + Default>((starts, indices, values, columns): Csr<'_, T>) -> PyResult<Sparse<T>> {
    Sparse::from_csr(starts.as_slice()?, indices.as_slice()?, values.as_slice()?, columns)
        .map_err(|error| PyValueError::new_err(error.to_string()))
}

/// Runs `work` on another thread, while this one handles Ctrl-C and tells `progress` how many steps are done.
fn watched<T: Send>(
    py: Python<'_>,
    progress: Option<Py<PyAny>>,
    work: impl FnOnce(&Watch) -> Result<T, Stopped> + Send,
) -> PyResult<T> {
    let watch = &Watch::default();
    let report = || {
        Python::attach(|py| {
            py.check_signals()?;
            progress.iter().try_for_each(|progress| progress.call1(py, (watch.steps(),)).map(drop))
        })
    };
    py.detach(|| {
        std::thread::scope(|scope| {
            let (sender, receiver) = channel();
            scope.spawn(move || sender.send(work(watch)).is_ok());
            loop {
                let outcome = receiver.recv_timeout(Duration::from_millis(50));
                report().inspect_err(|_| watch.stop())?;
                match outcome {
                    Ok(Ok(value)) => return Ok(value),
                    Err(RecvTimeoutError::Timeout) => {}
                    // If the thread panicked, the scope passes that on.
                    _ => return Err(PyKeyboardInterrupt::new_err(())),
                }
            }
        })
    })
}

#[pyfunction]
fn cluster_i2<'py>(
    py: Python<'py>,
    rows: Csr<'py, f32>,
    clusters: usize,
    trials: usize,
    max_passes: usize,
    seed: u32,
    threads: usize,
) -> PyResult<(Array<'py, u32>, usize)> {
    let (rows, settings) = (sparse(rows)?, i2::Settings { clusters, trials, max_passes, seed, threads });
    let best = watched(py, None, |watch| i2::cluster(&rows, &settings, watch))?;
    Ok((best.labels.into_pyarray(py), best.passes))
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Chain {
    model: String,
    alpha: f64,
    beta: f64,
    gamma: f64,
    switch: f64,
    topics: usize,
    burn_in: usize,
    samples: usize,
    lag: usize,
    seed: u32,
}

impl Chain {
    fn settings(self) -> PyResult<gibbs::Settings> {
        let Self { model, alpha, beta, gamma, switch, topics, burn_in, samples, lag, seed } = self;
        let model = match model.as_str() {
            "lda" => gibbs::Model::Lda { alpha },
            "lex" => gibbs::Model::Lex { alpha, gamma, switch },
            "rooth" => gibbs::Model::Rooth { alpha, gamma },
            _ => return Err(PyValueError::new_err(format!("there is no model {model:?}"))),
        };
        if !(1..=gibbs::MAX_TOPICS).contains(&topics) {
            return Err(PyValueError::new_err(format!("ask for 1 to {} classes", gibbs::MAX_TOPICS)));
        }
        Ok(gibbs::Settings { model, beta, topics, burn_in, samples, lag, seed })
    }
}

#[pyfunction]
fn sample_topics<'py>(
    py: Python<'py>,
    counts: Csr<'py, u32>,
    chains: Vec<Chain>,
    threads: usize,
    progress: Option<Py<PyAny>>,
) -> PyResult<Vec<(CsrOut<'py, u32>, f64)>> {
    let counts = sparse(counts)?;
    let chains = chains.into_iter().map(Chain::settings).collect::<PyResult<Vec<_>>>()?;
    let outcomes = watched(py, progress, |watch| gibbs::sample(&counts, &chains, threads, watch))?;
    Ok(outcomes.into_iter().map(|outcome| (arrays(py, outcome.tally), outcome.log_joint)).collect())
}

#[pyfunction]
fn nearest_rows<'py>(
    py: Python<'py>,
    rows: Csr<'py, u8>,
    points: PyReadonlyArray2<'py, f64>,
    least: f64,
    threads: usize,
) -> PyResult<(Array<'py, u32>, Array<'py, u32>, Array<'py, f64>)> {
    let (rows, width, points) = (sparse(rows)?, points.shape()[1], points.as_slice()?);
    let links = watched(py, None, |watch| jaccard::nearest(&rows, points, width, least, threads, watch))?;
    let (from, to, distances): (Vec<_>, Vec<_>, Vec<_>) = links.into_iter().collect();
    Ok((from.into_pyarray(py), to.into_pyarray(py), distances.into_pyarray(py)))
}

#[pyclass(module = "strudel._core", frozen)]
struct Searched(neighbours::Searched);

#[pymethods]
impl Searched {
    #[new]
    fn new(rows: Csr<f32>) -> PyResult<Self> {
        Ok(Self(neighbours::Searched::new(&sparse(rows)?)))
    }

    fn best<'py>(
        &self,
        py: Python<'py>,
        matrices: (Csr<'py, f32>, Csr<'py, f32>),
        scales: (PyReadonlyArray1<f32>, PyReadonlyArray1<f32>),
        top: usize,
        threads: usize,
        progress: Option<Py<PyAny>>,
    ) -> PyResult<CsrOut<'py, f32>> {
        let (asked, extra) = (&sparse(matrices.0)?, &sparse(matrices.1)?);
        let scores = neighbours::Scores { asked, extra, scales: (scales.0.as_slice()?, scales.1.as_slice()?) };
        Ok(arrays(py, watched(py, progress, |watch| self.0.best(&scores, top, threads, watch))?))
    }
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Searched>()?;
    module.add_function(wrap_pyfunction!(cluster_i2, module)?)?;
    module.add_function(wrap_pyfunction!(sample_topics, module)?)?;
    module.add_function(wrap_pyfunction!(nearest_rows, module)?)
}
