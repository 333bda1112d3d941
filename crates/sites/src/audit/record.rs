//! Writing an entry.

use ::secrets::mask_addresses;
use serde::Serialize;
use serde_json::Value;
use store::Db;
use store::sites::AuditEntry;

/// The user that the audit log names for what the profiles decide.
pub const SYSTEM_USER: &str = "deepsonde";

/// The actions that can be left out of the log, with what they stand for.
pub(super) const ACTIONS: &[(&str, &str)] = &[
    ("category.add", "A category is added"),
    ("category.change", "A category is changed"),
    ("category.merge", "A category is merged into another"),
    ("category.delete", "A category is deleted"),
    ("category.restore", "A category is restored"),
    ("site.add", "A site is added by hand"),
    ("site.change", "A site is changed or reviewed"),
    ("site.delete", "A site is deleted"),
    ("site.restore", "A site is restored"),
    ("site.undo", "A change to a site is undone"),
    ("site.survey", "A survey is asked for"),
    ("site.import", "A list is imported, or a log's sites are queued"),
    ("site.classify", "The profiles change a site's categories"),
    ("list.subscribe", "A list is subscribed, or its subscription is changed"),
    ("list.renew", "A subscribed list is renewed"),
    ("list.remove", "A subscription is ended, or an import is taken back"),
    ("sample.draw", "A random sample of sites is drawn for review"),
    ("example.add", "Examples are added"),
    ("example.change", "An example gets another label"),
    ("example.remove", "Examples are removed, or lose a label"),
    ("profile.discard", "A draft is discarded"),
    ("profile.train", "A draft is trained"),
    ("profile.edit", "A draft's terms or threshold are edited"),
    ("profile.publish", "A draft is published"),
    ("profile.withdraw", "A profile is taken out of use"),
    ("policy.add", "A policy is made"),
    ("policy.change", "A policy is changed"),
    ("policy.remove", "A policy is removed"),
    ("allow.add", "An allow entry is made or changed"),
    ("allow.remove", "An allow entry is removed"),
    ("request.decline", "A request to unblock is declined"),
    ("filter.add", "A filter is registered"),
    ("filter.change", "A filter's batch size is changed"),
    ("filter.remove", "A filter is removed"),
    ("key.add", "A filter gets a key"),
    ("key.revoke", "A filter's key is revoked"),
    ("settings.change", "The survey's settings are changed"),
    ("seed.add", "A seed is added"),
    ("seed.remove", "A seed is removed"),
    ("job.run", "A job is started by hand"),
    ("layer.change", "A layer's tags are edited"),
    ("catalogue.correct", "A title or box is corrected"),
    ("catalogue.remove", "Services are removed"),
    ("catalogue.restore", "Removed services are restored"),
    ("catalogue.merge", "Another catalogue is merged in"),
    ("watch.change", "A watch is set or ended"),
    ("host-key.change", "A host's key is set or removed"),
    ("user.add", "A user is added"),
    ("user.change", "A role or password is changed"),
    ("user.remove", "A user is removed"),
    ("token.add", "An API token is made"),
    ("token.revoke", "An API token is revoked"),
];

/// Always logged, so that nobody can switch the log off unseen.
pub(super) const CHOICE: &str = "audit.change";

/// Logs one of the [`actions`], unless it is switched off or changed nothing. Give `()` for "nothing".
pub fn record(
    db: &Db,
    user: &str,
    action: &str,
    subject: &str,
    before: impl Serialize,
    after: impl Serialize,
) -> store::Result<()> {
    // The log is kept for good, so it gets no token of any address.
    let subject = &*mask_addresses(subject);
    let mut before: serde_json::Value = serde_json::from_str(&mask_addresses(&serde_json::to_string(&before)?))?;
    let mut after: serde_json::Value = serde_json::from_str(&mask_addresses(&serde_json::to_string(&after)?))?;
    if before == after || db.unlogged_actions()?.contains(action) {
        return Ok(());
    }
    if let (Value::Object(before), Value::Object(after)) = (&mut before, &mut after) {
        before.retain(|field, value| after.get(field) != Some(value) || after.remove(field).is_none());
    }
    let user = user.into();
    let action = action.into();
    let subject = subject.into();
    db.add_audit_entry(&AuditEntry { at: store::now(), user, action, subject, before, after })
}

/// The names of all that an entry can be about.
pub fn actions() -> impl Iterator<Item = &'static str> {
    ACTIONS.iter().map(|(action, _)| *action).chain([CHOICE])
}
