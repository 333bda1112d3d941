//! Visiting one address. A visit only reads; what it brings is committed later, whole or not at all.

mod check;
mod files;
mod links;
mod page;
mod result;
mod service;
mod strangers;

pub use files::as_file;
use ogc::Endpoint;
use outcome::{Cause, Failure};
pub use page::{Connection, MAX_HOPS};
pub use result::Visit;
use store::{HostYield, Queued, Task};
use url::Url;

use crate::context::Context;
use crate::{harvest, survey};

/// `given` is what the pages of the address's host have brought so far.
pub async fn visit(context: &Context, queued: &Queued, given: HostYield, connection: Connection) -> Visit {
    let url = match Url::parse(&queued.address.url) {
        Ok(url) => url,
        Err(error) => return Visit::failed(queued, Failure::new(Cause::BadRequest, error)),
    };
    // The boxes keep the rarer tasks from making every page's visit as large as theirs.
    match queued.address.task {
        Task::Page => page::visit(context, queued, url, given, connection).await,
        Task::Scripts { set } => Box::pin(page::take_up_scripts(context, queued, url, set)).await,
        Task::Service(kind) | Task::Sibling { kind, .. } => {
            Box::pin(service::visit(context, queued, Endpoint { kind, url })).await
        }
        Task::Harvest(harvest, paging) => Box::pin(harvest::visit(context, queued, harvest, paging, url)).await,
        Task::Survey { site } => Box::pin(survey::visit(context, queued, site, url)).await,
        Task::Check { service } => Box::pin(check::visit(context, queued, service)).await,
    }
}
