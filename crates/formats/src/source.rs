//! Where bytes come from, and unpacking them.

use std::fmt;
use std::fs::File;
use std::io::{self, BufReader, Cursor, Read};
use std::path::PathBuf;

use bzip2::read::MultiBzDecoder;
use flate2::read::MultiGzDecoder;

use crate::lines::{Lines, Stream, stream_failure};
use crate::{Cause, Format, limits};

/// How many bytes are looked at to tell the format.
const HEAD_BYTES: u64 = 1 << 16;
/// Windows editors put this before UTF-8 text.
const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

/// Where a structure is read from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    /// A file.
    Path(PathBuf),
    /// Standard input.
    Stdin,
}

impl Source {
    pub(crate) fn open(&self) -> io::Result<Stream> {
        Ok(match self {
            Self::Path(path) => Box::new(File::open(path)?),
            Self::Stdin => Box::new(io::stdin()),
        })
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Path(path) => path.display().fmt(f),
            Self::Stdin => f.write_str("standard input"),
        }
    }
}

/// Unpacks a stream of gzip or bzip2, tells its format, and offers it as lines.
pub(crate) fn open_text(stream: Stream) -> Result<(Format, Lines), Cause> {
    let (start, lines) = unpack(stream)?;
    Ok((Format::of(&start)?, lines))
}

/// The first bytes of a stream, unpacked if it is gzip or bzip2, and all of it as lines.
pub(crate) fn unpack(stream: Stream) -> Result<(Vec<u8>, Lines), Cause> {
    let (start, whole) = unpacked(stream)?;
    Ok((start, Lines::new(BufReader::with_capacity(HEAD_BYTES as usize, whole))))
}

/// All of a table or a list, unpacked if it is gzip or bzip2.
pub(crate) fn contents(stream: Stream) -> Result<Vec<u8>, Cause> {
    let mut bytes = Vec::new();
    unpacked(stream)?.1.take(limits::LIST_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(stream_failure)?;
    limits::at_most(bytes.len(), limits::LIST_BYTES, "bytes in a list or a table")?;
    Ok(bytes)
}

/// UTF-8, or the UTF-16 that Excel calls Unicode text, with any system's line ends.
pub(crate) fn decoded(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.replace("\r\n", "\n").replace('\r', "\n")
}

fn unpacked(mut stream: Stream) -> Result<(Vec<u8>, Stream), Cause> {
    let mut start = head(&mut stream)?;
    if is_packed(&start) {
        let is_bzip2 = start[0] == b'B';
        let packed = Cursor::new(start).chain(stream);
        stream = if is_bzip2 { Box::new(MultiBzDecoder::new(packed)) } else { Box::new(MultiGzDecoder::new(packed)) };
        start = head(&mut stream)?;
    }
    if start.starts_with(BYTE_ORDER_MARK) {
        start.drain(..BYTE_ORDER_MARK.len());
    }
    Ok((start.clone(), Box::new(Cursor::new(start).chain(stream))))
}

fn is_packed(head: &[u8]) -> bool {
    matches!(head, [0x1f, 0x8b, ..] | [b'B', b'Z', b'h', b'1'..=b'9', ..])
}

/// Takes the first bytes of a stream.
pub(crate) fn head(stream: &mut impl Read) -> Result<Vec<u8>, Cause> {
    let mut bytes = Vec::new();
    stream.take(HEAD_BYTES).read_to_end(&mut bytes).map_err(stream_failure)?;
    Ok(bytes)
}
