//! The first line and the fields of a record, or of the HTTP answer in it.

/// Room for the longest addresses and cookies.
pub const MAX_HEAD_BYTES: usize = 256 << 10;

pub struct Head(String);

impl Head {
    /// The head at the start of these bytes, and what follows its empty line.
    pub fn split(bytes: &[u8]) -> (Self, &[u8]) {
        let bytes = bytes.trim_ascii_start();
        let mut end = 0;
        for line in bytes[..bytes.len().min(MAX_HEAD_BYTES)].split_inclusive(|byte| *byte == b'\n') {
            end += line.len();
            if line.trim_ascii().is_empty() {
                break;
            }
        }
        (Self(String::from_utf8_lossy(&bytes[..end]).into_owned()), &bytes[end..])
    }

    pub fn get(&self, wanted: &str) -> Option<&str> {
        let mut fields = self.0.lines().filter_map(|line| line.split_once(':'));
        fields.find(|(name, _)| name.eq_ignore_ascii_case(wanted)).map(|(_, value)| value.trim())
    }

    /// Of an HTTP answer.
    pub fn status(&self) -> Option<u16> {
        self.0.split_whitespace().nth(1)?.parse().ok()
    }
}
