//! Settings: a flag wins over the environment, which wins over the settings file.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::Args;
use fetch::{Fetcher, PrivateAccess};
use serde::Deserialize;
use store::Store;
use url::Url;

use crate::Usage;
use crate::crawl_settings::CrawlSettings;

const DAY_SECONDS: f64 = 86_400.0;

/// The settings file, which `docs/settings.md` describes.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    data: Option<PathBuf>,
    database: Option<String>,
    model: Option<String>,
    /// What a model's folder is relative to.
    #[serde(skip)]
    model_base: PathBuf,
    network: NetworkSettings,
    pub crawl: CrawlSettings,
    check: CheckSettings,
    pub alerts: crawl::AlertSettings,
    pub sources: crawl::SourceSettings,
    pub portal: web::Settings,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct NetworkSettings {
    delay: Option<f64>,
    timeout: Option<f64>,
    contact: Option<String>,
    proxy: Option<Url>,
    allow_private: Option<toml::Value>,
    robots_for_services: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct CheckSettings {
    layers: Option<usize>,
}

impl Settings {
    pub fn load(named: Option<&Path>) -> Result<Self> {
        let usual = dirs::config_dir().map(|folder| folder.join("deepsonde/settings.toml"));
        let mut settings = Self::default();
        if let Some(path) = named.or(usual.as_deref().filter(|path| path.exists())) {
            let mistake = |error| Usage(format!("the settings in {} have a mistake: {error}", path.display()));
            settings = toml::from_str(&tables::read_text(path)?).map_err(mistake)?;
            settings.data = settings.data.map(|data| path.with_file_name("").join(data));
            settings.model_base = path.with_file_name("");
            settings.portal.ip_database = settings.portal.ip_database.map(|file| path.with_file_name("").join(file));
        }
        if let Ok(model) = std::env::var("DEEPSONDE_MODEL") {
            (settings.model, settings.model_base) = (Some(model), PathBuf::new());
        }
        let sources = &mut settings.sources;
        sources.brave_key = std::env::var("DEEPSONDE_BRAVE_KEY").ok().or(sources.brave_key.take());
        settings.alerts.smtp = std::env::var("DEEPSONDE_SMTP").ok().or(settings.alerts.smtp);
        settings.alerts.validate().map_err(Usage)?;
        Ok(settings)
    }

    /// One that was downloaded into the user's usual data folder serves every other too.
    pub fn model(&self, data: &Path) -> meaning::Source {
        let data_folders: Vec<PathBuf> = [data.into()].into_iter().chain(usual_data_folder()).collect();
        meaning::Source::new(self.model.as_deref(), &self.model_base, &data_folders)
    }

    pub fn layers_per_check(&self) -> usize {
        self.check.layers.unwrap_or(crawl::LAYERS_PER_CHECK)
    }
}

#[derive(Args, Default)]
#[command(next_help_heading = "Store")]
pub struct StoreArgs {
    /// The data folder [default: deepsonde in your user's data folder]
    #[arg(long, env = "DEEPSONDE_DATA", value_name = "DIR")]
    pub data: Option<PathBuf>,
    /// Keep the catalogue in PostgreSQL: postgres://user@host/name
    #[arg(long, env = "DEEPSONDE_DATABASE", hide_env_values = true, value_name = "URL")]
    pub database: Option<String>,
}

impl StoreArgs {
    pub fn folder(&self, settings: &Settings) -> Result<PathBuf> {
        let folder = self.data.clone().or_else(|| settings.data.clone()).or_else(usual_data_folder);
        folder.context("this user has no data folder; name one with --data")
    }

    pub fn open(&self, settings: &Settings) -> Result<Store> {
        let database = self.database.as_deref().or(settings.database.as_deref());
        if database.is_some_and(|url| !url.starts_with("postgres://") && !url.starts_with("postgresql://")) {
            return Err(Usage("--database takes postgres://user@host/name; leave it out for SQLite".into()).into());
        }
        let store = Store::open(&self.folder(settings)?, database)?;
        tables::Scratch::remove_abandoned(store.folder());
        crate::progress::during("Tagging the layers by the latest rules and profiles", |_| catalogue::retag(&store))?;
        Ok(store)
    }
}

#[derive(Args, Default)]
#[command(next_help_heading = "Network")]
pub struct NetworkArgs {
    /// The pause between two requests to one host [default: 1]
    #[arg(long, env = "DEEPSONDE_DELAY", value_name = "SECONDS", allow_negative_numbers = true)]
    pub delay: Option<f64>,
    /// How long one request may take [default: 30]
    #[arg(long, env = "DEEPSONDE_TIMEOUT", value_name = "SECONDS", allow_negative_numbers = true)]
    pub timeout: Option<f64>,
    /// Reach loopback and intranet addresses, all or only those in these networks
    #[arg(long, env = "DEEPSONDE_ALLOW_PRIVATE", value_name = "CIDR")]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "all")]
    pub allow_private: Option<PrivateAccess>,
    /// An e-mail or web address for the User-Agent, so that site owners can reach you
    #[arg(long, env = "DEEPSONDE_CONTACT")]
    pub contact: Option<String>,
    /// Send all requests through this proxy [default: from HTTP_PROXY and HTTPS_PROXY]
    #[arg(long, env = "DEEPSONDE_PROXY", hide_env_values = true, value_name = "URL")]
    pub proxy: Option<Url>,
}

impl NetworkArgs {
    pub fn fetcher(&self, settings: &Settings) -> Result<Arc<Fetcher>> {
        Ok(Arc::new(Fetcher::new(self.resolve(settings)?, None)?))
    }

    /// Opens the store, and gives a fetcher that has its keys and keeps pace with the other workers on it.
    pub fn fetcher_with(&self, store: &StoreArgs, settings: &Settings) -> Result<(Store, Arc<Fetcher>)> {
        let network = self.resolve(settings)?;
        let store = store.open(settings)?;
        let fetcher = crawl::fetcher_on(&store, network)?;
        Ok((store, Arc::new(fetcher)))
    }

    pub fn resolve(&self, settings: &Settings) -> Result<fetch::Settings> {
        let file = &settings.network;
        let private = match (&self.allow_private, &file.allow_private) {
            (Some(access), _) => access.clone(),
            (None, Some(value)) => value.as_str().unwrap_or(&value.to_string()).parse().map_err(Usage)?,
            (None, None) => PrivateAccess::None,
        };
        let proxy = self.proxy.clone().or_else(|| file.proxy.clone());
        if proxy.as_ref().is_some_and(|proxy| !fetch::PROXY_SCHEMES.contains(&proxy.scheme())) {
            return Err(Usage("write the proxy as http://host:port or socks5://host:port".into()).into());
        }
        Ok(fetch::Settings {
            delay: seconds("delay", self.delay.or(file.delay).unwrap_or(1.0), 0.0)?,
            timeout: seconds("timeout", self.timeout.or(file.timeout).unwrap_or(30.0), 0.01)?,
            contact: self.contact.clone().or_else(|| file.contact.clone()),
            proxy,
            private,
            robots_for_services: file.robots_for_services,
        })
    }
}

fn usual_data_folder() -> Option<PathBuf> {
    dirs::data_dir().map(|folder| folder.join("deepsonde"))
}

fn seconds(name: &str, value: f64, least: f64) -> Result<Duration, Usage> {
    match (least..=DAY_SECONDS).contains(&value) {
        true => Ok(Duration::from_secs_f64(value)),
        false => Err(Usage(format!("the {name} is {value}; give seconds from {least} to {DAY_SECONDS}"))),
    }
}
