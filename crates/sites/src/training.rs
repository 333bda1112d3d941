//! Learning a profile for each category.

use std::collections::{BTreeMap, BTreeSet};

use store::{Db, Stage};
use tables::term_list::{Term, Weight};
use topics::{MIN_EXAMPLES, NO_CATEGORY, Profile};

use crate::tree::{Tree, folded, is_for, names_in};
use crate::{Edit, Error, ProfileSummary, Result, Sites, Threshold, Trained, Training, examples, profiles, text};

/// What a training learns from.
pub enum Lesson {
    /// The examples of earlier trainings, and the reviewed sites.
    Stored,
    /// The same, but only these categories get a profile.
    StoredOf(Vec<String>),
    /// These alone, which are then stored too. `origin` is for people.
    Given { origin: String, examples: Vec<topics::Example> },
}

pub struct Learned {
    pub examples: usize,
    pub profiles: Vec<Profile>,
    pub summaries: Vec<ProfileSummary>,
    /// The profiles whose drafts had this user's edits, which are now published along with what was learned.
    pub published_edits: Vec<String>,
    /// The profiles whose drafts have other people's edits, which stay drafts.
    pub kept_drafts: Vec<String>,
}

/// What a person has set in a profile, as the edit that would set it in another.
fn edits_of(profile: &Profile) -> Edit {
    let typed = profile.typed_terms().iter().map(|(term, weight)| Term::typed(term.clone(), Weight::Given(*weight)));
    let banned = profile.banned_terms().iter().map(|term| Term::typed(term.clone(), Weight::Banned));
    let threshold = if profile.threshold_is_fixed { Threshold::Fixed(profile.threshold) } else { Threshold::Automatic };
    Edit { forget: Vec::new(), terms: typed.chain(banned).collect(), threshold: Some(threshold) }
}

fn have_same_edits(one: &Profile, other: &Profile) -> bool {
    let fixed = |profile: &Profile| profile.threshold_is_fixed.then_some(profile.threshold);
    one.typed_terms() == other.typed_terms() && one.banned_terms() == other.banned_terms() && fixed(one) == fixed(other)
}

/// What was learned, with the typed terms, bans and fixed threshold of `edited` in place of its own.
fn with_edits_of(learned: &Profile, edited: &Profile) -> Result<Profile> {
    let mut profile = learned.clone();
    if !have_same_edits(learned, edited) {
        let forget = learned.typed_terms().keys().chain(learned.banned_terms()).cloned().collect();
        Edit { forget, ..edits_of(edited) }.apply(&mut profile)?;
    }
    Ok(profile)
}

fn has_unpublished_edits(db: &Db, draft: &Profile) -> store::Result<bool> {
    Ok(!have_same_edits(&profiles::in_use(db, &draft.name)?, draft))
}

/// Whether saving at this stage would publish edits that are not this user's to publish.
fn must_stay_draft(db: &Db, user: &str, stage: Stage, working: &Profile) -> store::Result<bool> {
    Ok(stage == Stage::Published && has_unpublished_edits(db, working)? && db.draft_editors(&working.name)? != [user])
}

/// Publishes what was learned, and leaves the edits of `draft` as a draft on top of it.
fn publish_beneath(db: &Db, user: &str, learned: &Profile, draft: &Profile) -> Result<()> {
    let editors = db.draft_editors(&draft.name)?;
    db.shelve_draft(&draft.name)?;
    profiles::save_draft(db, user, "profile.train", learned)?;
    profiles::publish_draft(db, user, &learned.name)?;
    db.save_draft(&with_edits_of(learned, draft)?)?;
    Ok(editors.iter().try_for_each(|editor| db.add_draft_editor(&draft.name, editor))?)
}

/// Training takes a while and holds no lock, so each profile takes the name and the edits that are stored by now.
fn save(db: &Db, user: &str, stage: Stage, learned: &[Profile], examples: usize) -> Result<Learned> {
    let (mut saved, mut published_edits, mut kept_drafts) = (Vec::new(), Vec::new(), Vec::new());
    let tree = Tree::load(db)?;
    let was_merged = |it: &Profile| {
        tree.all().iter().any(|old| old.merged_into.is_some() && is_for(&it.name, old))
            && tree.find(&it.name).is_some_and(|now| !is_for(&it.name, now))
    };
    for learned in learned.iter().filter(|it| !was_merged(it)) {
        let mut learned = learned.clone();
        learned.name = db.profile_name(&learned.name)?;
        let name = &learned.name;
        let stored = db.working_profile(name)?;
        let working = stored.clone().unwrap_or_else(|| Profile::new(name));
        if stored.is_some() && must_stay_draft(db, user, stage, &working)? {
            let profile = with_edits_of(&learned, &profiles::in_use(db, name)?)?;
            publish_beneath(db, user, &profile, &working)?;
            kept_drafts.push(name.clone());
            saved.push(profile);
            continue;
        }
        let profile = with_edits_of(&learned, &working)?;
        profiles::save_draft(db, user, "profile.train", &profile)?;
        if stage == Stage::Published {
            published_edits.extend(has_unpublished_edits(db, &profile)?.then(|| name.clone()));
            profiles::publish_draft(db, user, name)?;
        }
        saved.push(profile);
    }
    let versions = db.profile_versions()?;
    let version = |profile: &Profile| versions.iter().find(|it| it.name == profile.name && it.stage == stage);
    let summaries = saved.iter().map(|profile| ProfileSummary::new(profile, version(profile))).collect();
    Ok(Learned { examples, profiles: saved, summaries, published_edits, kept_drafts })
}

impl Sites {
    /// Trains drafts from the stored examples, in a thread of its own; [`Sites::training`] tells how it goes.
    pub fn start_training(&self, user: &str) -> Result<Training> {
        let mut state = self.training.lock();
        if state.running {
            return Err(Error::Invalid("a training is running; wait until it has finished".into()));
        }
        *state = Training { running: true, started: Some(store::date_time(store::now())), ..Training::default() };
        let sites = self.clone();
        let user = user.to_owned();
        std::thread::spawn(move || {
            let outcome =
                std::thread::scope(|scope| scope.spawn(|| sites.train(&user, Lesson::Stored, Stage::Draft)).join());
            let mut state = sites.training.lock();
            match outcome {
                Ok(Ok(learned)) => state.trained = learned.profiles.iter().filter_map(Trained::of).collect(),
                Ok(Err(error)) => state.error = Some(error.to_string()),
                Err(_) => state.error = Some("the training failed unexpectedly; please report it".into()),
            }
            state.running = false;
            state.step = String::new();
            state.progress = 1.0;
            state.finished = Some(store::date_time(store::now()));
        });
        Ok(state.clone())
    }

    pub fn training(&self) -> Training {
        self.training.lock().clone()
    }

    /// The stored examples, each under the name of its category's profile. With `only`, those of other categories
    /// merely count against these.
    fn stored_examples(&self, only: Option<&[String]>) -> Result<Vec<topics::Example>> {
        self.read(|db| {
            let tree = Tree::load(db)?;
            let mut names = BTreeMap::new();
            let mut examples = Vec::new();
            for (id, count) in db.example_counts()? {
                let category = tree.get(id).filter(|it| only.is_none_or(|names| names.contains(&it.name)));
                if let Some(category) = category.filter(|_| count >= MIN_EXAMPLES as i64) {
                    names.insert(id, db.profile_name(&category.name)?);
                }
            }
            if names.is_empty() {
                return Err(Error::Invalid(format!(
                    "no category has {MIN_EXAMPLES} stored examples yet; give a file of examples, review sites, or \
                     import a list as examples"
                )));
            }
            for stored in db.examples(None, 0, usize::MAX)?.iter().rev() {
                if examples::category_name(&tree, stored.category).is_some() {
                    // A category with too few examples gets no profile, but they still count against the others.
                    let category = names.get(&stored.category).map_or(NO_CATEGORY, String::as_str);
                    examples.push(topics::Example::new(text::expand(&stored.compressed)?, category));
                }
            }
            Ok(examples)
        })
    }

    /// A file may still use the name that a category had before it was renamed or merged, or name several in one cell.
    pub(crate) fn under_present_names(&self, examples: Vec<topics::Example>) -> Result<Vec<topics::Example>> {
        let tree = self.store.read(Tree::load)?;
        let in_file: BTreeSet<String> = examples.iter().map(|example| folded(&example.category)).collect();
        let is_known = |name: &&str| tree.find(name).is_some() || in_file.contains(&folded(name));
        let mut named = Vec::new();
        for example in examples {
            let cell = example.category.as_str();
            let names = Some(names_in(cell)).filter(|names| tree.find(cell).is_none() && names.iter().any(is_known));
            for name in names.unwrap_or_else(|| vec![cell]) {
                // Examples for a deleted category would be lost to view.
                tree.find(name).map(|_| tree.named(name)).transpose()?;
                let category =
                    tree.find(name).filter(|it| !is_for(name, it)).map_or(name, |it| it.name.as_str()).into();
                named.push(topics::Example { category, ..example.clone() });
            }
        }
        Ok(named)
    }

    /// Saves a profile for each category that has enough examples, as a draft or published at once. What an editor
    /// typed, banned or fixed stays, but only this user's own edits are published with it.
    pub fn train(&self, user: &str, lesson: Lesson, stage: Stage) -> Result<Learned> {
        self.report_step("reading the examples", 0.0);
        let (origin, mut examples) = match lesson {
            Lesson::Stored => (None, self.stored_examples(None)?),
            Lesson::StoredOf(categories) => (None, self.stored_examples(Some(&categories))?),
            Lesson::Given { origin, examples } => (Some(origin), self.under_present_names(examples)?),
        };
        examples.extend(self.counterexamples_for(&examples)?);
        let earlier: Vec<Profile> = self.store.read(|db| {
            let start = |working: Profile| match must_stay_draft(db, user, stage, &working)? {
                true => profiles::in_use(db, &working.name),
                false => Ok(working),
            };
            db.working_profiles()?.into_iter().map(start).collect()
        })?;
        let learning =
            |done: f64| self.report_step(&format!("learning from {} examples", examples.len()), 0.1 + 0.8 * done);
        learning(0.0);
        let learned = topics::train_with_progress(&examples, &earlier, learning)
            .map_err(|error| Error::Invalid(error.to_string()))?;

        self.report_step("saving the drafts", 0.9);
        if let Some(origin) = origin {
            self.add_examples(user, &origin, &examples)?;
        }
        self.write(|db| save(db, user, stage, &learned, examples.len()))
    }

    /// How each draft, or else each published profile, did in the training that made it.
    pub fn statistics(&self) -> Result<Vec<Trained>> {
        Ok(self.store.read(Db::working_profiles)?.iter().filter_map(Trained::of).collect())
    }

    fn report_step(&self, step: &str, progress: f64) {
        let mut state = self.training.lock();
        state.step = step.into();
        state.progress = progress;
    }
}
