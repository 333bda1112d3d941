//! Files that are their owner's alone.

use std::fs::{self, File};
use std::io;
use std::path::Path;

/// Opens a file for writing; if it is new, only its owner can read it.
pub(crate) fn create_private(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.create(true).append(true).open(path)
}

/// Takes away all rights of the group and of others.
pub fn make_private(path: &Path) -> io::Result<()> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        let mode = fs::metadata(path)?.permissions().mode() & 0o700;
        match fs::set_permissions(path, fs::Permissions::from_mode(mode)) {
            // It is another user's, who has chosen to share it, or lies on a disk that knows no rights.
            Err(error) if matches!(error.kind(), io::ErrorKind::PermissionDenied | io::ErrorKind::Unsupported) => {}
            result => return result,
        }
    }
    Ok(())
}
