//! Catalogues and sitemaps that a crawl meets.

use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use serde_json::{Value, json};

use crate::support::*;

const RECORDS: usize = 5;

/// A site with services below `/geo/`, whose catalogue is busy once before it answers.
fn catalogue(answer: impl Fn(&Request) -> Option<Reply> + Send + Sync + 'static) -> Site {
    let was_busy = AtomicBool::new(false);
    Site::new(move |request| match request.path() {
        "/robots.txt" => answer(request).unwrap_or(Reply::empty(404)),
        path if path.starts_with("/geo/") => wms(request),
        _ if !was_busy.swap(true, SeqCst) => Reply::empty(429).header("Retry-After", "0"),
        _ => answer(request).unwrap_or(Reply::empty(404)),
    })
}

/// The services of the page from the zero-based `start`: two at most, whatever was asked for.
fn services(request: &Request, start: usize) -> Vec<String> {
    (start..RECORDS).take(2).map(|number| request.here(&format!("/geo/{number}"))).collect()
}

fn number(request: &Request, name: &str) -> usize {
    request.parameter(name).parse().unwrap_or(0)
}

/// How many of the services a crawl finds, and the causes of its errors.
fn harvest(site: &Site, path: &str, flags: &[&str]) -> (usize, Vec<String>) {
    let deepsonde = Deepsonde::new();
    deepsonde.run(&[&["crawl", &site.url(path)], flags].concat());
    let errors = deepsonde.json(&["status"])[0]["errors"].take();
    let found = deepsonde.service_urls().iter().filter(|url| url.contains("/geo/")).count();
    (found, texts(errors.as_array().unwrap(), "cause"))
}

fn csw(records: impl Fn(&Request, usize) -> Reply + Send + Sync + 'static) -> Site {
    catalogue(move |request| match request.parameter("request").as_str() {
        "GetCapabilities" => Some(Reply::xml(
            r#"<csw:Capabilities version="2.0.2" xmlns:csw="http://www.opengis.net/cat/csw/2.0.2">
            <ServiceIdentification><Title>Catalogue</Title><ServiceType>CSW</ServiceType></ServiceIdentification>
            </csw:Capabilities>"#,
        )),
        _ => Some(records(request, number(request, "startPosition") - 1)),
    })
}

fn search_results(records: impl Iterator<Item = String>) -> Reply {
    Reply::xml(format!(
        r#"<GetRecordsResponse><SearchResults numberOfRecordsMatched="{RECORDS}" nextRecord="1">{}</SearchResults>
        </GetRecordsResponse>"#,
        records.collect::<String>()
    ))
}

fn dublin_core(request: &Request, start: usize) -> Reply {
    let record = |url| format!(r#"<Record><identifier>{url}</identifier><URI protocol="OGC:WMS">{url}</URI></Record>"#);
    search_results(services(request, start).into_iter().map(record))
}

const CSW: &str = "/csw?service=CSW&request=GetCapabilities";

#[test]
fn csw_is_paged_by_what_comes_back_and_contacts_are_no_services() {
    let site = csw(|request, start| {
        let resource = |url: &str| {
            format!(
                "<CI_OnlineResource><linkage><URL>{url}</URL></linkage><protocol><Text>OGC:WMS</Text></protocol></CI_OnlineResource>"
            )
        };
        let record = |url: String| {
            let (contact, service) = (resource(&request.here("/geo/contact")), resource(&url));
            format!(
                "<MD_Metadata><fileIdentifier><Text>{url}</Text></fileIdentifier><contact>{contact}</contact>
                <distributionInfo>{service}</distributionInfo></MD_Metadata>"
            )
        };
        search_results(services(request, start).into_iter().map(record))
    });
    assert_eq!(harvest(&site, CSW, &[]), (RECORDS, vec![]));
}

#[test]
fn a_csw_without_iso_records_is_asked_for_dublin_core() {
    let site = csw(|request, start| match request.parameter("outputSchema").contains("gmd") {
        true => exception("Invalid outputSchema").status(400),
        false => dublin_core(request, start),
    });
    assert_eq!(harvest(&site, CSW, &[]), (RECORDS, vec![]));
}

#[test]
fn a_harvest_that_repeats_ends_early_or_cannot_be_read_is_reported() {
    let repeating = csw(|request, _| dublin_core(request, 0));
    assert_eq!(harvest(&repeating, CSW, &[]), (2, vec!["truncated harvest".into()]));
    let capped = csw(|request, start| dublin_core(request, if start < 4 { start } else { RECORDS }));
    assert_eq!(harvest(&capped, CSW, &[]), (4, vec!["truncated harvest".into()]));
    let broken = csw(|request, start| if start == 0 { dublin_core(request, 0) } else { Reply::html("<html>Oops") });
    assert_eq!(harvest(&broken, CSW, &[]), (2, vec!["unreadable catalogue".into()]));
}

#[test]
fn ckan_is_known_by_its_footer_and_paged() {
    let ckan = |fails_from: usize| {
        catalogue(move |request| match request.path() {
            "/" => Some(page("Open data", ["https://ckan.org/"])),
            "/api/3/action/package_search" => {
                let start = number(request, "start");
                let package = |url| json!({"id": url, "resources": [{"url": url, "format": "WMS"}, {"url": "a.csv"}]});
                let results: Vec<Value> = services(request, start).iter().map(package).collect();
                Some(Reply::json(
                    &json!({"success": start < fails_from, "result": {"count": RECORDS, "results": results}}),
                ))
            }
            _ => None,
        })
    };
    assert_eq!(harvest(&ckan(RECORDS), "/", &["--host", "127.0.0.1"]), (RECORDS, vec![]));
    assert_eq!(harvest(&ckan(2), "/", &["--host", "127.0.0.1"]), (2, vec!["unreadable catalogue".into()]));
}

#[test]
fn dcat_is_read_as_json_and_as_paged_rdf() {
    let site = catalogue(|request| match request.path() {
        "/" => Some(page("Open data", ["/data.json", "/catalog.xml"])),
        "/data.json" => Some(Reply::json(&json!({"dataset": [
            {"distribution": null},
            {"distribution": [{"accessURL": request.here("/geo/json"), "format": "OGC WMS"}, {"downloadURL": "x.zip"}]},
        ]}))),
        "/catalog.xml" => {
            let start = number(request, "start");
            let dataset = |url| {
                format!(
                    r#"<Dataset rdf:about="{url}"><Distribution><accessURL rdf:resource="{url}"/><format>WMS</format></Distribution></Dataset>"#
                )
            };
            let next = if start + 2 < RECORDS {
                format!("<hydra:next>?start={}</hydra:next>", start + 2)
            } else {
                String::new()
            };
            Some(Reply::xml(format!(
                "<rdf:RDF>{}{next}</rdf:RDF>",
                services(request, start).iter().map(dataset).collect::<String>()
            )))
        }
        _ => None,
    });
    assert_eq!(harvest(&site, "/", &[]), (RECORDS + 1, vec![]));
}

#[test]
fn an_arcgis_portal_gives_its_items_and_the_layers_of_its_web_maps() {
    let site = catalogue(|request| {
        Some(Reply::json(&match request.path().trim_start_matches("/portal/sharing/rest/") {
            "/" => return Some(page("Our maps", ["/portal/home/gallery.html"])),
            "/portal/home/gallery.html" => return Some(page("Gallery", ["/"])),
            "portals/self" => json!({"id": "org1"}),
            "search" if request.parameter("q").starts_with("orgid:org1") => {
                let start = number(request, "start");
                let item = |url| json!({"id": url, "type": "WMS", "url": url});
                let mut results: Vec<Value> = services(request, start - 1).iter().map(item).collect();
                let is_last = start + 2 > RECORDS;
                results.extend(
                    ["full", "empty"].map(|id| json!({"id": id, "type": "Web Map"})).into_iter().filter(|_| is_last),
                );
                json!({"total": RECORDS + 2, "results": results, "nextStart": if is_last { -1 } else { start as i64 + 2 }})
            }
            "content/items/empty/data" => return Some(Reply::empty(200)),
            "content/items/full/data" => {
                json!({"operationalLayers": [{"layers": [{"layerType": "WMS", "url": request.here("/geo/nested")}]}]})
            }
            _ => return None,
        }))
    });
    assert_eq!(harvest(&site, "/", &[]), (RECORDS + 1, vec![]));
}

#[test]
fn sitemaps_lead_to_pages_that_nothing_links_to_on_their_own_host_only() {
    let other = Site::on_host(2, wms);
    let foreign = other.url("/page");
    let site = catalogue(move |request| {
        let entry = |element: &str, url: &str| format!("<{element}><loc>{url}</loc></{element}>");
        Some(match request.path() {
            "/" => page("Home", ["/"]),
            "/robots.txt" => Reply::new("text/plain", format!("Sitemap: {}", request.here("/index.xml"))),
            "/index.xml" => {
                let parts = ["/packed", "/plain", "/broken"].map(|path| entry("sitemap", &request.here(path)));
                Reply::xml(format!("<sitemapindex>{}</sitemapindex>", parts.concat()))
            }
            "/packed" => {
                let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
                write!(
                    packed,
                    "<urlset>{}{}</urlset>",
                    entry("url", &request.here("/map?a=b&amp;n=1")),
                    entry("url", &foreign)
                )
                .unwrap();
                Reply::new("application/gzip", packed.finish().unwrap())
            }
            "/plain" => Reply::new("text/plain", request.here("/map?n=2")),
            "/broken" => Reply::new("application/gzip", [0x1f, 0x8b, 0]),
            "/map" => map_page(&format!("/geo/{}", number(request, "n"))),
            _ => return None,
        })
    });
    assert_eq!(harvest(&site, "/", &["--sitemaps"]), (2, vec!["unreadable catalogue".into()]));
    assert!(other.requests().is_empty());
}

#[test]
fn a_page_that_always_fails_is_stepped_over() {
    let site = csw(|request, start| match start {
        0 => dublin_core(request, 0),
        102 => dublin_core(request, 4),
        _ => Reply::empty(500),
    });
    assert_eq!(harvest(&site, CSW, &[]), (3, vec!["status 500".into()]));
}

#[test]
fn a_catalogue_that_was_added_before_is_still_harvested() {
    let (deepsonde, site) = (Deepsonde::new(), csw(dublin_core));
    deepsonde.ok(&["add", &site.url(CSW)]);
    deepsonde.ok(&["crawl", &site.url(CSW)]);
    assert_eq!(deepsonde.service_urls().len(), RECORDS + 1);
}

#[test]
fn every_site_that_credits_ckan_is_asked() {
    let sites = [1, 2].map(|host| Site::on_host(host, |_| page("Open data", ["https://ckan.org/"])));
    Deepsonde::new().ok(&["crawl", &sites[0].url("/"), &sites[1].url("/"), "--host", "127.0.0.1,127.0.0.2"]);
    assert!(sites.iter().all(|site| site.hits("/api/3/action/package_search") > 0));
}

/// Bars its API, as every CKAN does unless its operator has changed that.
fn stock_ckan(answer: impl Fn(&Request) -> Option<Reply> + Send + Sync + 'static) -> Site {
    Site::new(move |request| match request.path() {
        "/robots.txt" => Reply::new("text/plain", "User-agent: *\nDisallow: /dataset/rate/\nDisallow: /api/\n"),
        path if path.starts_with("/geo/") => wms(request),
        _ => answer(request).unwrap_or(Reply::empty(404)),
    })
}

#[test]
fn a_ckan_that_bars_its_api_is_read_by_its_feed() {
    let site = stock_ckan(|request| {
        let start = number(request, "start");
        let distribution = |url| json!({"http://www.w3.org/ns/dcat#accessURL": [{"@id": url}], "http://purl.org/dc/terms/format": [{"@value": "WMS"}]});
        let mut nodes: Vec<Value> = services(request, start).iter().map(distribution).collect();
        nodes.push(json!({"http://www.w3.org/ns/hydra/core#next": [{"@value": format!("?start={}", start + 2)}]}));
        (request.path() == "/catalog.jsonld").then(|| Reply::json(&nodes.into()))
    });
    let deepsonde = Deepsonde::new();
    let said = deepsonde.run(&["crawl", &site.url("/api/3")]).stderr;
    assert_eq!(deepsonde.service_urls().len(), RECORDS);
    assert!(said.lines().any(|line| line.contains("robots.txt") && line.contains(&site.url("/api/3"))), "{said}");
    assert_eq!([site.hits("/api/3/action/package_search"), site.hits("/dataset")], [0, 0]);
}

#[test]
fn a_ckan_without_api_or_feed_is_read_by_the_pages_of_its_datasets_with_services() {
    let site = stock_ckan(|request| {
        let listed = |name: &str, format: &str| {
            format!(
                r#"<li class="dataset-item"><a href="/dataset/{name}">Title</a><a href="/dataset/{name}" data-format="{format}">{format}</a></li>"#
            )
        };
        let resource = |format: &str, url: &str| {
            format!(
                r##"<a href="/dataset/x/resource/1"><span data-format="{format}"></span></a><a href="#">Explore</a>
                <ul><li><a href="/dataset/x/resource/1">More</a><li><a href="{url}">Go</a></ul>"##
            )
        };
        Some(Reply::html(match (request.path(), number(request, "page")) {
            ("/catalog.xml", _) => "<html><body>No such page</body></html>".into(),
            ("/dataset", 0) => listed("budget", "csv") + &listed("roads", "wms") + "<a href='/dataset/?page=2'>2</a>",
            ("/dataset", 2) => listed("soils", "ogc wms") + "<a href='/dataset/?page=1'>1</a>",
            ("/dataset/roads", _) => resource("html", "/geo/about") + &resource("wms", "/geo/roads"),
            ("/dataset/soils", _) => "<a href='/geo/soils?service=WMS&amp;request=GetCapabilities'>Soils</a>".into(),
            _ => return None,
        }))
    });
    assert_eq!(harvest(&site, "/api/3", &[]), (2, vec!["robots.txt".into()]));
    assert_eq!([site.hits("/dataset/budget"), site.hits("/geo/about")], [0, 0]);
}

#[test]
fn a_seed_is_known_as_a_sitemap_or_as_dcat_by_its_content() {
    let site = catalogue(|request| {
        let map = request.here("/map");
        let dcat = json!({"dataset": [{"distribution": [{"accessURL": "/geo/1", "format": "WMS"}]}]});
        Some(match request.path() {
            "/pages" => Reply::xml(format!("<urlset><url><loc>{map}</loc></url></urlset>")),
            "/news" => Reply::xml(format!("<feed><entry><link href='{map}'/></entry></feed>")),
            "/list" => Reply::new("text/plain", map),
            "/export" => Reply::new("application/json", format!("\u{feff}{dcat}")),
            "/map" => map_page("/geo/1"),
            _ => return None,
        })
    });
    for path in ["/pages", "/news", "/list", "/export"] {
        assert_eq!(harvest(&site, path, &[]), (1, vec![]), "{path}");
    }
}

#[test]
fn another_host_may_keep_a_sites_sitemaps() {
    let home = std::sync::Arc::new(std::sync::OnceLock::<String>::new());
    let keeper = Site::on_host(2, {
        let home = home.clone();
        move |request| match request.path() {
            "/index" => Reply::xml("<sitemapindex><sitemap><loc>/feed</loc></sitemap></sitemapindex>"),
            "/feed" => {
                Reply::xml(format!("<rss><channel><item><link>{}</link></item></channel></rss>", home.get().unwrap()))
            }
            _ => Reply::empty(404),
        }
    });
    let robots = format!("Sitemap: {}", keeper.url("/index"));
    let site = catalogue(move |request| match request.path() {
        "/robots.txt" => Some(Reply::new("text/plain", robots.clone())),
        "/map" => Some(map_page("/geo/1")),
        _ => Some(page("Home", ["/"])),
    });
    home.set(site.url("/map")).unwrap();
    assert_eq!(harvest(&site, "/", &["--sitemaps", "--host", "127.0.0.1"]), (1, vec![]));
}

#[test]
fn an_arcgis_hub_is_asked_for_its_feed_before_its_sitemap() {
    let site = Site::new(|request| match request.path() {
        "/" => Reply::html("<html><link rel=stylesheet href=/opendata-ui/assets/app.css><a href=/>Open data</a>"),
        "/api/feed/dcat-us/1.1.json" => {
            Reply::json(&json!({"dataset": [{"distribution": [{"accessURL": "/geo/1", "format": "OGC WMS"}]}]}))
        }
        "/geo/1" => wms(request),
        _ => Reply::empty(404),
    });
    assert_eq!(harvest(&site, "/", &["--sitemaps"]), (1, vec![]));
    let place = |path| site.requests().iter().position(|request| request.path() == path).unwrap();
    assert!(place("/api/feed/dcat-us/1.1.json") < place("/sitemap.xml"));
}

#[test]
fn a_portals_search_is_taken_up_again_where_its_window_ends() {
    const WINDOW: usize = 10_000;
    const ITEMS: usize = 25_000;
    let portal = |created: fn(usize) -> usize| {
        catalogue(move |request| {
            if request.path().ends_with("portals/self") {
                return Some(Reply::json(&json!({"id": "org1"})));
            }
            let query = request.parameter("q");
            let since = query.split_once("created:[").map_or(0, |(_, range)| range.split_at(19).0.parse().unwrap());
            let matches: Vec<usize> = (0..ITEMS).filter(|item| created(*item) >= since).take(WINDOW).collect();
            let item = |item: &usize| {
                let url = if item.is_multiple_of(8000) { request.here(&format!("/geo/{item}")) } else { String::new() };
                json!({"id": item.to_string(), "type": "WMS", "url": url, "created": created(*item)})
            };
            let start = number(request, "start").max(1);
            let results: Vec<Value> = matches.iter().skip(start - 1).take(2500).map(item).collect();
            let next = Some(start + results.len()).filter(|next| *next <= matches.len()).map_or(-1, |next| next as i64);
            Some(Reply::json(&json!({"total": matches.len(), "results": results, "nextStart": next})))
        })
    };
    assert_eq!(harvest(&portal(|item| 1000 + item / 3), "/sharing/rest", &[]), (4, vec![]));
    assert_eq!(harvest(&portal(|_| 1000), "/sharing/rest", &[]), (2, vec!["truncated harvest".into()]));
}

#[test]
fn a_cell_of_a_seed_list_may_hold_an_address_with_a_space() {
    let site = Site::new(|request| if request.path() == "/town%20maps" { map_page("/geo/1") } else { wms(request) });
    let deepsonde = Deepsonde::new();
    deepsonde.write("seeds.csv", format!("name,url\nTown,{} maps\n", site.url("/town")));
    deepsonde.ok(&["crawl", "--seeds", "seeds.csv"]);
    assert_eq!(deepsonde.service_urls(), [site.url("/geo/1")]);
}
