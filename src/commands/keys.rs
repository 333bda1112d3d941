use anyhow::Result;
use clap::Subcommand;
use operations::keys::{self, KeyView};
use store::{Carrier, HostKey};
use url::Url;

use super::editor::user;
use crate::input;
use crate::output::{self, FormArgs};
use crate::settings::{Settings, StoreArgs};

/// Give a host your own key, header or login; it goes to that host alone, and is never shown
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// Set a key, which is typed or read from standard input
    Set {
        /// Such as maps.example.org, which means HTTPS, or http://maps.example.org:8080
        #[arg(value_name = "HOST", value_parser = input::address)]
        origin: Url,
        #[command(flatten)]
        carrier: CarrierArgs,
        /// Show the host's services in the portal, whose previews then use the key for every visitor
        #[arg(long)]
        public: bool,
        #[command(flatten)]
        store: StoreArgs,
    },
    /// Show which hosts have keys
    List {
        #[command(flatten)]
        form: FormArgs,
        #[command(flatten)]
        store: StoreArgs,
    },
    /// Forget all keys of a host
    Remove {
        #[arg(value_name = "HOST", value_parser = input::address)]
        origin: Url,
        #[command(flatten)]
        store: StoreArgs,
    },
}

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
struct CarrierArgs {
    /// Send it as this query parameter, such as apikey
    #[arg(long, value_name = "NAME")]
    parameter: Option<String>,
    /// Send it as this header, such as Authorization
    #[arg(long, value_name = "NAME")]
    header: Option<String>,
    /// Send it as this user's password, by basic authentication
    #[arg(long, value_name = "USER")]
    login: Option<String>,
}

impl CarrierArgs {
    fn carrier(self) -> Carrier {
        let named = self.parameter.map(Carrier::Parameter).or(self.header.map(Carrier::Header));
        named.unwrap_or(Carrier::Login(self.login.unwrap_or_default()))
    }
}

impl Args {
    pub fn run(self, settings: &Settings) -> Result<()> {
        match self.action {
            Action::Set { origin, carrier, public, store } => {
                let store = store.open(settings)?;
                let key =
                    HostKey { origin, carrier: carrier.carrier(), secret: input::secret("key")?, is_public: public };
                let origin = keys::set(&store, &user(), key)?.origin;
                let shown = if public { "shows" } else { "does not show" };
                output::note(format_args!("Requests to {origin} now carry the key. The portal {shown} its services."));
            }
            Action::List { form, store } => {
                let headings = ["host", "sent as", "portal"];
                output::list_or(keys::list(&store.open(settings)?)?, form.form(), headings, row, "No host has a key.")?;
            }
            Action::Remove { origin, store } => {
                keys::remove(&store.open(settings)?, &user(), &origin)?;
                output::note("The keys are forgotten. Hidden services stay hidden until they answer without one.");
            }
        }
        Ok(())
    }
}

fn row(key: KeyView) -> [String; 3] {
    let carrier = match &key.carrier {
        Carrier::Parameter(name) => format!("parameter {name}"),
        Carrier::Header(name) => format!("header {name}"),
        Carrier::Login(user) => format!("login of {user}"),
    };
    [key.origin, carrier, if key.public { "shown" } else { "hidden" }.into()]
}
