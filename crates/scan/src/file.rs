//! What the scanner's caller answers when it is asked for a file.

use url::Url;

use crate::knowledge::occurs;
use crate::shape;

/// A file that a [`PageScan`](crate::PageScan) asked for.
#[derive(Clone)]
pub struct File {
    /// After redirects.
    pub url: Url,
    pub content_type: Option<String>,
    pub bytes: Vec<u8>,
}

impl File {
    /// Whether it is a script or config. Its name counts first, since servers label those as anything.
    pub(crate) fn is_code(&self) -> bool {
        let by_type = |media: &String| occurs("script json", media);
        shape::loaded_extension(self.url.path()).is_some() || self.content_type.as_ref().is_some_and(by_type)
    }
}
