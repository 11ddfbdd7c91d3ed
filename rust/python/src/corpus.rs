//! Inputs, and the running of a job over them while the calling thread serves Python.
//!
//! Python's file objects and iterators are read on the calling thread only. Many are not safe on another, and only
//! there does Ctrl-C interrupt a read.

use std::io::{self, Read};
use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use pyo3::prelude::*;
use strudel_core::read::{Input, Source};
use strudel_core::stream::{self, Consumer, Control, Share, Sizes};

use crate::errors::raise;

enum Request {
    Read(Arc<Py<PyAny>>, Sender<Vec<u8>>),
    Done,
}

/// A binary file object of Python's, as a worker thread sees it.
struct Relay {
    file: Arc<Py<PyAny>>,
    requests: Sender<Request>,
    chunk: io::Cursor<Vec<u8>>,
    ended: bool,
}

impl Read for Relay {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.chunk.position() == self.chunk.get_ref().len() as u64 && !self.ended {
            let (reply, answer) = channel();
            _ = self.requests.send(Request::Read(self.file.clone(), reply));
            self.chunk = io::Cursor::new(answer.recv().map_err(io::Error::other)?);
            self.ended = self.chunk.get_ref().is_empty();
        }
        self.chunk.read(buffer)
    }
}

/// `strudel.read.inputs.Input`.
#[derive(FromPyObject)]
pub struct Given<'py> {
    #[pyo3(attribute("prepared"))]
    input: Prepared<'py>,
}

#[derive(FromPyObject)]
struct Prepared<'py> {
    name: String,
    source: Bound<'py, PyAny>,
    options: Bound<'py, PyAny>,
}

/// Serves the threads of a job that reads inputs.
pub struct Server {
    control: Control,
    requests: Sender<Request>,
    inbox: Mutex<Receiver<Request>>,
}

#[pyclass(module = "strudel._core")]
pub struct Corpus {
    corpus: stream::Corpus,
    server: Server,
}

#[pymethods]
impl Corpus {
    #[new]
    #[pyo3(signature = (inputs, *, block=None, lexicon=None))]
    fn new(inputs: Vec<Given>, block: Option<usize>, lexicon: Option<usize>) -> PyResult<Self> {
        let (server, inputs) = Server::new(inputs)?;
        Ok(Self { corpus: stream::Corpus::new(inputs, sizes(block, lexicon)), server })
    }

    fn notes<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        Ok(pythonize::pythonize(py, &self.corpus.notes())?)
    }

    fn share(&mut self, shares: Vec<(usize, u64, u64)>) {
        self.corpus.share(shares.into_iter().map(|(input, first, step)| Share { input, first, step }));
    }

    fn positions<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        Ok(pythonize::pythonize(py, &self.corpus.positions())?)
    }
}

impl Corpus {
    /// Feeds the consumers, and tells whether the end was reached.
    pub fn run(&mut self, py: Python, consumers: &mut [impl Consumer], progress: &Py<PyAny>) -> PyResult<bool> {
        self.server.serve(py, Some(progress), |control| self.corpus.run(consumers, control))
    }
}

pub fn sizes(block: Option<usize>, lexicon: Option<usize>) -> Sizes {
    let usual = Sizes::default();
    Sizes { block: block.unwrap_or(usual.block).max(1), lexicon: lexicon.unwrap_or(usual.lexicon) }
}

impl Server {
    pub fn new(inputs: Vec<Given>) -> PyResult<(Self, Vec<Input>)> {
        let (requests, inbox) = channel();
        let input = |Given { input: Prepared { name, source, options } }| {
            let source = source.extract::<PathBuf>().map(Source::File).unwrap_or_else(|_: PyErr| {
                let (file, requests) = (Arc::new(source.unbind()), requests.clone());
                Source::Stream(Box::new(Relay { file, requests, chunk: io::Cursor::default(), ended: false }))
            });
            Ok(Input { name, source, options: pythonize::depythonize(&options)? })
        };
        let inputs = inputs.into_iter().map(input).collect::<PyResult<_>>()?;
        Ok((Self { control: Control::default(), requests, inbox: inbox.into() }, inputs))
    }

    /// Does a job on another thread. At once, and then ten times a second, it calls `progress(bytes, tokens)`, which pauses the job by
    /// returning a true value.
    pub fn serve<T: Send>(
        &mut self,
        py: Python,
        progress: Option<&Py<PyAny>>,
        job: impl FnOnce(&Control) -> strudel_core::Result<T> + Send,
    ) -> PyResult<T> {
        const TICK: Duration = Duration::from_millis(100);
        let Self { control, requests, inbox } = self;
        let (control, inbox) = (&*control, inbox.get_mut().expect("never locked"));
        control.pause.store(false, Relaxed);
        py.detach(move || {
            std::thread::scope(|scope| {
                let job = scope.spawn(|| (job(control), requests.send(Request::Done)).0);
                let (mut served, mut due) = (Ok(()), Instant::now());
                while !job.is_finished() {
                    let request = inbox.recv_timeout(due.saturating_duration_since(Instant::now())).ok();
                    if matches!(request, Some(Request::Done)) {
                        break;
                    }
                    let is_due = Instant::now() >= due;
                    due = if is_due { Instant::now() + TICK } else { due };
                    served = served.and_then(|()| {
                        Python::attach(|py| {
                            if let Some(Request::Read(file, reply)) = request {
                                let chunk = file.call_method1(py, "read", (1 << 18,))?;
                                _ = reply.send(chunk.extract::<&[u8]>(py)?.to_vec());
                            }
                            if let Some(progress) = progress.filter(|_| is_due) {
                                let so_far = (control.bytes.load(Relaxed), control.tokens.load(Relaxed));
                                control.pause.fetch_or(progress.call1(py, so_far)?.is_truthy(py)?, Relaxed);
                            }
                            py.check_signals()
                        })
                    });
                    control.pause.fetch_or(served.is_err(), Relaxed);
                }
                let finished = job.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
                inbox.try_iter().for_each(drop);
                served.and_then(|()| finished.map_err(raise))
            })
        })
    }
}
