//! The strings that may be an address or hold one.

use foldhash::HashSet;

use super::value::Text;
use crate::observation::Pieces;

#[derive(Default)]
pub struct Leads<'a> {
    /// Every distinct one, in the order of its making.
    pub all: Vec<&'a Text<'a>>,
    seen: HashSet<&'a str>,
    pub pieces: Pieces<'a>,
    /// Counts their reads, by which a loop shows that it is worth going on with.
    pub touches: u32,
}

impl<'a> Leads<'a> {
    /// Says whether the string is a new lead.
    pub fn notice(&mut self, text: &'a Text<'a>) -> bool {
        let is_new = text.is_lead && self.seen.insert(text.text);
        self.all.extend(is_new.then_some(text));
        is_new
    }
}
