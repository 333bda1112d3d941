//! Squid's protocol for an external ACL helper. Squid blocks a user on any failure, so every line gets `OK` or `ERR`.

use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use super::LocalCopy;
use super::table::Name;
use crate::Host;

/// Squid's own limit for a URL is far lower. Of a longer line, only the number is answered.
const MAX_LINE_BYTES: u64 = 1 << 17;
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

/// Answers until the input ends.
pub fn answer_squid(copy: &LocalCopy, input: impl Read, output: impl Write) -> io::Result<()> {
    let mut input = BufReader::with_capacity(1 << 16, input);
    let mut output = BufWriter::new(output);
    let mut line = Vec::new();
    while input.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line)? > 0 {
        if line.len() as u64 == MAX_LINE_BYTES && !line.ends_with(b"\n") {
            input.skip_until(b'\n')?;
            line.truncate(line.iter().take_while(|byte| byte.is_ascii_digit()).count());
        }
        answer(copy, &String::from_utf8_lossy(&line), &mut output)?;
        line.clear();
        // Answers to questions that came together leave together.
        if !input.buffer().contains(&b'\n') {
            output.flush()?;
        }
    }
    output.flush()
}

fn answer(copy: &LocalCopy, line: &str, output: &mut impl Write) -> io::Result<()> {
    let mut words = line.split_ascii_whitespace().peekable();
    if let Some(channel) = words.next_if(|word| word.bytes().all(|byte| byte.is_ascii_digit())) {
        write!(output, "{channel} ")?;
    }
    let Some(host) = words.next().and_then(Host::of_request) else { return output.write_all(b"ERR\n") };
    let table = copy.table.read();
    let mut names = Vec::<&Name>::new();
    let mut is_known = false;
    for entry in table.look_up(&host) {
        names.extend(entry);
        is_known = true;
    }
    if !is_known {
        host.site().into_iter().for_each(|site| copy.note_unknown(site));
        return output.write_all(b"ERR\n");
    }
    // With no category named, any one matches.
    let mut wanted = words.filter(|word| *word != "-").peekable();
    let matched = match wanted.peek() {
        None => names.first(),
        Some(_) => wanted.find_map(|word| {
            let word = percent_decode_str(word).decode_utf8_lossy().to_lowercase();
            names.iter().find(|name| name.lower_case == word)
        }),
    };
    match matched {
        Some(name) => write!(output, "OK message={}", utf8_percent_encode(&name.written, ESCAPED))?,
        None => output.write_all(b"ERR")?,
    }
    let mut separator = " log=";
    for (at, name) in names.iter().enumerate().filter(|(_, name)| !name.is_inherited) {
        if names[..at].iter().all(|earlier| earlier.is_inherited || earlier.written != name.written) {
            write!(output, "{separator}{}", utf8_percent_encode(&name.written, ESCAPED))?;
            separator = ",";
        }
    }
    output.write_all(b"\n")
}
