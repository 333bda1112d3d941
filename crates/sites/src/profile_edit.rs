//! A change to a profile's terms and threshold, whether it comes as flags, as JSON or as a list.

use std::collections::BTreeMap;

use serde::Deserialize;
use tables::term_list::{Term, Weight};
use topics::Profile;

use crate::{Error, Result};

#[derive(Default)]
pub struct Edit {
    /// Terms whose typed weight or ban is taken back.
    pub forget: Vec<String>,
    /// Terms to add, to give another weight or to ban. Of two entries for one term, the later counts.
    pub terms: Vec<Term>,
    pub threshold: Option<Threshold>,
}

#[derive(Clone, Copy)]
pub enum Threshold {
    Fixed(f64),
    /// The one that training chose.
    Automatic,
}

/// An [`Edit`] as the API takes it.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ProfileEdit {
    weights: BTreeMap<String, f64>,
    ban: Vec<String>,
    forget: Vec<String>,
    threshold: Option<f64>,
    automatic_threshold: bool,
}

impl From<ProfileEdit> for Edit {
    fn from(given: ProfileEdit) -> Self {
        let weighted = given.weights.into_iter().map(|(text, weight)| Term::typed(text, Weight::Given(weight)));
        let banned = given.ban.into_iter().map(|text| Term::typed(text, Weight::Banned));
        let automatic = given.automatic_threshold.then_some(Threshold::Automatic);
        Self {
            forget: given.forget,
            terms: weighted.chain(banned).collect(),
            threshold: automatic.or(given.threshold.map(Threshold::Fixed)),
        }
    }
}

impl Edit {
    pub fn of_terms(terms: Vec<Term>) -> Self {
        Self { terms, ..Self::default() }
    }

    pub(crate) fn apply(&self, profile: &mut Profile) -> Result<()> {
        for term in &self.forget {
            if !profile.forget(term) {
                return Err(Error::Invalid(format!(
                    "{term:?} was neither added nor banned; to silence a learned term, ban it"
                )));
            }
        }
        let usual = profile.usual_weight();
        for Term { line, text, weight } in &self.terms {
            let weighed = match *weight {
                Weight::Usual => profile.set_weight(text, usual),
                Weight::Given(weight) => profile.set_weight(text, weight),
                Weight::Banned => profile.ban(text),
            };
            let place = || line.map(|line| format!("line {line}: ")).unwrap_or_default();
            weighed.map_err(|error| Error::Invalid(format!("{}{error}", place())))?;
        }
        match self.threshold {
            Some(Threshold::Fixed(threshold)) => profile.set_threshold(Some(threshold))?,
            Some(Threshold::Automatic) => profile.set_threshold(None)?,
            None => {}
        }
        Ok(profile.check()?)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn edited(profile: &mut Profile, edit: serde_json::Value) -> Result<()> {
        Edit::from(serde_json::from_value::<ProfileEdit>(edit).unwrap()).apply(profile)
    }

    #[test]
    fn a_ban_wins_over_a_weight_and_can_be_taken_back_once() {
        let mut profile = Profile::new("floods");
        edited(&mut profile, json!({"weights": {"dyke": 2, "river": 1}, "ban": ["river"]})).unwrap();
        assert_eq!(profile.typed_terms(), &BTreeMap::from([("dyke".to_owned(), 2.0)]));
        edited(&mut profile, json!({"forget": ["river"]})).unwrap();
        assert!(profile.banned_terms().is_empty());
        assert!(edited(&mut profile, json!({"forget": ["river"]})).is_err());
    }

    #[test]
    fn a_mistake_in_a_list_names_its_line() {
        let list = tables::term_list::read("dyke\n\nx*\n", tables::term_list::Source::File);
        let edit = Edit::of_terms(list.unwrap().terms);
        let mistake = edit.apply(&mut Profile::new("floods")).unwrap_err().to_string();
        assert!(mistake.starts_with("line 3: the term \"x*\""), "{mistake}");
    }
}
