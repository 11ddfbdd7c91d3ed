//! An input as the user names it, opened as a stream of UTF-8.

use std::io::{self, Cursor, Read};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::Options;

pub type Stream = Box<dyn Read + Send>;

pub enum Source {
    File(PathBuf),
    Stream(Stream),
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
    pub(super) fn open(self, options: &Options, meter: Arc<AtomicU64>) -> io::Result<Stream> {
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
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
                let mut decoder = zstd::Decoder::new(whole)?;
                // Large dumps are packed with `zstd --long`.
                decoder.window_log_max(31)?;
                Box::new(decoder)
            }
            [b'B', b'Z', b'h', b'1'..=b'9', 0x31 | 0x17, ..] => Box::new(bzip2::read::MultiBzDecoder::new(whole)),
            [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Box::new(liblzma::read::XzDecoder::new_multi_decoder(whole)),
            _ => Box::new(whole),
        };
        // UTF-8 passes through undecoded, so that the readers can name a line that is not UTF-8.
        let encoding = options.encoding.filter(|&encoding| encoding != encoding_rs::UTF_8);
        Ok(Box::new(
            DecodeReaderBytesBuilder::new()
                .encoding(encoding)
                .bom_override(true)
                .utf8_passthru(true)
                .strip_bom(true)
                .build(plain),
        ))
    }
}
