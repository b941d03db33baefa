//! Replaces a file whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::Duration;
use std::{iter, thread};

use tempfile::NamedTempFile;

/// How long a named pipe's reader has to arrive.
const PATIENCE: Duration = Duration::from_secs(5);
/// The most symbolic links that Linux follows.
const MOST_LINKS: usize = 40;

/// New contents for a file, written beside it. The file is untouched unless [`Replacement::commit`] is called.
#[derive(Debug)]
pub struct Replacement {
    writer: BufWriter<File>,
    /// The temporary file and the one that it replaces. A stream is written directly, and has none.
    rename: Option<(tempfile::TempPath, PathBuf)>,
}

impl Replacement {
    /// Starts to replace `path`. A symbolic link is followed, and an existing file's permissions are kept.
    ///
    /// A device, a pipe, or an open descriptor such as `/dev/stdout` is written to, and nothing is replaced.
    /// # Errors
    /// Fails if the folder cannot be written to, or if no program reads the pipe.
    pub fn new(path: &Path) -> io::Result<Self> {
        let existing = fs::metadata(path).ok();
        let descriptor = descriptor(path);
        if descriptor.is_some() || existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
            return Ok(Self { writer: BufWriter::new(open_stream(path, descriptor)?), rename: None });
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
    /// # Errors
    /// Fails if the contents cannot be written out. The old file is then untouched.
    pub fn commit(self) -> io::Result<()> {
        let file = self.writer.into_inner()?;
        if let Some((temporary, target)) = self.rename {
            file.sync_all()?;
            temporary.persist(target)?;
        }
        Ok(())
    }

    /// Replaces `path` with `bytes`.
    /// # Errors
    /// Fails as [`Self::new`] and [`Self::commit`] do.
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

/// The number of the open file descriptor that a path leads to.
fn descriptor(path: &Path) -> Option<u32> {
    let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    iter::successors(std::path::absolute(path).ok(), follow).take(MOST_LINKS).find_map(|step| {
        let folder = step.parent()?.canonicalize().ok()?;
        let lists_descriptors =
            folder == Path::new("/dev/fd") || (folder.starts_with("/proc") && folder.ends_with("fd"));
        step.file_name()?.to_str()?.parse().ok().filter(|_| lists_descriptors)
    })
}

/// Opens a stream to write after what it holds.
fn open_stream(path: &Path, descriptor: Option<u32>) -> io::Result<File> {
    match descriptor {
        // A copy shares its place in the file with whatever else writes there.
        #[cfg(unix)]
        Some(1) => Ok(std::os::fd::AsFd::as_fd(&io::stdout()).try_clone_to_owned()?.into()),
        _ => {
            // Opening a named pipe waits until a program reads it.
            let (path, (sender, opened)) = (path.to_owned(), mpsc::channel());
            thread::Builder::new().spawn(move || drop(sender.send(File::options().append(true).open(path))))?;
            opened.recv_timeout(PATIENCE).map_err(|_| io::Error::other("it is a pipe that no program reads"))?
        }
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
