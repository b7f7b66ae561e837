//! Folders that lie elsewhere for each user, such as the pinned toolchain. The cache knows their files by content, and
//! names each folder by a mark, so that one user's entries serve another.

use std::path::PathBuf;

#[derive(Debug, Default)]
pub struct Movable {
    /// Each spelling of a folder with its mark, the longest first, since one folder may lie in another.
    spellings: Vec<(String, String)>,
}

impl Movable {
    pub fn new(folders: &[PathBuf]) -> Movable {
        let mut spellings = Vec::new();
        for (index, folder) in folders.iter().enumerate() {
            // clang finds its own files with all links resolved, and the others as they were named to it.
            let both = folder.canonicalize().into_iter().chain([folder.components().collect()]);
            spellings.extend(both.map(|path| (path.display().to_string(), format!("<folder {index}>"))));
        }
        spellings.sort_by_key(|(path, _)| std::cmp::Reverse(path.len()));
        Movable { spellings }
    }

    pub fn with_marks(&self, text: &str) -> String {
        self.spellings.iter().fold(text.into(), |text, (path, mark)| text.replace(path, mark))
    }

    pub fn with_paths(&self, text: &str) -> String {
        self.spellings.iter().fold(text.into(), |text, (path, mark)| text.replace(mark, path))
    }
}
