//! The clustering methods.

use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use numpy::{Element, IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::exceptions::{PyKeyboardInterrupt, PyValueError};
use pyo3::prelude::*;
use strudel_core::cluster::{Sparse, Stopped, Watch, i2};

/// Row starts, column numbers, values and the number of columns.
type Csr<'py, T> = (PyReadonlyArray1<'py, usize>, PyReadonlyArray1<'py, u32>, PyReadonlyArray1<'py, T>, usize);
type Array<'py, T> = Bound<'py, PyArray1<T>>;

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

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(cluster_i2, module)?)
}
