//! Prints the seconds that reading the given files takes, at best. `bench/descriptions.py` runs it.

use std::error::Error;
use std::hint::black_box;
use std::time::{Duration, Instant};

/// As in the product.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> Result<(), Box<dyn Error>> {
    let paths = std::env::args().skip(1).filter(|argument| argument != "--bench");
    let documents = paths.map(std::fs::read).collect::<Result<Vec<_>, _>>()?;
    let mut best = vec![Duration::MAX; documents.len()];
    for _ in 0..20 {
        for (document, best) in documents.iter().zip(&mut best) {
            let start = Instant::now();
            black_box(ogc::read(document, None)?);
            *best = start.elapsed().min(*best);
        }
    }
    println!("{}", best.iter().sum::<Duration>().as_secs_f64());
    Ok(())
}
