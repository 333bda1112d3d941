//! Choices that go together, as the host and the path of one row of a table do.
//!
//! Joining every choice of one part with every choice of another would make addresses that the code never does.

use super::value::{Choices, Value};

/// Ties lie within ties, as the arms of an `else if` do, up to this depth.
const MAX_DEPTH: u8 = 8;

/// The cases between which the code decides once, and what a value is in each of them.
#[derive(Clone, Copy)]
pub struct Tie<'a> {
    /// The same for all values that follow one decision.
    pub decision: u32,
    pub by_case: &'a [Value<'a>],
    depth: u8,
}

impl<'a> Tie<'a> {
    pub fn new(decision: u32, by_case: &'a [Value<'a>]) -> Option<Self> {
        let inner = by_case.iter().map(|value| if let Value::Many(choices) = value { choices.tie.depth } else { 0 });
        let depth = inner.max().unwrap_or_default() + 1;
        (depth <= MAX_DEPTH).then_some(Self { decision, by_case, depth })
    }

    /// Each of these single values is a case of its own.
    pub fn of_singles(decision: u32, by_case: &'a [Value<'a>]) -> Self {
        Self { decision, by_case, depth: 1 }
    }
}

impl<'a> Choices<'a> {
    /// Whether the value, or one that it may be, is among the choices.
    pub fn holds(&self, value: Value<'a>) -> bool {
        value.choices().iter().any(|single| self.values.iter().any(|choice| choice.is_same(*single)))
    }
}

/// The cases that one way through a concatenation has taken.
#[derive(Clone, Default)]
pub struct Taken(Vec<(u32, usize)>);

impl Taken {
    /// The single values that a part can be after these cases, each with the cases that it adds.
    pub fn ways<'a>(&self, part: Value<'a>, limit: usize, ways: &mut Vec<(Self, Value<'a>)>) {
        match part {
            _ if ways.len() >= limit => {}
            Value::Many(choices) => self.ways_among(choices, limit, ways),
            single => ways.push((self.clone(), single)),
        }
    }

    fn ways_among<'a>(&self, choices: &Choices<'a>, limit: usize, ways: &mut Vec<(Self, Value<'a>)>) {
        let Tie { decision, by_case, .. } = choices.tie;
        if let Some(case) = self.case_of(decision) {
            return self.ways(by_case.get(case).copied().unwrap_or_default(), limit, ways);
        }
        // What the choices leave out, such as a variable's empty first value, starts no way.
        for (case, value) in by_case.iter().enumerate().filter(|(_, value)| choices.holds(**value)) {
            let mut taken = self.clone();
            taken.0.push((decision, case));
            taken.ways(*value, limit, ways);
        }
    }

    pub fn case_of(&self, decision: u32) -> Option<usize> {
        self.0.iter().find(|(known, _)| *known == decision).map(|(_, case)| *case)
    }
}
