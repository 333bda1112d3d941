//! Brings the map library, the base map and the typeface from npm, for `assets.rs` to embed.

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs, io};

const MANIFESTS: [&str; 2] = ["package.json", "package-lock.json"];

fn main() -> ExitCode {
    for manifest in MANIFESTS {
        println!("cargo::rerun-if-changed={manifest}");
    }
    match install(&PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default())) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("The portal's map library cannot be installed: {error}");
            eprintln!("Building deepsonde needs npm (part of Node.js) on PATH, and access to its registry.");
            ExitCode::FAILURE
        }
    }
}

fn install(folder: &Path) -> io::Result<()> {
    for manifest in MANIFESTS {
        fs::copy(manifest, folder.join(manifest))?;
    }
    let output = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" })
        .args(["ci", "--ignore-scripts", "--omit=dev", "--prefer-offline", "--no-audit", "--no-fund"])
        .current_dir(folder)
        .output()
        .map_err(|error| io::Error::other(format!("npm cannot be started ({error})")))?;
    match output.status.success() {
        true => Ok(()),
        false => Err(io::Error::other(format!("`npm ci` failed:\n{}", String::from_utf8_lossy(&output.stderr)))),
    }
}
