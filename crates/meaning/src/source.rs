//! Which model is used, and where it lies.

use std::path::{Path, PathBuf};

use crate::model::WEIGHTS_FILE;

pub(crate) const USUAL_MODEL: &str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2";
const FOLDER_NAME: &str = "models";

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Source {
    /// The operator wants none.
    #[default]
    Off,
    /// A name on the Hugging Face hub, with the folders in which it is looked for. It is downloaded into the first.
    Hub {
        name: String,
        folders: Vec<PathBuf>,
    },
    Folder(PathBuf),
}

impl Source {
    /// The setting is `none`, `owner/name` or a folder, which may be relative to `base`. A model from the hub lies in one
    /// of the `data_folders`.
    pub fn new(setting: Option<&str>, base: &Path, data_folders: &[PathBuf]) -> Self {
        let name = setting.map(str::trim).filter(|name| !name.is_empty()).unwrap_or(USUAL_MODEL);
        let is_word = |part: &str| {
            part.starts_with(|c: char| c.is_ascii_alphanumeric())
                && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        };
        let is_on_hub = name.split_once('/').is_some_and(|(owner, model)| is_word(owner) && is_word(model));
        if name.eq_ignore_ascii_case("none") {
            Self::Off
        } else if is_on_hub && !base.join(name).is_dir() {
            let folders = data_folders.iter().map(|data| data.join(FOLDER_NAME).join(name)).collect();
            Self::Hub { name: name.into(), folders }
        } else {
            Self::Folder(base.join(name))
        }
    }

    /// `None` for no model, or one that has not been downloaded. The weights come last, so with them it is whole.
    pub fn folder(&self) -> Option<&Path> {
        match self {
            Self::Off => None,
            Self::Hub { folders, .. } => folders.iter().map(PathBuf::as_path).find(|it| it.join(WEIGHTS_FILE).exists()),
            Self::Folder(folder) => Some(folder),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_plain_owner_and_name_is_looked_for_on_the_hub() {
        let source = |setting| Source::new(Some(setting), "/etc".as_ref(), &["/data".into()]);
        assert_eq!(
            source("a-b/c.1"),
            Source::Hub { name: "a-b/c.1".into(), folders: vec!["/data/models/a-b/c.1".into()] }
        );
        assert_eq!(source("None"), Source::Off);
        for folder in ["../up", "./own", "own", "a/b/c", "/srv/model", "a/.."] {
            assert_eq!(source(folder), Source::Folder(Path::new("/etc").join(folder)));
        }
    }
}
