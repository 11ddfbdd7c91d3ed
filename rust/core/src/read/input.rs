//! An input as the user names it, opened as a stream of UTF-8.

use std::io::{self, Cursor, Read};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use encoding_rs_io::DecodeReaderBytesBuilder;

pub type Stream = Box<dyn Read + Send>;

pub enum Source {
    File(PathBuf),
    Stream(Stream),
}

/// How to read an input. What is not given is told from its first lines.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Count lines that cannot be read and go on, instead of stopping at the first.
    pub skip_bad_lines: bool,
}

pub struct Input {
    /// What messages and example sentences call it.
    pub name: String,
    pub source: Source,
    pub options: Options,
}

impl Input {
    pub fn from_bytes(name: &str, bytes: impl Into<Vec<u8>>) -> Self {
        let source = Source::Stream(Box::new(Cursor::new(bytes.into())));
        Self { name: name.to_owned(), source, options: Options::default() }
    }
}

/// Adds the bytes that pass through it to a total that other threads watch.
struct Metered(Stream, Arc<AtomicU64>);

impl Read for Metered {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|&read| _ = self.1.fetch_add(read as u64, Ordering::Relaxed))
    }
}

impl Source {
    /// Decompresses and decodes. `meter` counts the bytes as they are stored.
    pub(super) fn open(self, meter: Arc<AtomicU64>) -> io::Result<Stream> {
        let stored = match self {
            Self::File(path) => Box::new(std::fs::File::open(path)?),
            Self::Stream(stream) => stream,
        };
        let mut stored = Metered(stored, meter);
        let mut magic = Vec::new();
        stored.by_ref().take(10).read_to_end(&mut magic)?;
        let whole = Cursor::new(magic.clone()).chain(stored);
        let plain: Stream = match magic[..] {
            [0x1f, 0x8b, ..] => Box::new(flate2::read::MultiGzDecoder::new(whole)),
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Box::new(zstd::Decoder::new(whole)?),
            [b'B', b'Z', b'h', b'1'..=b'9', 0x31 | 0x17, ..] => Box::new(bzip2::read::MultiBzDecoder::new(whole)),
            [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Box::new(liblzma::read::XzDecoder::new_multi_decoder(whole)),
            _ => Box::new(whole),
        };
        Ok(Box::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(plain)))
    }
}
