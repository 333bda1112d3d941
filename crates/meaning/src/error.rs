use std::path::PathBuf;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error(
        "cannot use the model's file {}: {reason}; `deepsonde model fetch` gets the model again, and the setting \
         `model` names another",
        file.display()
    )]
    Model { file: PathBuf, reason: String },
    #[error("cannot use the vectors in {}: {reason}; check the folder's rights and free space", file.display())]
    Vectors { file: PathBuf, reason: String },
    #[error("cannot get {file} of the model: {reason}")]
    Download { file: String, reason: String },
}
