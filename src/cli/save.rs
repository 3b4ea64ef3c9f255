//! Writing files whole or not at all: first under a temporary name, which is then changed.

use std::fs::{self, File, Permissions};
use std::io::{self, ErrorKind, Write};
use std::path::{self, Path, PathBuf};

use tempfile::Builder;

const TEMPORARY_PREFIX: &str = ".loupec-";

/// A name in one of these stands for a file that is open already. `/dev/stdout` links to one.
const DESCRIPTOR_FOLDERS: [&str; 2] = ["/dev/fd", "/proc"];

/// Makes `text` the contents of the file at `path`. Symbolic links to it and its permissions stay.
pub(super) fn file(path: &Path, text: &str) -> io::Result<()> {
    let permissions = match fs::metadata(path) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => None,
        Err(cause) => return Err(cause),
        // A device or a pipe has no contents to replace.
        Ok(found) if !found.is_file() => return fs::write(path, text),
        Ok(found) => {
            // A rename alone would not respect a file that is read-only.
            File::options().write(true).open(path)?;
            Some(found.permissions())
        }
    };
    let target = behind_links(path);
    if names_descriptor(&target) {
        return fs::write(path, text);
    }
    replace(&target, text, permissions).or_else(|cause| match cause.kind() {
        // The file may be writable though its folder is not, or be mounted into a container.
        ErrorKind::PermissionDenied | ErrorKind::ResourceBusy => fs::write(path, text),
        _ => Err(cause),
    })
}

/// Makes a new folder with these files, each a path within it and a text.
pub(super) fn folder(path: &Path, files: &[(&str, &str)]) -> io::Result<()> {
    if path.symlink_metadata().is_ok() {
        return Err(io::Error::new(ErrorKind::AlreadyExists, "it exists already"));
    }
    // Without this, the message for a missing parent would name the temporary folder.
    parent(&path::absolute(path)?).metadata()?;
    let mut draft = Builder::new().prefix(TEMPORARY_PREFIX).tempdir_in(parent(path))?;
    for (name, text) in files {
        let file = draft.path().join(name);
        fs::create_dir_all(parent(&file))?;
        fs::write(file, text)?;
    }
    fs::rename(&draft, path)?;
    draft.disable_cleanup(true);
    Ok(())
}

fn replace(path: &Path, text: &str, permissions: Option<Permissions>) -> io::Result<()> {
    // It is opened like any new file, since the library's own would be private to the user.
    let create = |name: &Path| File::create_new(name);
    let mut draft = Builder::new().prefix(TEMPORARY_PREFIX).make_in(parent(path), create)?;
    let file = draft.as_file_mut();
    if let Some(permissions) = permissions {
        file.set_permissions(permissions)?;
    }
    file.write_all(text.as_bytes())?;
    // A network's file system may not report a full quota before this.
    file.sync_all()?;
    draft.persist(path)?;
    Ok(())
}

/// Where the symbolic links from `path` lead, whether or not a file is there yet.
fn behind_links(path: &Path) -> PathBuf {
    match fs::read_link(path) {
        Ok(target) if !names_descriptor(path) => behind_links(&parent(path).join(target)),
        _ => path.to_owned(),
    }
}

fn names_descriptor(path: &Path) -> bool {
    DESCRIPTOR_FOLDERS.iter().any(|folder| path.starts_with(folder))
}

fn parent(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}
