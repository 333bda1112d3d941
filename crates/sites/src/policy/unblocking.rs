//! Requests to unblock. Anyone may send them, so they are bounded in number, size and age.

use ::secrets::mask_addresses;
use serde::Serialize;
use serde_json::json;
use store::sites::UnblockRequest;
use store::{DAY, Db};

use super::place::{self, MAX_ADDRESS_CHARACTERS, Place};
use super::reasons::unescaped;
use super::{Allowance, Block, BlockedPage, id_of};
use crate::error::at_most;
use crate::{Error, Host, Result, Sites, audit};

const MAX_REQUESTS: i64 = 1000;
/// Or one site's made-up pages could fill the queue.
const MAX_REQUESTS_PER_SITE: usize = 10;
/// Of those who ask for the same page, only the first are quoted.
const MAX_MESSAGES: usize = 3;
const MAX_MESSAGE_CHARACTERS: usize = 300;
const KEPT_FOR: i64 = 30 * DAY;

#[derive(Clone, Debug, Serialize)]
pub struct UnblockRequestView {
    pub id: i64,
    pub host: String,
    /// The host and the path that was asked for.
    pub address: String,
    pub policy: Option<String>,
    /// The categories and, with a leading dot, the suffixes that blocked it.
    pub reasons: Vec<String>,
    pub messages: Vec<String>,
    pub times: u32,
    pub asked: String,
}

/// The path to keep: none that an entry could not have, and none with a token in it.
fn kept_path(host: &str, url: &str) -> String {
    let address = format!("http://{host}{}", place::path_of(url));
    let is_fit = address.len() < MAX_ADDRESS_CHARACTERS && mask_addresses(&address) == address;
    Place::of_typed(&address).ok().filter(|_| is_fit).map(|place| place.path).unwrap_or_default()
}

fn view(request: UnblockRequest) -> UnblockRequestView {
    UnblockRequestView {
        id: request.id,
        address: format!("{}{}", request.host, request.path),
        host: request.host,
        policy: request.policy,
        reasons: request.reasons,
        messages: request.messages,
        times: request.times,
        asked: store::date_time(request.asked_at),
    }
}

/// Takes the requests that an entry grants out of the queue, and counts them.
pub(super) fn answer(db: &Db, entry: &Allowance) -> Result<usize> {
    let is_granted = |request: &UnblockRequest| {
        let is_for_them = entry.policy.is_none() || request.policy.is_none() || entry.policy == request.policy;
        is_for_them && entry.covers(&request.host, &format!("{}{}", request.host, request.path))
    };
    let granted: Vec<i64> = db.unblock_requests(0)?.into_iter().filter(is_granted).map(|it| it.id).collect();
    db.remove_unblock_requests(&granted)?;
    Ok(granted.len())
}

impl Sites {
    /// Puts a blocked page into the review queue. It changes neither the site nor any rule.
    pub fn ask_to_unblock(&self, page: &BlockedPage, message: &str) -> Result<Block> {
        let message = at_most("message", &message.replace(char::is_control, " "), MAX_MESSAGE_CHARACTERS)?;
        let block = self.why_blocked(page)?;
        if !block.blocked {
            return Err(Error::Invalid(format!("{} is not blocked here; try it again in a few minutes", block.host)));
        }
        let host = Host::of_typed(&block.host)?;
        let site = host.site().unwrap_or_else(|| host.clone()).to_string();
        let path = kept_path(host.as_str(), &unescaped(&page.url));
        let id = id_of(&[block.policy.as_deref().unwrap_or_default(), host.as_str(), &path]);
        self.write(|db| {
            let now = store::now();
            db.forget_unblock_requests(now - KEPT_FOR)?;
            let waiting = db.unblock_requests_for(&site)?;
            let earlier = waiting.iter().find(|request| request.id == id).cloned();
            if earlier.is_none() && waiting.len() >= MAX_REQUESTS_PER_SITE {
                return Err(Error::Invalid(format!("many requests for {site} are waiting already; try again later")));
            }
            if earlier.is_none() && db.count_unblock_requests(0)? >= MAX_REQUESTS {
                return Err(Error::Invalid("too many requests are waiting; try again later, or ask in person".into()));
            }
            let (times, mut messages) = earlier.map(|it| (it.times, it.messages)).unwrap_or_default();
            if !message.is_empty() && messages.len() < MAX_MESSAGES && !messages.contains(&message) {
                messages.push(message.clone());
            }
            Ok(db.save_unblock_request(&UnblockRequest {
                id,
                policy: block.policy.clone(),
                site: site.clone(),
                host: host.to_string(),
                path: path.clone(),
                reasons: block.reasons(),
                messages,
                times: times.saturating_add(1),
                asked_at: now,
            })?)
        })?;
        Ok(block)
    }

    /// The most asked for first, and of those the oldest.
    pub fn unblock_requests(&self) -> Result<Vec<UnblockRequestView>> {
        let mut requests = self.store.read(|db| db.unblock_requests(store::now() - KEPT_FOR))?;
        requests.sort_by_key(|request| std::cmp::Reverse(request.times));
        Ok(requests.into_iter().map(view).collect())
    }

    pub fn count_unblock_requests(&self) -> Result<i64> {
        Ok(self.store.read(|db| db.count_unblock_requests(store::now() - KEPT_FOR))?)
    }

    pub fn decline_request(&self, user: &str, id: i64) -> Result<()> {
        self.decline(user, "there is no such request; someone may have answered it", |it| it.id == id).map(drop)
    }

    /// Declines those for a host and its subdomains, or without one all, and counts them.
    pub fn decline_requests(&self, user: &str, host: Option<&str>) -> Result<usize> {
        let place = host.map(Place::of_typed).transpose()?;
        let is_meant = |it: &UnblockRequest| {
            let address = format!("{}{}", it.host, it.path);
            place.as_ref().is_none_or(|own| place::covers(&own.host, &own.path, &it.host, &address))
        };
        self.decline(user, "no such request is waiting; `deepsonde policies requests` shows them", is_meant)
    }

    fn decline(&self, user: &str, if_none: &str, is_meant: impl Fn(&UnblockRequest) -> bool) -> Result<usize> {
        self.write(|db| {
            let requests: Vec<_> = db.unblock_requests(0)?.into_iter().filter(&is_meant).collect();
            if requests.is_empty() {
                return Err(Error::NotFound(if_none.into()));
            }
            for request in &requests {
                let before = json!({"policy": request.policy, "times": request.times});
                audit::record(db, user, "request.decline", &request.host, before, ())?;
            }
            db.remove_unblock_requests(&requests.iter().map(|it| it.id).collect::<Vec<_>>())?;
            Ok(requests.len())
        })
    }
}
