//! Any bytes as the description of a service.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = ogc::read(bytes, None);
});
