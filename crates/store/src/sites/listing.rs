//! What a list of sites or pages asks for: its conditions and its order.

use serde::{Deserialize, Serialize};

use super::{Origin, Status};
use crate::sql::Value;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Sort {
    #[default]
    Host,
    Address,
    Rating,
    Status,
    Created,
    Changed,
    Surveyed,
    Reported,
}

#[derive(Clone, Debug, Default)]
pub struct Listing {
    /// All of them must occur.
    pub words: String,
    /// The start of the host or of its international name, in which `*` stands for any characters.
    pub host: String,
    pub site: Option<i64>,
    /// Only these sites.
    pub among: Option<Vec<i64>>,
    /// Without one, deleted and unlisted sites are left out.
    pub status: Option<Status>,
    /// Only sites of which this source says anything.
    pub source: Option<Origin>,
    /// Any of them.
    pub categories: Vec<i64>,
    pub least_rating: Option<i64>,
    /// One of the dates, with its first value and the first one past it.
    pub period: Option<(Sort, i64, i64)>,
    pub sort: Sort,
    pub descending: bool,
    pub offset: usize,
    pub limit: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Subject {
    Sites,
    Pages,
}

impl Sort {
    pub(super) fn is_text(self) -> bool {
        matches!(self, Self::Host | Self::Address | Self::Status)
    }

    /// The table's alias and the column.
    pub(super) fn column(self, subject: Subject) -> (&'static str, &'static str) {
        let own = if subject == Subject::Pages { "p" } else { "s" };
        match self {
            Self::Host => ("s", "host"),
            Self::Rating => ("s", "rating"),
            Self::Status => ("s", "status"),
            Self::Reported => ("s", "reported_at"),
            Self::Address => (own, "address"),
            Self::Created => (own, "created_at"),
            Self::Changed => (own, "changed_at"),
            Self::Surveyed => (own, "surveyed_at"),
        }
    }
}

impl Listing {
    /// The statuses that a match can have.
    pub(super) fn statuses(&self, subject: Subject) -> impl Iterator<Item = Status> {
        let needs_verdict = subject == Subject::Pages || !self.categories.is_empty();
        let is_possible = move |status: &Status| {
            !needs_verdict || !matches!(status, Status::New | Status::Unreachable | Status::Unlisted)
        };
        let is_wanted = |status: &Status| {
            self.status.map_or(!matches!(status, Status::Deleted | Status::Unlisted), |wanted| wanted == *status)
        };
        Status::ALL.into_iter().filter(is_wanted).filter(is_possible)
    }

    /// The conditions on columns, with their parameters.
    pub(super) fn conditions(&self, subject: Subject) -> (Vec<String>, Vec<Value<'static>>) {
        let mut conditions = Vec::new();
        let mut parameters = Vec::new();
        let mut require = |test: &str, value: Value<'static>| {
            parameters.push(value);
            conditions.push(test.replace('?', &format!("${}", parameters.len())));
        };
        let start = self.host.split('*').next().unwrap_or_default();
        if !start.is_empty() {
            require("s.host >= ?", start.to_owned().into());
            require("s.host < ?", format!("{start}~").into());
        }
        if self.host.contains('*') {
            require("s.host LIKE ? ESCAPE '!'", like(&self.host).into());
        }
        if let Some(site) = self.site {
            require("s.id = ?", site.into());
        }
        if let Some(rating) = self.least_rating {
            require("s.rating >= ?", rating.into());
        }
        if let Some((date, since, until)) = self.period {
            let (table, column) = date.column(subject);
            require(&format!("{table}.{column} >= ?"), since.into());
            require(&format!("{table}.{column} < ?"), until.into());
        }
        if let Some(sites) = &self.among {
            // No site has the id 0, which keeps the list from being empty.
            conditions.push(format!("s.id IN (0{})", sites.iter().map(|id| format!(",{id}")).collect::<String>()));
        }
        conditions.extend(self.source.map(Origin::condition));
        if subject == Subject::Pages {
            conditions.push("p.site = s.id AND s.edition >= -1".into());
        }
        (conditions, parameters)
    }
}

/// A pattern for the start of a text, with `*` for any characters, as `LIKE … ESCAPE '!'` takes it.
pub(super) fn like(pattern: &str) -> String {
    pattern.replace('!', "!!").replace('%', "!%").replace('_', "!_").replace('*', "%") + "%"
}
