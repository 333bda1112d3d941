//! Work that blocks its thread, for tasks of which thousands may be ready at once.

use std::sync::LazyLock;

use tokio::sync::Semaphore;

/// More than the cores, since some of the work waits for the database.
const TURNS_FOR_A_CORE: usize = 4;

static TURNS: LazyLock<Semaphore> =
    LazyLock::new(|| Semaphore::new(TURNS_FOR_A_CORE * std::thread::available_parallelism().map_or(1, usize::from)));

/// Without turns, each waiting task would get a thread of its own, with its own heap and connection to the store.
pub async fn in_turn<T>(work: impl FnOnce() -> T) -> T {
    let _turn = TURNS.acquire().await;
    tokio::task::block_in_place(work)
}
