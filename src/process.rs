//! The runtime, the signals and the child processes of this program.

use std::sync::Arc;

use anyhow::{Context, Result};
use scan::Scanner;
use tokio::runtime::{Builder, Runtime};
use tokio_util::sync::CancellationToken;

/// The first argument with which this program analyses scripts for its parent.
pub const SCAN_WORKER: &str = "--scan-worker";

/// For 48 name look-ups and the turns of blocking work. Under load, tokio would start hundreds, each with its own heap.
const THREADS_FOR_CHECKS: usize = 64;

pub fn runtime() -> Result<Runtime> {
    start(&mut Builder::new_multi_thread())
}

pub fn runtime_for_checks() -> Result<Runtime> {
    start(Builder::new_multi_thread().max_blocking_threads(THREADS_FOR_CHECKS))
}

fn start(threads: &mut Builder) -> Result<Runtime> {
    // Each connection takes a file descriptor, and many systems start a program with only 1,024.
    let _ = rlimit::increase_nofile_limit(1 << 16);
    threads.enable_all().build().context("cannot start threads")
}

pub fn scanner() -> Result<Arc<Scanner>> {
    let program = std::env::current_exe().context("cannot find this program, which is needed to read scripts")?;
    Ok(Scanner::new(program, vec![SCAN_WORKER.into()]))
}

/// Cancelled by Ctrl-C or a request to terminate. A second one ends the process at once.
pub fn stop_signal(runtime: &Runtime) -> CancellationToken {
    let stop = CancellationToken::new();
    let token = stop.clone();
    runtime.spawn(async move {
        signal().await;
        token.cancel();
        signal().await;
        std::process::exit(1);
    });
    stop
}

async fn signal() {
    #[cfg(unix)]
    if let Ok(mut terminate) = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate()) {
        return tokio::select! { _ = terminate.recv() => {}, Ok(()) = tokio::signal::ctrl_c() => {} };
    }
    if tokio::signal::ctrl_c().await.is_err() {
        std::future::pending().await
    }
}
