//! Drafts for all categories, learned from the stored examples.

use std::collections::BTreeMap;

use serde::Serialize;
use topics::{MIN_EXAMPLES, NO_CATEGORY};

use crate::categories::Tree;
use crate::{Error, Result, Sites, examples, profiles, text, views};

/// The state of the training that this process started last.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Training {
    pub running: bool,
    /// What it is doing, in words.
    pub step: String,
    /// From 0 to 1.
    pub progress: f64,
    pub started: Option<String>,
    pub finished: Option<String>,
    pub error: Option<String>,
    pub trained: Vec<Trained>,
}

/// How a draft did in cross-validation.
#[derive(Clone, Debug, Serialize)]
pub struct Trained {
    pub category: String,
    pub examples: usize,
    pub counterexamples: usize,
    pub terms: usize,
    pub threshold: f64,
    pub precision: f64,
    pub recall: f64,
}

impl Trained {
    fn of(profile: &topics::Profile) -> Option<Self> {
        let (report, threshold) = (profile.report.as_ref()?, profile.threshold);
        let point = report.at(threshold)?;
        Some(Self {
            category: profile.name.clone(),
            examples: report.examples,
            counterexamples: report.counterexamples,
            terms: profile.term_count(),
            threshold,
            precision: point.precision,
            recall: point.recall,
        })
    }
}

impl Sites {
    /// Trains in a thread of its own; [`Sites::training`] tells how it goes.
    pub fn start_training(&self, user: &str) -> Result<Training> {
        let mut state = self.training.lock();
        if state.running {
            return Err(Error::Invalid("a training is running; wait until it has finished".into()));
        }
        *state = Training { running: true, started: Some(views::time(store::now())), ..Training::default() };
        let (sites, user) = (self.clone(), user.to_owned());
        std::thread::spawn(move || {
            let outcome = std::thread::scope(|scope| scope.spawn(|| sites.train(&user)).join());
            let mut state = sites.training.lock();
            match outcome {
                Ok(Ok(trained)) => state.trained = trained,
                Ok(Err(error)) => state.error = Some(error.to_string()),
                Err(_) => state.error = Some("the training failed unexpectedly; please report it".into()),
            }
            (state.running, state.step, state.progress) = (false, String::new(), 1.0);
            state.finished = Some(views::time(store::now()));
        });
        Ok(state.clone())
    }

    pub fn training(&self) -> Training {
        self.training.lock().clone()
    }

    /// The stored examples, each under the name of its category's profile.
    pub fn stored_examples(&self) -> Result<Vec<topics::Example>> {
        self.read(|db| {
            let (tree, mut names, mut examples) = (Tree::load(db)?, BTreeMap::new(), Vec::new());
            for (id, count) in db.example_counts()? {
                if let Some(category) = tree.get(id).filter(|_| count >= MIN_EXAMPLES as i64) {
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
                    let category = names.get(&stored.category).map_or(NO_CATEGORY, String::as_str).into();
                    examples.push(topics::Example { text: text::expand(&stored.compressed)?, category });
                }
            }
            Ok(examples)
        })
    }

    /// Saves a draft for each category that has enough examples. What an editor typed, banned or fixed stays.
    pub fn train(&self, user: &str) -> Result<Vec<Trained>> {
        self.report_step("reading the examples", 0.0);
        let (examples, earlier) = (self.stored_examples()?, self.store.read(store::Db::working_profiles)?);
        let learning =
            |done: f64| self.report_step(&format!("learning from {} examples", examples.len()), 0.1 + 0.8 * done);
        learning(0.0);
        let learned = topics::train_with_progress(&examples, &earlier, learning)
            .map_err(|error| Error::Invalid(error.to_string()))?;
        self.report_step("saving the drafts", 0.9);
        self.write(|db| {
            for profile in &learned {
                let before = db.working_profile(&profile.name)?;
                let started_from = earlier.iter().find(|it| it.name == profile.name);
                if before.as_ref().is_some_and(|before| Some(before) != started_from) {
                    return Err(Error::Invalid(format!(
                        "{:?} was edited during the training; train again",
                        profile.name
                    )));
                }
                profiles::save_draft(db, user, "profile.train", profile)?;
            }
            Ok(())
        })?;
        Ok(learned.iter().filter_map(Trained::of).collect())
    }

    /// How each draft, or else each published profile, did in the training that made it.
    pub fn statistics(&self) -> Result<Vec<Trained>> {
        Ok(self.store.read(store::Db::working_profiles)?.iter().filter_map(Trained::of).collect())
    }

    fn report_step(&self, step: &str, progress: f64) {
        let mut state = self.training.lock();
        (state.step, state.progress) = (step.into(), progress);
    }
}
