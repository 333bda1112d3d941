//! Sending alerts by webhook and e-mail. Each channel gets them in order, and keeps them until it has taken them.

use std::sync::Arc;

use fetch::{Fetcher, Mail, Purpose, Request};
use outcome::{Cause, Failure};
use serde::Deserialize;
use serde_json::json;
use store::{Alert, Store, date_time, public_id};
use tokio::task::block_in_place;
use url::Url;

/// Its name among the jobs, which keeps two workers from sending at once.
pub(crate) const JOB: &str = "alerts";
/// Whatever a webhook answers is of no interest.
const MAX_ANSWER_BYTES: usize = 4096;
/// Of a title in a subject line.
const TITLE_CHARACTERS: usize = 100;

/// The `[alerts]` table of the settings file.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct AlertSettings {
    pub webhooks: Vec<Url>,
    pub email_to: Vec<String>,
    pub email_from: Option<String>,
    pub smtp: Option<String>,
}

enum Channel<'a> {
    Webhook(&'a Url),
    Email(&'a str),
}

impl AlertSettings {
    pub fn has_channels(&self) -> bool {
        !self.webhooks.is_empty() || !self.email_to.is_empty()
    }

    pub fn validate(&self) -> Result<(), String> {
        if !self.email_to.is_empty() && (self.smtp.is_none() || self.email_from.is_none()) {
            return Err("email_to in [alerts] also needs smtp and email_from".into());
        }
        self.email_to
            .iter()
            .try_for_each(|to| self.mail(to, "", "").check().map_err(|error| format!("in [alerts], {error}")))
    }

    fn channels(&self) -> impl Iterator<Item = Channel<'_>> {
        self.webhooks.iter().map(Channel::Webhook).chain(self.email_to.iter().map(|to| Channel::Email(to)))
    }

    fn mail<'a>(&'a self, to: &'a str, subject: &'a str, text: &'a str) -> Mail<'a> {
        let [server, from] = [&self.smtp, &self.email_from].map(|it| it.as_deref().unwrap_or_default());
        Mail { server, from, to, subject, text }
    }
}

impl Channel<'_> {
    fn key(&self) -> &str {
        match self {
            Self::Webhook(url) => url.as_str(),
            Self::Email(to) => to,
        }
    }

    /// The path of a webhook is its secret.
    fn name(&self) -> String {
        match self {
            Self::Webhook(url) => format!("the webhook at {}", url.host_str().unwrap_or_default()),
            Self::Email(to) => format!("the e-mail to {to}"),
        }
    }
}

pub struct Courier {
    pub store: Store,
    pub fetcher: Arc<Fetcher>,
    pub settings: AlertSettings,
}

impl Courier {
    /// For a command that ends: sends what waits, unless a running deepsonde is doing so.
    pub async fn send_once(&self) -> Result<usize, Failure> {
        if !self.settings.has_channels()
            || !self.write(|db| db.set_job_due(JOB, 0).and_then(|()| db.claim_job(JOB, store::now())))?
        {
            return Ok(0);
        }
        let sent = self.send_waiting().await;
        self.write(|db| db.beat(JOB, None)).and(sent)
    }

    /// Gives how many were sent. A channel that fails holds up no other.
    pub(crate) async fn send_waiting(&self) -> Result<usize, Failure> {
        let mut sent = 0;
        let mut failure = None;
        let channels: Vec<Channel<'_>> = self.settings.channels().collect();
        for channel in channels {
            let waiting = block_in_place(|| self.store.read(|db| db.alerts_for(channel.key(), store::now())));
            for (number, alert) in waiting.map_err(|error| Failure::new(Cause::Database, error))? {
                if let Err(reason) = self.send(&channel, number, &alert).await {
                    failure =
                        Some(Failure::new(Cause::NoConnection, format!("{} was not sent: {reason}", channel.name())));
                    break;
                }
                self.write(|db| db.mark_sent(channel.key(), number))?;
                sent += 1;
            }
        }
        failure.map_or(Ok(sent), Err)
    }

    async fn send(&self, channel: &Channel<'_>, number: i64, alert: &Alert) -> Result<(), String> {
        let (subject, text) = wording(alert);
        let url = match channel {
            Channel::Webhook(url) => (*url).clone(),
            Channel::Email(to) => {
                return block_in_place(|| {
                    self.settings.mail(to, &subject, &text).send(self.fetcher.settings().timeout)
                });
            }
        };
        let body = json!({
            "id": number,
            "event": if alert.is_failing { "failing" } else { "recovered" },
            "service": public_id(alert.service),
            "url": alert.url,
            "kind": alert.kind,
            "title": alert.title,
            "state": alert.state,
            "reason": alert.reason,
            "since": date_time(alert.since),
            // Chat programs show this field, and would take brackets in a fetched title for links and mentions.
            "text": text.replace(['<', '>', '[', ']'], " ").replace('@', "@\u{200b}"),
        });
        let json = Some(body.to_string().into_bytes());
        let request = Request::new(url, Purpose::Configured);
        let request = Request { json, max_bytes: MAX_ANSWER_BYTES, truncate: true, follow_redirects: false, ..request };
        self.fetcher
            .fetch(&request)
            .await
            .and_then(fetch::Response::successful)
            .map(drop)
            .map_err(|error| error.to_string())
    }

    fn write<T>(&self, work: impl FnMut(&store::Db) -> store::Result<T>) -> Result<T, Failure> {
        block_in_place(|| self.store.write(work)).map_err(|error| Failure::new(Cause::Database, error))
    }
}

/// A subject line, and the whole message.
fn wording(alert: &Alert) -> (String, String) {
    let title: String = alert.title.chars().filter(|c| !c.is_control()).take(TITLE_CHARACTERS).collect();
    let subject = format!("{title} {}", if alert.is_failing { "is failing" } else { "has recovered" });
    let reason = alert.reason.as_ref().filter(|_| alert.is_failing).map(|reason| format!("\nThe reason: {reason}"));
    let text = format!("{subject}, as of {}.\n{}{}", date_time(alert.since), alert.url, reason.unwrap_or_default());
    (subject, text)
}
