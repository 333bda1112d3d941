//! How surveys go. These live in the store, so that every worker and the console see the same.

use serde::{Deserialize, Serialize};
use store::Db;
use store::sites::MAX_PAGES;

use crate::error::within;
use crate::{Result, Sites, audit};

const FACT: &str = "survey settings";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// Links away from the start page.
    pub depth: u32,
    pub pages: u32,
    /// The budget of an extended survey, which also goes one link deeper.
    pub extended_pages: u32,
    pub recheck_days: u32,
    /// How many sites a day may be added because a surveyed page links to them.
    pub linked_sites_per_day: u32,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SettingsChange {
    pub depth: Option<u32>,
    pub pages: Option<u32>,
    pub extended_pages: Option<u32>,
    pub recheck_days: Option<u32>,
    pub linked_sites_per_day: Option<u32>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { depth: 2, pages: 12, extended_pages: 40, recheck_days: 30, linked_sites_per_day: 500 }
    }
}

impl Settings {
    pub(crate) fn load(db: &Db) -> store::Result<Self> {
        Ok(serde_json::from_str(db.fact(FACT)?.as_deref().unwrap_or("{}"))?)
    }

    fn changed(&self, change: &SettingsChange) -> Result<Self> {
        let extended_pages = change.extended_pages.unwrap_or(self.extended_pages);
        let recheck_days = change.recheck_days.unwrap_or(self.recheck_days);
        let linked = change.linked_sites_per_day.unwrap_or(self.linked_sites_per_day);
        Ok(Self {
            depth: within("the depth", change.depth.unwrap_or(self.depth), 0..=10)?,
            pages: within("the number of pages", change.pages.unwrap_or(self.pages), 1..=MAX_PAGES)?,
            extended_pages: within("the number of pages of an extended survey", extended_pages, 1..=MAX_PAGES)?,
            recheck_days: within("the days to a recheck", recheck_days, 1..=3650)?,
            linked_sites_per_day: within("the linked sites a day", linked, 0..=1_000_000)?,
        })
    }
}

impl Sites {
    pub fn settings(&self) -> Result<Settings> {
        Ok(self.store.read(Settings::load)?)
    }

    pub fn change_settings(&self, user: &str, change: &SettingsChange) -> Result<Settings> {
        self.write(|db| {
            let before = Settings::load(db)?;
            let after = before.changed(change)?;
            if after != before {
                audit::record(db, user, "settings.change", "survey", &before, &after)?;
                db.set_fact(FACT, &serde_json::to_string(&after).map_err(store::Error::from)?)?;
            }
            Ok(after)
        })
    }
}
