//! Text into terms; profiles learned, applied and explained.
