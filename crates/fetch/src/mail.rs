//! E-mail through the operator's own server.

use std::time::Duration;

use lettre::message::header::ContentType;
use lettre::{Message, SmtpTransport, Transport};

pub struct Mail<'a> {
    /// As `smtps://user:password@host` or `smtp://host:587?tls=required`.
    pub server: &'a str,
    pub from: &'a str,
    pub to: &'a str,
    pub subject: &'a str,
    pub text: &'a str,
}

impl Mail<'_> {
    /// Whether the server's address and the two mailboxes are well written.
    pub fn check(&self) -> Result<(), String> {
        self.prepare(Duration::ZERO).map(drop)
    }

    /// Blocks. No error holds the server's address, which may have a password in it.
    pub fn send(&self, timeout: Duration) -> Result<(), String> {
        let (server, message) = self.prepare(timeout)?;
        server.send(&message).map(drop).map_err(|error| error.to_string())
    }

    fn prepare(&self, timeout: Duration) -> Result<(SmtpTransport, Message), String> {
        let mailbox = |text: &str| text.parse().map_err(|_| format!("\"{text}\" is no e-mail address"));
        let server = SmtpTransport::from_url(self.server)
            .map_err(|_| "write the mail server as smtps://user:password@host or smtp://host:587?tls=required")?;
        let message = Message::builder().from(mailbox(self.from)?).to(mailbox(self.to)?).subject(self.subject);
        let message = message.header(ContentType::TEXT_PLAIN).body(self.text.to_owned());
        Ok((server.timeout(Some(timeout)).build(), message.map_err(|error| error.to_string())?))
    }
}
