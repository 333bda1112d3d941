//! What to fetch next: frontier, seed sources, harvesters, scheduler.
