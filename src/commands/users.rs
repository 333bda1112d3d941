use std::io;

use accounts::{Accounts, NewUser, Role, TokenView, UserChange, UserView};
use anyhow::Result;
use clap::Subcommand;

use super::editor::user as actor;
use crate::input;
use crate::output::{self, Form, FormArgs};
use crate::settings::{Settings, StoreArgs};

/// Manage who may log in to the console and use the API
///
/// A password is asked for at the terminal, or read as one line from standard input.
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// List the users
    List {
        #[command(flatten)]
        print: FormArgs,
        #[command(flatten)]
        store: StoreArgs,
    },
    /// Add a user, and ask for the password
    Add {
        /// viewer, editor or administrator
        #[arg(long, value_parser = role)]
        role: Role,
        #[command(flatten)]
        user: Named,
    },
    /// Give a user another role
    Set {
        /// viewer, editor or administrator
        #[arg(long, value_parser = role)]
        role: Role,
        #[command(flatten)]
        user: Named,
    },
    /// Set a new password, and end the user's sessions and API tokens
    Password(Named),
    /// Remove a user, with their sessions and API tokens
    Remove(Named),
    /// Make an API token with the user's role, and print it this once
    Token {
        /// What the token is for
        #[arg(long = "name", value_name = "TEXT", default_value = "command line")]
        purpose: String,
        #[command(flatten)]
        user: Named,
    },
    /// List a user's API tokens
    Tokens {
        #[command(flatten)]
        print: FormArgs,
        #[command(flatten)]
        user: Named,
    },
    /// Revoke a user's API tokens
    Revoke {
        /// Only this token, as `tokens` shows it
        #[arg(long, value_name = "ID")]
        token: Option<i64>,
        #[command(flatten)]
        user: Named,
    },
}

#[derive(clap::Args)]
struct Named {
    /// The user's name
    #[arg(value_name = "USER")]
    name: String,
    #[command(flatten)]
    store: StoreArgs,
}

impl Args {
    pub fn run(self, settings: &Settings) -> Result<()> {
        let open = |store: &StoreArgs| store.open(settings).map(Accounts::new);
        match self.command {
            Command::List { print, store } => print_users(open(&store)?.users()?, print.form())?,
            Command::Add { role, user: Named { name, store } } => {
                let user =
                    open(&store)?.add_user(&actor(), &NewUser { name, role, password: input::secret("password")? })?;
                output::note(format_args!(
                    "Added the {} {}, who can log in at the portal's /login.",
                    role.as_str(),
                    user.name
                ));
            }
            Command::Set { user: Named { name, store }, role } => {
                open(&store)?.change_user(&actor(), &name, &UserChange { role: Some(role), password: None })?;
                output::note(format_args!("{name} now has the role {}.", role.as_str()));
            }
            Command::Password(Named { name, store }) => {
                let accounts = open(&store)?;
                let name = accounts.user(&name)?.name;
                accounts.change_user(
                    &actor(),
                    &name,
                    &UserChange { role: None, password: Some(input::secret("password")?) },
                )?;
                output::note(format_args!("{name} has a new password. Their sessions and API tokens have ended."));
            }
            Command::Remove(Named { name, store }) => {
                open(&store)?.remove_user(&actor(), &name)?;
                output::note(format_args!("Removed {name}."));
            }
            Command::Token { purpose, user: Named { name, store } } => {
                output::line(open(&store)?.issue_token(&actor(), &name, &purpose)?.token)?;
                output::note("Send it as `Authorization: Bearer TOKEN`. It cannot be shown again.");
            }
            Command::Tokens { print, user: Named { name, store } } => {
                print_tokens(open(&store)?.tokens(&name)?, print.form())?
            }
            Command::Revoke { token, user: Named { name, store } } => {
                let revoked = open(&store)?.revoke_tokens(&actor(), &name, token)?;
                output::note(format_args!("Revoked {}.", output::count(revoked, "token")));
            }
        }
        Ok(())
    }
}

fn role(text: &str) -> Result<Role, &'static str> {
    let found = Role::ALL.into_iter().find(|role| role.as_str().eq_ignore_ascii_case(text));
    found.ok_or("use viewer, editor or administrator")
}

fn print_users(users: Vec<UserView>, form: Form) -> io::Result<()> {
    if users.is_empty() {
        output::note("There are no users; make the first with `deepsonde users add NAME --role administrator`.");
    }
    let row = |it: UserView| [it.name, it.role.as_str().into(), it.created, it.logged_in.unwrap_or("never".into())];
    output::list(users, form, ["name", "role", "created", "logged in"], row)
}

fn print_tokens(tokens: Vec<TokenView>, form: Form) -> io::Result<()> {
    if tokens.is_empty() {
        output::note("This user has no tokens; make one with `deepsonde users token`.");
    }
    output::list(tokens, form, ["id", "name", "created"], |it| [it.id.to_string(), it.name, it.created])
}
