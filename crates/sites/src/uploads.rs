//! Files that come through the console or the API, read as the commands read them.

use std::borrow::Cow;

use tables::term_list::{self, Source};
use topics::{Example, Profile};

use crate::{AddedExamples, Edit, Error, Result, Sites};

/// As much as may be uploaded plain.
const MAX_UNPACKED_BYTES: usize = 64 << 20;

fn unpacked(file: &[u8]) -> Result<Cow<'_, [u8]>> {
    tables::unpacked_within(file, MAX_UNPACKED_BYTES)
        .map_err(|error| Error::Invalid(format!("the file cannot be read: {error}")))
}

fn read<T>(file: &[u8], parse: impl Fn(&str) -> anyhow::Result<T>) -> Result<T> {
    let parsed = tables::decode(&unpacked(file)?, "it").and_then(|text| parse(&text));
    parsed.map_err(|error| Error::Invalid(format!("the list cannot be imported: {error:#}")))
}

fn some_examples(text: &str) -> anyhow::Result<Vec<[String; 2]>> {
    let rows = tables::labelled::examples(text)?;
    anyhow::ensure!(!rows.is_empty(), "it has nothing below its header");
    Ok(rows)
}

impl Sites {
    /// From JSON lines or a table with `text` and `category`.
    pub fn import_examples(&self, user: &str, origin: &str, file: &[u8]) -> Result<AddedExamples> {
        let rows = read(file, some_examples)?.into_iter();
        self.add_given_examples(
            user,
            origin,
            &rows.map(|[text, category]| Example::new(text, category)).collect::<Vec<_>>(),
        )
    }

    /// As [`Sites::accuracy_on`].
    pub fn accuracy_on_upload(&self, file: &[u8]) -> Result<crate::Accuracy> {
        let text = tables::decode(&unpacked(file)?, "the file");
        self.accuracy_on(&text.map_err(|error| Error::Invalid(format!("{error:#}")))?)
    }

    /// Adds a list of terms, each with or without a weight, to a category's draft. Also says what was read as no term.
    pub fn import_terms(
        &self,
        user: &str,
        category: &str,
        list: &[u8],
        source: Source,
    ) -> Result<(Profile, Vec<String>)> {
        let list = read(list, |text| term_list::read(text, source))?;
        Ok((self.edit_draft(user, category, &Edit::of_terms(list.terms))?, list.notes))
    }
}
