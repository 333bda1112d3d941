//! How other programs ask this catalogue.

use maud::html;

use crate::BaseUrl;
use crate::ui::{Page, copyable};

pub async fn page(BaseUrl(base): BaseUrl) -> Page {
    let python = format!(
        "from owslib.ogcapi.records import Records\n\ncatalogue = Records(\"{base}/records\")\n\
         found = catalogue.collection_items(\"layers\", q=\"land cover\")"
    );
    let body = html! {
        .sheet {
            header.heading {
                h1 { "Connect your tools" }
                p { "All that the search page finds, other programs can find too." }
            }
            .columns {
                section.card {
                    h2 { "QGIS" }
                    p {
                        "Open " b { "Web › MetaSearch › Services › New" } " and paste either address. Then search, choose a result, and press "
                        b { "Add Data" } "."
                    }
                    (copyable("Catalogue type CSW 2.0.2", &format!("{base}/csw")))
                    (copyable("Catalogue type OGC API - Records", &format!("{base}/records/collections/layers")))
                }
                section.card {
                    h2 { "Scripts" }
                    p {
                        "The JSON API takes the same parameters as the address of a search. Its "
                        a href="/api/openapi.json" { "OpenAPI description" } " lists them all."
                    }
                    (copyable("Shell", &format!("curl '{base}/api/search?q=land+cover&bbox=Brazil'")))
                    (copyable("Python", &python))
                    (copyable("GDAL", &format!("ogrinfo -ro -al -spat -74 -34 -34 6 'CSW:{base}/csw'")))
                }
            }
        }
    };
    Page::new("Connect your tools", body)
}
