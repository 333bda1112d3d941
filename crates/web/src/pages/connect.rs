//! How other programs ask this catalogue.

use maud::html;

use crate::BaseUrl;
use crate::ui::{Page, copyable};

pub async fn page(BaseUrl(base): BaseUrl) -> Page {
    let body = html! {
        .sheet {
            header.heading {
                h1 { "Connect your tools" }
                p { "All that the search page finds, other programs can find too." }
            }
            .columns {
                section.card {
                    h2 { "QGIS" }
                    p { "Open " b { "Web › MetaSearch › Services › New" } " and paste either address. Search, choose a result, and press " b { "Add Data" } "." }
                    (copyable("Catalogue type CSW 2.0.2", &format!("{base}/csw")))
                }
            }
        }
    };
    Page::new("Connect your tools", body)
}
