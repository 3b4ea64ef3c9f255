//! Finding and reading a program's own headers.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use loupec_frontend::{Header, Headers};

use crate::{Options, Source};

#[derive(Debug)]
pub(crate) struct HeaderFiles {
    /// Whether a path in quotes is first looked for beside the file that has it.
    looks_beside: bool,
    folders: Vec<PathBuf>,
    /// The only folders whose files may be read, unless any may.
    permitted: Option<Vec<PathBuf>>,
    /// Each header so far, by its canonical path.
    found: Mutex<Vec<(PathBuf, Source)>>,
}

impl HeaderFiles {
    pub fn new(program: &Source, options: &Options) -> Self {
        let own = Path::new(".").join(program.name()).with_file_name("");
        let folders = options.include_folders.iter().chain([&own]);
        let canonical = folders.filter_map(|folder| folder.canonicalize().ok());
        Self {
            looks_beside: program.is_file(),
            folders: options.include_folders.clone(),
            permitted: options.confines_includes.then(|| canonical.collect()),
            found: Mutex::default(),
        }
    }

    /// The headers, in the order in which they were first found.
    pub fn take(&self) -> Vec<Source> {
        let mut found = self.found.lock().unwrap_or_else(PoisonError::into_inner);
        found.drain(..).map(|(_, header)| header).collect()
    }

    /// The canonical path of a file that may be read. One that may not seems not to exist.
    fn admit(&self, path: &Path) -> Option<PathBuf> {
        let canonical = path.canonicalize().ok().filter(|path| path.is_file())?;
        let is_within = |folders: &Vec<PathBuf>| folders.iter().any(|it| canonical.starts_with(it));
        self.permitted.as_ref().is_none_or(is_within).then_some(canonical)
    }
}

impl Headers for HeaderFiles {
    fn find(&self, path: &str, includer: Option<&str>) -> Result<Option<Header>, String> {
        let beside = includer.filter(|_| self.looks_beside).and_then(|it| Path::new(it).parent());
        let folders = beside.into_iter().chain(self.folders.iter().map(PathBuf::as_path));
        let mut candidates = folders.map(|folder| folder.join(path));
        let Some((name, canonical)) =
            candidates.find_map(|it| Some((it.clone(), self.admit(&it)?)))
        else {
            let may_be_outside = Path::new(path).is_absolute() || path.contains("..");
            return match self.permitted.is_some() && may_be_outside {
                true => Err(format!(
                    "cannot include \"{path}\": only files under the program's own folder may be"
                )),
                false => Ok(None),
            };
        };
        let mut found = self.found.lock().unwrap_or_else(PoisonError::into_inner);
        let header = match found.iter().find(|(known, _)| *known == canonical) {
            Some((_, header)) => header,
            None => {
                &found.push_mut((canonical, Source::read(name).map_err(|it| it.to_string())?)).1
            }
        };
        Ok(Some(Header { name: header.name().into(), text: header.text().into() }))
    }
}
