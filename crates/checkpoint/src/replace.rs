//! Replaces a file whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

/// New contents for a file, written beside it. The file is untouched unless [`Replacement::commit`] is called.
#[derive(Debug)]
pub struct Replacement {
    writer: BufWriter<File>,
    /// The temporary file and the one that it replaces. A device or pipe is written directly, and has none.
    rename: Option<(tempfile::TempPath, PathBuf)>,
}

impl Replacement {
    /// Starts to replace `path`. A symbolic link is followed, and an existing file's permissions are kept.
    pub fn new(path: &Path) -> io::Result<Self> {
        let existing = fs::metadata(path).ok();
        if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
            return Ok(Self { writer: BufWriter::new(File::create(path)?), rename: None });
        }
        let target = if existing.is_some() { fs::canonicalize(path)? } else { std::path::absolute(path)? };
        let folder = target.parent().unwrap_or(&target);
        let temporary: NamedTempFile = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        if let Some(metadata) = existing {
            temporary.as_file().set_permissions(metadata.permissions())?;
        }
        let (file, temporary) = temporary.into_parts();
        Ok(Self { writer: BufWriter::new(file), rename: Some((temporary, target)) })
    }

    /// Puts the new contents in place.
    pub fn commit(self) -> io::Result<()> {
        let file = self.writer.into_inner()?;
        if let Some((temporary, target)) = self.rename {
            file.sync_all()?;
            temporary.persist(target)?;
        }
        Ok(())
    }

    /// Replaces `path` with `bytes`.
    pub fn with_bytes(path: &Path, bytes: &[u8]) -> io::Result<()> {
        let mut replacement = Self::new(path)?;
        replacement.write_all(bytes)?;
        replacement.commit()
    }
}

impl Write for Replacement {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}

impl Seek for Replacement {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.writer.seek(position)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_abandoned_replacement_leaves_the_old_file_and_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("out.csv");
        Replacement::with_bytes(&path, b"old").unwrap();
        Replacement::new(&path).unwrap().write_all(&[0; 100_000]).unwrap();
        assert_eq!(fs::read(&path).unwrap(), b"old");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
