use anyhow::Result;
use clap::Subcommand;
use sites::policy::{AllowEntryView, Block, NewAllowEntry, PolicyChange, PolicyView, UnblockRequestView};
use sites::{Sites, readable_address};

use super::editor::{EditArgs, open, user};
use crate::output::{self, Form, FormArgs, count};
use crate::settings::Settings;

/// What filters block for each group of people, and the exceptions
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Show the policies
    List(Common),
    /// Make a policy
    Add(Rules),
    /// Add categories and suffixes to a policy, or take some out
    Set {
        #[command(flatten)]
        rules: Rules,
        /// No longer block this category; may be repeated
        #[arg(long, value_name = "NAME")]
        remove_category: Vec<String>,
        /// No longer block this suffix; may be repeated
        #[arg(long, value_name = "SUFFIX")]
        remove_suffix: Vec<String>,
    },
    /// Remove a policy with its allow entries
    Remove {
        /// The policy's name
        name: String,
        #[command(flatten)]
        common: Common,
    },
    /// Let a site, a subdomain or a path through, whatever blocks it; no category changes and no profile learns
    Allow {
        #[command(flatten)]
        place: Place,
        /// A last day (2030-03-31), a time ("2030-03-31 15:00") or a duration (2h, 7d) [default: no end]
        #[arg(long, value_name = "END", allow_hyphen_values = true)]
        until: Option<String>,
        /// Why it is allowed
        #[arg(long, value_name = "TEXT")]
        note: Option<String>,
    },
    /// Remove an allow entry
    Disallow(Place),
    /// Show the allow entries
    Allowed {
        /// Only those that hold for this policy
        #[arg(long, value_name = "NAME")]
        policy: Option<String>,
        #[command(flatten)]
        common: Common,
    },
    /// Say whether an address is blocked, and why
    Check(Place),
    /// Show the requests to unblock; `allow` grants them
    Requests(Common),
    /// Decline requests to unblock
    Decline {
        /// The site, subdomain or path that was asked for
        #[arg(required_unless_present = "all", conflicts_with = "all")]
        address: Option<String>,
        /// All that are waiting
        #[arg(long)]
        all: bool,
        #[command(flatten)]
        common: Common,
    },
}

#[derive(clap::Args)]
struct Common {
    #[command(flatten)]
    print: FormArgs,
    #[command(flatten)]
    store: EditArgs,
}

#[derive(clap::Args)]
struct Rules {
    /// The policy's name, as one word
    name: String,
    /// Block this category, with those below it; may be repeated
    #[arg(long, value_name = "NAME")]
    category: Vec<String>,
    /// Block every name that ends so, such as xxx; may be repeated
    #[arg(long)]
    suffix: Vec<String>,
    #[command(flatten)]
    common: Common,
}

#[derive(clap::Args)]
struct Place {
    /// Such as example.org, docs.example.org or example.org/lessons
    address: String,
    /// Only for this policy [default: for all policies and categories]
    #[arg(long, value_name = "NAME")]
    policy: Option<String>,
    #[command(flatten)]
    common: Common,
}

impl Command {
    fn common(&self) -> &Common {
        match self {
            Self::List(common) | Self::Requests(common) => common,
            Self::Remove { common, .. } | Self::Allowed { common, .. } | Self::Decline { common, .. } => common,
            Self::Add(rules) | Self::Set { rules, .. } => &rules.common,
            Self::Allow { place, .. } | Self::Disallow(place) | Self::Check(place) => &place.common,
        }
    }
}

impl Rules {
    fn change(&self) -> PolicyChange {
        PolicyChange {
            add_categories: self.category.clone(),
            add_suffixes: self.suffix.clone(),
            ..PolicyChange::default()
        }
    }
}

impl Args {
    pub fn run(self, settings: &Settings) -> Result<()> {
        let sites = open(&self.command.common().store, settings)?;
        let form = self.command.common().print.form();
        match self.command {
            Command::List(_) => list(sites.policies()?, form),
            Command::Add(rules) => list(vec![sites.create_policy(&user(), &rules.name, &rules.change())?], form),
            Command::Set { rules, remove_category: remove_categories, remove_suffix: remove_suffixes } => {
                let change = PolicyChange { remove_categories, remove_suffixes, ..rules.change() };
                list(vec![sites.change_policy(&user(), &rules.name, &change)?], form)
            }
            Command::Remove { name, .. } => {
                sites.remove_policy(&user(), &name)?;
                output::note(format_args!(
                    "Removed {name}. Take it out of the filters' settings: Squid refuses all requests of an ACL that names only it."
                ));
                Ok(())
            }
            Command::Allow { place, until, note } => allow(&sites, place, until, note, form),
            Command::Disallow(place) => {
                let entry = sites.disallow(&user(), &place.address, &place.policy.unwrap_or_default())?;
                print(&entry, &format!("Removed the allow entry for {}.", readable_address(&entry.address)), form)
            }
            Command::Allowed { policy, .. } => allowed(sites.allow_entries(&policy.unwrap_or_default())?, form),
            Command::Check(place) => check(sites.check_address(&place.address, place.policy.as_deref())?, form),
            Command::Requests(_) => requests(sites.unblock_requests()?, form),
            Command::Decline { address, .. } => {
                let declined = sites.decline_requests(&user(), address.as_deref())?;
                output::note(format_args!("Declined {}.", count(declined, "request")));
                Ok(())
            }
        }
    }
}

fn print(value: &impl serde::Serialize, sentence: &str, form: Form) -> Result<()> {
    Ok(if form == Form::Json { output::json(value) } else { output::line(sentence) }?)
}

fn list(policies: Vec<PolicyView>, form: Form) -> Result<()> {
    let row = |it: PolicyView| {
        let deleted = it.deleted_categories.iter().map(|name| format!("{name} (deleted)"));
        [it.name, it.categories.into_iter().chain(deleted).collect::<Vec<_>>().join(", "), it.suffixes.join(", ")]
    };
    let if_empty = "There are no policies yet; `deepsonde policies add NAME --category NAME` makes one.";
    Ok(output::list_or(policies, form, ["policy", "categories", "suffixes"], row, if_empty)?)
}

fn allow(sites: &Sites, place: Place, until: Option<String>, note: Option<String>, form: Form) -> Result<()> {
    let [policy, until, note] = [place.policy, until, note].map(Option::unwrap_or_default);
    let allowed = sites.allow(&user(), &NewAllowEntry { address: place.address, policy, until, note })?;
    if allowed.answered_requests > 0 {
        output::note(format_args!("This grants {} to unblock.", count(allowed.answered_requests, "request")));
    }
    print(&allowed, &allowed.effect, form)
}

fn allowed(entries: Vec<AllowEntryView>, form: Form) -> Result<()> {
    let row = |it: AllowEntryView| {
        let end = it.until.map_or("never".into(), |end| if it.ended { format!("ended {end}") } else { end });
        [readable_address(&it.address), it.policy.unwrap_or_else(|| "(everyone)".into()), end, it.added_by, it.note]
    };
    let if_empty = "There are no allow entries; `deepsonde policies allow ADDRESS` makes one.";
    Ok(output::list_or(entries, form, ["address", "policy", "ends", "added by", "note"], row, if_empty)?)
}

fn check(blocks: Vec<Block>, form: Form) -> Result<()> {
    let row = |it: Block| {
        let verdict = match (it.blocked, it.allowed) {
            (true, _) => "blocked",
            (false, true) => "let through by an allow entry",
            (false, false) => "let through",
        };
        let reasons = it.reasons().join(", ");
        [it.policy.unwrap_or_default(), verdict.into(), reasons]
    };
    let if_empty = "There are no policies; `deepsonde sites show` gives a site's categories.";
    Ok(output::list_or(blocks, form, ["policy", "verdict", "blocking rules"], row, if_empty)?)
}

fn requests(requests: Vec<UnblockRequestView>, form: Form) -> Result<()> {
    let row = |it: UnblockRequestView| {
        [
            readable_address(&it.address),
            it.policy.unwrap_or_default(),
            it.reasons.join(", "),
            it.times.to_string(),
            it.messages.join(" | "),
        ]
    };
    Ok(output::list_or(
        requests,
        form,
        ["address", "policy", "blocked as", "times", "messages"],
        row,
        "No request is waiting.",
    )?)
}
