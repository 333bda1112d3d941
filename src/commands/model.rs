use anyhow::{Result, bail};
use fetch::Fetcher;
use meaning::{Download, Source};
use search::{Index, MeaningState};
use store::Store;
use url::Url;

use crate::output::count;
use crate::settings::{NetworkArgs, Settings, StoreArgs};
use crate::{Usage, output, process, progress};

pub const NO_MODEL: &str = "Searches go by words alone. With `deepsonde model fetch` (480 MB) they also find layers by \
                            meaning, in other languages.";
/// In the data folder, once its user has been told so.
const TOLD_FILE: &str = "told-of-model";

/// The model with which searches find layers by their meaning, in any language
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Download it into the data folder (480 MB), or check and mend it there
    Fetch {
        /// The Hugging Face hub, or a mirror of it
        #[arg(long, env = "HF_ENDPOINT", hide_env_values = true, default_value = "https://huggingface.co")]
        #[arg(value_name = "URL")]
        hub: Url,
        #[command(flatten)]
        store: StoreArgs,
        #[command(flatten)]
        network: NetworkArgs,
    },
}

impl Args {
    pub fn run(self, settings: &Settings) -> Result<()> {
        let Command::Fetch { hub, store, network } = self.command;
        let (name, folders) = match settings.model(store.open(settings)?.folder()) {
            Source::Hub { name, folders } => (name, folders),
            Source::Off => bail!(Usage("the setting `model` is none; take it out, or name a model".into())),
            Source::Folder(folder) => bail!(Usage(format!(
                "the setting `model` names the folder {}, so there is nothing to download; a model on the hub is \
                 named as owner/name",
                folder.display()
            ))),
        };
        let folder = &folders[0];
        // The parts of one file need no pause between them.
        let fetcher = Fetcher::new(fetch::Settings { delay: Default::default(), ..network.resolve(settings)? }, None)?;
        let runtime = process::runtime()?;
        let fetched = progress::during(format!("Getting {name}"), |reached| {
            let progress = |file: &str, bytes: u64, total: u64| {
                reached.set(format_args!("{} of {} MB of {file}", bytes / 1_000_000, total / 1_000_000));
            };
            runtime.block_on(Download { fetcher: &fetcher, hub: &hub, name: &name, folder, progress: &progress }.run())
        })?;
        let state = if fetched.downloaded_bytes == 0 { "was already" } else { "is now" };
        let checked = if fetched.is_verified { "Its checksums are right" } else { "No checksum is known for it" };
        output::note(format_args!("The model {state} in {}. {checked}.", folder.display()));
        output::note("`deepsonde index` computes the layers' vectors. A running portal does that by itself.");
        Ok(())
    }
}

/// Says what keeps a search from finding by meaning.
pub fn tell_of_lack(store: &Store, index: &Index) -> Result<()> {
    match (index.meaning_state(), index.layers_without_vector()?) {
        (MeaningState::NoModel, _) if std::fs::File::create_new(store.folder().join(TOLD_FILE)).is_ok() => {
            output::note(NO_MODEL);
        }
        (MeaningState::Failed(error), _) => output::note(format_args!("Searches go by words alone: {error}.")),
        (MeaningState::On, lacking @ 1..) => output::note(format_args!(
            "{} cannot be found by meaning yet; `deepsonde index` or a running portal mends that.",
            count(lacking, "layer")
        )),
        _ => {}
    }
    Ok(())
}
