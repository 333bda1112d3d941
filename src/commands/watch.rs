use anyhow::Result;
use operations::watches::{self, Interval, WatchView};
use store::Place;

use super::editor::{EditArgs, NamesStore, user};
use crate::output::{self, FormArgs};
use crate::settings::Settings;

/// Check services often, and send an alert when one fails or recovers
///
/// `deepsonde run` makes the checks. Given no address, this shows what is watched.
#[derive(clap::Args)]
pub struct Args {
    /// A service, an address with all that lies below it, or a whole host
    #[arg(value_name = "URL|HOST")]
    places: Vec<Place>,
    /// The time between checks, from 1m to 1d
    #[arg(long, value_name = "INTERVAL", default_value = "5m", requires = "places")]
    every: Interval,
    /// Stop watching these
    #[arg(long, requires = "places", conflicts_with = "every")]
    stop: bool,
    #[command(flatten)]
    form: FormArgs,
    #[command(flatten)]
    store: EditArgs,
}

impl Args {
    pub fn run(self, settings: &Settings) -> Result<()> {
        let store = self.store.open(settings)?;
        for place in &self.places {
            if self.stop {
                watches::end(&store, &user(), place)?;
            } else if watches::watch(&store, &user(), place, self.every)?.services == 0 {
                output::note(format_args!("warning: no service is at {place} yet; `deepsonde add` puts one in"));
            }
        }
        let watches = watches::list(&store)?;
        let row = |it: WatchView| [it.place.to_string(), it.seconds.to_string(), it.services.to_string()];
        if !watches.is_empty() && !settings.alerts.has_channels() {
            output::note("warning: nobody gets the alerts; name a webhook or an e-mail under [alerts] in the settings");
        }
        Ok(output::list_or(watches, self.form.form(), ["watched", "seconds", "services"], row, "Nothing is watched.")?)
    }
}
