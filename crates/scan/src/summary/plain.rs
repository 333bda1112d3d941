//! What can be saved of a file that does not parse.

use super::builder::Builder;
use super::tree::Node;
use crate::shape;

const MAX_REPAIRED_BYTES: usize = 512 * 1024;

/// How the holes open and close that a server's template was meant to fill.
const TEMPLATE_TAGS: [(&str, &str); 4] = [("<?", "?>"), ("<%", "%>"), ("{%", "%}"), ("{{", "}}")];

/// What stands for a tag that gives a value. It is a name in code, and spoils any address that it lands in.
const VALUE: &str = "$_";

/// The source with its template tags blanked out, and every offset kept. `None` if it has none.
fn without_template_tags(source: &str) -> Option<String> {
    let mut blanked = String::new();
    // An opening that is never closed must not be searched from again and again.
    let mut is_exhausted = [false; TEMPLATE_TAGS.len()];
    for start in memchr::memchr2_iter(b'<', b'{', source.as_bytes()) {
        let Some(rest) = source.get(start..).filter(|_| start >= blanked.len()) else { continue };
        let Some(kind) = TEMPLATE_TAGS.iter().position(|(opening, _)| rest.starts_with(opening)) else { continue };
        let length = if is_exhausted[kind] { None } else { tag_length(rest, TEMPLATE_TAGS[kind]) };
        let Some(tag) = length.and_then(|length| rest.get(..length)) else {
            is_exhausted[kind] = !rest.starts_with("{{");
            continue;
        };
        let is_value = ["<?=", "<%=", "{{"].iter().any(|opening| tag.starts_with(opening)) || tag.contains("echo");
        let filler = if is_value { VALUE } else { "" };
        blanked.extend([source.get(blanked.len()..start)?, filler]);
        blanked.extend(std::iter::repeat_n(' ', tag.len() - filler.len()));
    }
    let rest = source.get(blanked.len()..).filter(|_| !blanked.is_empty())?;
    Some(blanked + rest)
}

fn tag_length(text: &str, (opening, closing): (&str, &str)) -> Option<usize> {
    let inner = text.strip_prefix(opening)?;
    // Code has double braces too, but not around one line without further braces.
    let end = if opening == "{{" { inner.find(['{', '}', '\n']) } else { inner.find(closing) }?;
    inner.get(end..)?.starts_with(closing).then_some(opening.len() + end + closing.len())
}

impl<'a> Builder<'a> {
    /// Parses the script with its template tags blanked out.
    pub fn repaired(&mut self, source: &'a str) -> bool {
        let blanked = (source.len() <= MAX_REPAIRED_BYTES).then(|| without_template_tags(source)).flatten();
        blanked.is_some_and(|blanked| self.script(self.allocator.alloc_str(&blanked)))
    }

    /// Lists the absolute addresses in quotes.
    pub fn plain(&mut self, source: &'a str) {
        self.main(|this| {
            let addresses = this.list(|this| {
                for (at, address) in shape::addresses_in(source) {
                    if at > 0 && b"\"'`".contains(&source.as_bytes()[at - 1]) {
                        let address = this.allocator.alloc_str(&address.replace("\\/", "/"));
                        let id = this.text(address, at as u32);
                        this.push(id);
                    }
                }
            });
            this.add(Node::Effects(addresses))
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn template_tags_are_blanked_and_offsets_kept() {
        let blanked = without_template_tags("a = <?= $é ?>; {% if b %} c = {{ d }}; <% open");
        assert_eq!(blanked.unwrap(), "a = $_        ;            c = $_     ; <% open");
        assert_eq!(without_template_tags("if (a < b) {{ c = {d: 1} }}"), None);
    }
}
