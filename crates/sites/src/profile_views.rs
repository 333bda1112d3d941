//! Profiles as people read them.

use serde::{Deserialize, Serialize};
use store::{Db, ProfileVersion, Stage};
use topics::{CurvePoint, ListedTerm, Profile, Report};

use crate::{Result, Results, Sites, TermWeight, paging};

const TERMS_FOR: usize = 40;
const TERMS_AGAINST: usize = 20;
/// Shorter terms start all sorts of words.
const SHORTEST_STEM: usize = 3;

#[derive(Clone, Debug, Serialize)]
pub struct ProfileView {
    pub threshold: f64,
    /// Whether a person set the threshold, so that training leaves it alone.
    pub threshold_is_fixed: bool,
    pub terms: usize,
    pub typed: Vec<TermWeight>,
    pub banned: Vec<String>,
    /// The learned terms that speak most for the category, and most against it.
    pub strongest: Vec<TermWeight>,
    pub strongest_against: Vec<TermWeight>,
    /// `None` also once terms have been edited, until the next training measures the profile again.
    pub report: Option<Report>,
    pub edited_since_training: bool,
    /// Of its examples; none for a typed list.
    pub languages: Vec<String>,
}

impl From<Profile> for ProfileView {
    fn from(profile: Profile) -> Self {
        let typed = profile.typed_terms();
        let learned = |terms: Vec<(String, f64)>, most: usize| {
            let terms = terms.into_iter().filter(|(term, _)| !typed.contains_key(term));
            terms.take(most).map(|(term, weight)| TermWeight { term, weight }).collect()
        };
        Self {
            threshold: profile.threshold,
            threshold_is_fixed: profile.threshold_is_fixed,
            terms: profile.term_count(),
            typed: typed.iter().map(|(term, &weight)| TermWeight { term: term.clone(), weight }).collect(),
            banned: profile.banned_terms().iter().cloned().collect(),
            strongest: learned(profile.strongest(TERMS_FOR + typed.len()), TERMS_FOR),
            strongest_against: learned(profile.strongest_against(TERMS_AGAINST + typed.len()), TERMS_AGAINST),
            report: profile.valid_report().cloned(),
            edited_since_training: profile.report.is_some() && profile.is_edited_since_training(),
            languages: profile.languages().to_vec(),
        }
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct TermQuery {
    /// A part of the term, or a word that the term is the stem or a fragment of.
    pub q: String,
    /// From the term that speaks most against the category.
    pub ascending: bool,
    pub offset: usize,
    pub limit: Option<usize>,
}

impl TermQuery {
    /// A part of the profile's whole list of terms, by weight.
    pub fn of(&self, profile: &Profile) -> Result<Results<ListedTerm>> {
        let limit = paging(self.offset, self.limit)?;
        let wanted = self.q.trim().to_lowercase();
        let stands_in_wanted = |term: &str| match term.strip_prefix('*') {
            Some(rest) => rest.strip_suffix('*').map_or(wanted.ends_with(rest), |inner| wanted.contains(inner)),
            None => term.len() >= SHORTEST_STEM && wanted.starts_with(term.trim_end_matches('*')),
        };
        let mut terms = profile.all_terms();
        terms.retain(|it| it.term.contains(&wanted) || stands_in_wanted(&it.term));
        if self.ascending {
            terms.reverse();
        }
        Ok(Results::of(terms.into_iter().skip(self.offset).take(limit + 1).collect(), limit))
    }
}

#[derive(Serialize)]
pub struct ProfileSummary {
    pub name: String,
    /// None for a built-in profile, as is the stage.
    pub version: Option<u32>,
    pub stage: Option<Stage>,
    pub terms: usize,
    pub threshold: f64,
    /// None for a typed list.
    pub examples: Option<usize>,
    /// None for a typed list, and once terms have been edited since the training; as is recall.
    pub precision: Option<f64>,
    pub recall: Option<f64>,
    /// Of its examples.
    pub languages: Vec<String>,
}

impl ProfileSummary {
    pub(crate) fn new(profile: &Profile, version: Option<&ProfileVersion>) -> Self {
        let point = profile.figures();
        Self {
            name: profile.name.clone(),
            version: version.map(|it| it.version),
            stage: version.map(|it| it.stage),
            terms: profile.term_count(),
            threshold: profile.threshold,
            examples: profile.report.as_ref().map(|report| report.examples),
            precision: point.and_then(CurvePoint::precision_of_accepted),
            recall: point.map(|point| point.recall),
            languages: profile.languages().to_vec(),
        }
    }
}

/// One version of a profile among all that it has had.
pub struct ProfileHistory {
    pub profile: Profile,
    pub summary: ProfileSummary,
    /// The newest first.
    pub versions: Vec<ProfileVersion>,
}

impl Sites {
    /// The published profiles and the drafts. A withdrawn one is listed by its last version, so that it can be found
    /// again.
    pub fn profile_summaries(&self) -> Result<Vec<ProfileSummary>> {
        let mut summaries = Vec::new();
        for versions in self.store.read(Db::profile_versions)?.chunk_by(|a, b| a.name == b.name) {
            let is_withdrawn = versions.iter().all(|it| it.stage == Stage::Earlier);
            let in_use = versions.iter().filter(|it| it.stage != Stage::Earlier);
            for version in in_use.chain(versions.first().filter(|_| is_withdrawn)) {
                let profile = self.store.read(|db| db.profile_version(&version.name, version.version))?;
                summaries.extend(profile.map(|profile| ProfileSummary::new(&profile, Some(version))));
            }
        }
        Ok(summaries)
    }

    /// Of a numbered version, or without a number of the newest in use, else of the last.
    pub fn profile_history(&self, name: &str, number: Option<u32>) -> Result<ProfileHistory> {
        let versions = self.store.read(|db| db.versions_of_profile(&db.profile_name(name)?))?;
        let shown = match number {
            Some(number) => versions.iter().find(|it| it.version == number),
            None => versions.iter().find(|it| it.stage != Stage::Earlier).or(versions.first()),
        };
        let profile = self.profile(name, number.or(shown.map(|it| it.version)))?;
        Ok(ProfileHistory { summary: ProfileSummary::new(&profile, shown), profile, versions })
    }
}
