//! Every kind of description, and the habits of real servers.

#![allow(clippy::unwrap_used, reason = "helpers of tests may fail as tests do")]

use ogc::{Kind, Layer, Service};

const WMS_1_0: &str = r#"<!DOCTYPE WMT_MS_Capabilities SYSTEM "http://dtd.example/x.dtd" [<!ELEMENT Vendor EMPTY>]>
    <WMT_MS_Capabilities version="1.0.0"><Service><Title>Old & tried</Title><Keywords>soil, rock</Keywords></Service>
    <Capability><Layer><Name>a</Name><Title>A</Title><LatLonBoundingBox minx="10" miny="50" maxx="12,0" maxy="51"/>
    </Layer></Capability></WMT_MS_Capabilities>"#;

const WMS_1_1: &str = r#"<WMT_MS_Capabilities version="1.1.1"><Service><Title>Series</Title><Fees>none</Fees>
    <AccessConstraints>CC BY 4.0</AccessConstraints><ContactInformation><ContactPersonPrimary>
    <ContactOrganization>Survey</ContactOrganization></ContactPersonPrimary></ContactInformation></Service>
    <Capability><Layer><SRS>EPSG:4326 EPSG:3035</SRS><LatLonBoundingBox minx="10" miny="50" maxx="12" maxy="51"/>
    <Dimension name="time" units="ISO8601"/><Attribution><Title>The survey</Title></Attribution>
    <Style><Name>plain</Name><LegendURL><OnlineResource xlink:href="http://maps.example/legend"/></LegendURL></Style>
    <Layer><Name>a</Name><Title>A</Title><Extent name="time" default="2021">2018,2021</Extent>
    <ScaleHint min="0" max="19.799"/></Layer></Layer></Capability></WMT_MS_Capabilities>"#;

const BOX: &str =
    "<WGS84BoundingBox><LowerCorner>10 50</LowerCorner><UpperCorner>12 51</UpperCorner></WGS84BoundingBox>";

/// Each describes one layer "a" or "0", titled "A", from 10° E, 50° N to 12° E, 51° N.
fn samples() -> Vec<(Kind, String)> {
    let ows = |standard: &str, contents: String| {
        format!(r#"<x:Capabilities xmlns:x="http://www.opengis.net/{standard}">{contents}</x:Capabilities>"#)
    };
    let wms = |layer: &str| {
        format!(
            r#"<WMS_Capabilities version="1.3.0"><Capability><Layer><Name>a</Name><Title>A</Title>{layer}</Layer></Capability></WMS_Capabilities>"#
        )
    };
    let wfs = |extent: &str| {
        format!(
            "<WFS_Capabilities><FeatureType><Name>a</Name><Title>A</Title>{extent}</FeatureType></WFS_Capabilities>"
        )
    };
    let mercator = r#"minx="1113195" miny="6446276" maxx="1335834" maxy="6621294""#;
    vec![
        (Kind::Wms, WMS_1_0.into()),
        (Kind::Wms, WMS_1_1.into()),
        (Kind::Wms, WMS_1_0.replace("Layer>", "Layers>")),
        (Kind::Wms, wms(r#"<BoundingBox CRS="EPSG:4326" minx="50" miny="10" maxx="51" maxy="12"/>"#)),
        (Kind::Wms, wms(&format!(r#"<BoundingBox CRS="EPSG:3857" {mercator}/>"#))),
        (Kind::Wmts, ows("wmts/1.0", format!("<Contents><Layer><Title>A</Title>{BOX}<Identifier>a</Identifier></Layer></Contents>"))),
        (Kind::Wfs, wfs(BOX)),
        (Kind::Wfs, wfs(&format!("<SRS>EPSG:3857</SRS><LatLongBoundingBox {mercator}/>"))),
        (Kind::Wcs, ows("wcs/2.0", format!("<CoverageSummary><Title>A</Title><CoverageId>a</CoverageId>{BOX}</CoverageSummary>"))),
        (
            Kind::Wcs,
            "<WCS_Capabilities><CoverageOfferingBrief><name>a</name><label>A</label><lonLatEnvelope><pos>10 50</pos>
            <pos>12 51</pos></lonLatEnvelope></CoverageOfferingBrief></WCS_Capabilities>"
                .into(),
        ),
        (
            Kind::Sos,
            ows(
                "sos/1.0",
                r#"<ObservationOffering gml:id="a"><name>A</name><boundedBy><Envelope srsName="urn:ogc:def:crs:EPSG::4326">
                <lowerCorner>50 10</lowerCorner><upperCorner>51 12</upperCorner></Envelope></boundedBy></ObservationOffering>"#
                    .into(),
            ),
        ),
        (
            Kind::OgcApi,
            r#"{"links": [], "collections": [{"id": "a", "title": "A", "extent": {"spatial": {"bbox": [[10, 50, 0, 12, 51, 9]]}}}]}"#.into(),
        ),
        (
            Kind::ArcGis,
            r#"{"currentVersion": 10.5, "layers": [{"id": 0, "name": "A"}], "fullExtent": {"xmin": 1113195, "ymin": 6446276,
            "xmax": 1335834, "ymax": 6621294, "spatialReference": {"wkid": 102100}}}"#
                .into(),
        ),
    ]
}

fn read(text: &str) -> Service {
    ogc::read(text.as_bytes(), None).unwrap()
}

fn named(service: &Service) -> &Layer {
    service.layers.iter().find(|layer| layer.name.is_some()).unwrap()
}

fn rounded_box(layer: &Layer) -> Option<[f64; 4]> {
    layer.bbox.map(|bbox| <[f64; 4]>::from(bbox).map(|edge| (edge * 100.0).round() / 100.0))
}

#[test]
fn every_kind_is_read_into_the_one_model() {
    for (kind, text) in samples() {
        let service = read(&text);
        let layer = named(&service);
        assert_eq!(
            (service.kind, layer.label(), rounded_box(layer)),
            (kind, "A", Some([10.0, 50.0, 12.0, 51.0])),
            "{text}"
        );
    }
    let processes = read(
        "<Capabilities><ProcessOfferings><Process><Identifier>buffer</Identifier></Process></ProcessOfferings></Capabilities>",
    );
    assert_eq!((processes.kind, named(&processes).label()), (Kind::Wps, "buffer"));
}

#[test]
fn what_a_user_decides_by_is_kept_and_inherited() {
    let service = read(WMS_1_1);
    let layer = named(&service);
    assert_eq!(service.contact.organisation.as_deref(), Some("Survey"));
    assert_eq!(service.access_constraints.as_deref(), Some("CC BY 4.0"));
    assert_eq!(layer.crs, ["EPSG:4326", "EPSG:3035"]);
    assert_eq!(
        (layer.legend_url(), layer.attribution.as_deref()),
        (Some("http://maps.example/legend"), Some("The survey"))
    );
    let time = layer.time().unwrap();
    assert_eq!(
        (time.values.as_str(), time.default.as_deref(), time.units.as_deref()),
        ("2018,2021", Some("2021"), Some("ISO8601"))
    );
    assert_eq!((layer.min_scale, layer.max_scale.map(f64::round)), (None, Some(50_000.0)));
    let old = read(WMS_1_0);
    assert_eq!((old.title.as_deref(), old.keywords), (Some("Old & tried"), vec!["soil".into(), "rock".into()]));
}

#[test]
fn a_link_to_a_catalogue_does_not_hide_the_server_product() {
    let links =
        r#"<MetadataURL href="http://a.example/geonetwork/srv/1"/><Get href="http://a.example/geoserver/wfs"/>"#;
    assert_eq!(read(&format!("<WFS_Capabilities>{links}</WFS_Capabilities>")).server.as_deref(), Some("GeoServer"));
    let catalogue = read(&format!(r#"<Capabilities service="CSW">{links}</Capabilities>"#));
    assert_eq!(catalogue.server.as_deref(), Some("GeoNetwork"));
}

#[test]
fn an_abstract_in_html_becomes_its_text() {
    let service = read(
        r#"{"currentVersion": 11, "serviceDescription": "<DIV><P/></DIV>",
        "description": "<p>Trees < 5 m and > 2 m,</p>or&nbsp;&quot;scrub&quot; &amp; heath"}"#,
    );
    assert_eq!(service.description.as_deref(), Some(r#"Trees < 5 m and > 2 m, or "scrub" & heath"#));
}

#[test]
fn odd_boxes_are_kept_repaired_or_dropped() {
    let of = |lower: &str, upper: &str| {
        let extent = BOX.replace("10 50", lower).replace("12 51", upper);
        rounded_box(named(&read(&format!(
            "<WFS_Capabilities><FeatureType><Name>a</Name>{extent}</FeatureType></WFS_Capabilities>"
        ))))
    };
    assert_eq!(of("170 -20", "-170 -10"), Some([170.0, -20.0, -170.0, -10.0]));
    assert_eq!(of("170 -20", "190 -10"), Some([170.0, -20.0, -170.0, -10.0]));
    assert_eq!(of("-180.04 -90.04", "180.04 90.04"), Some([-180.0, -90.0, 180.0, 90.0]));
    assert_eq!(of("30 100", "40 120"), Some([100.0, 30.0, 120.0, 40.0]));
    for (lower, upper) in
        [("0 0", "0 0"), ("-Infinity -Infinity", "Infinity Infinity"), ("", ""), ("4e6 3e6", "5e6 4e6")]
    {
        assert_eq!(of(lower, upper), None, "{lower} {upper}");
    }
}

#[test]
fn old_encodings_are_read() {
    let text = "<WMS_Capabilities><Service><Title>Gewässer</Title></Service></WMS_Capabilities>";
    let latin = |text: &str| text.chars().map(|c| c as u8).collect::<Vec<_>>();
    let declared = latin(&format!(r#"<?xml version="1.0" encoding="ISO-8859-1"?>{text}"#));
    let utf16 = [0xff, 0xfe].into_iter().chain(text.encode_utf16().flat_map(u16::to_le_bytes)).collect();
    for (bytes, media_type) in
        [(declared, "text/xml; charset=utf-8"), (latin(text), "text/xml; charset=latin1"), (utf16, "")]
    {
        assert_eq!(ogc::read(&bytes, Some(media_type)).unwrap().title.as_deref(), Some("Gewässer"), "{media_type}");
    }
}

#[test]
fn documents_past_a_limit_are_refused() {
    let deep = format!("<WMS_Capabilities><Capability>{}", "<Layer>".repeat(100_000));
    let wide = format!("<WMS_Capabilities><Capability>{}</Capability></WMS_Capabilities>", "<Layer/>".repeat(200_002));
    for text in [deep, wide, "[".repeat(100_000)] {
        assert!(ogc::read(text.as_bytes(), None).unwrap_err().to_string().contains("limit"));
    }
}

#[test]
fn damaged_documents_give_an_error_or_boxes_that_are_on_earth() {
    let samples = samples();
    let mut random = fastrand::Rng::with_seed(1);
    let pieces = ["<", ">", "&", "\"", "</Layer>", "<Layer>", "-", "1e308", "NaN", "9", "é", "<![CDATA[", "]", "{"];
    let mut readable = 0;
    for _ in 0..3000 {
        let mut bytes = samples[random.usize(..samples.len())].1.clone().into_bytes();
        for _ in 0..random.usize(1..3) {
            let at = random.usize(..bytes.len());
            bytes.splice(at..bytes.len().min(at + random.usize(..4)), pieces[random.usize(..pieces.len())].bytes());
        }
        let Ok(service) = ogc::read(&bytes, None) else { continue };
        readable += 1;
        for [west, south, east, north] in service.layers.iter().filter_map(rounded_box) {
            assert!(west.abs().max(east.abs()) <= 180.0 && -90.0 <= south && south <= north && north <= 90.0);
        }
    }
    assert!(readable > 500);
}
