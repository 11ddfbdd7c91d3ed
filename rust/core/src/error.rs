//! What can go wrong, in words that name the cause and the way out.

use std::path::{Path, PathBuf};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// An input cannot be read, or does not hold what it should.
    #[error("{name}{}: {problem}", line.map(|line| format!(", line {line}")).unwrap_or_default())]
    Input { name: String, line: Option<u64>, problem: String },
    #[error("{0}")]
    Grammar(String),
    /// One of the engine's own working files cannot be written or read.
    #[error("{}: {source}", path.display())]
    Disk { path: PathBuf, source: std::io::Error },
    #[error("{0}")]
    Limit(String),
}

impl Error {
    pub fn input(name: &str, line: Option<u64>, problem: impl Into<String>) -> Self {
        Self::Input { name: name.to_owned(), line, problem: problem.into() }
    }

    /// For `map_err` on an operation with the working file at `path`.
    pub fn disk(path: &Path) -> impl Fn(std::io::Error) -> Self {
        move |source| Self::Disk { path: path.to_owned(), source }
    }
}
