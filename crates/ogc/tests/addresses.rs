//! From any address of a service to the service itself.

use ogc::{Endpoint, Kind};

#[test]
fn a_request_or_a_layer_reduces_to_its_service() {
    for (address, kind, service) in [
        ("/cgi?Map=a.map&request=GetMap&BBOX=1,2,3,4&apikey=1#x", Kind::Wms, "/cgi?Map=a.map"),
        ("/geoserver/ows?service=wfs&typeName=a", Kind::Wfs, "/geoserver/ows"),
        ("/arcgis/rest/services/A/MapServer/3/query?f=json", Kind::ArcGis, "/arcgis/rest/services/A/MapServer"),
        ("/arcgis/services/A/MapServer/WMSServer?", Kind::Wms, "/arcgis/services/A/MapServer/WMSServer"),
    ] {
        let endpoint =
            Endpoint::recognise(&format!("https://ann:secret@maps.example{address}").parse().unwrap()).unwrap();
        assert_eq!((endpoint.kind, endpoint.url.to_string()), (kind, format!("https://maps.example{service}")));
    }
    assert_eq!(Endpoint::recognise(&"https://maps.example/news?id=1".parse().unwrap()), None);
}

#[test]
fn an_everyday_word_belongs_to_a_request_only_where_the_standard_has_it() {
    for (kind, query, kept) in [
        (Kind::Wms, "id=7&request=GetMap&x=1&layers=a", "id=7"),
        (Kind::Wms, "coverage=north&identifier=3&count=2", "coverage=north&identifier=3&count=2"),
        (Kind::Wms, "service=WCS&coverage=north", ""),
        (Kind::Wcs, "coverage=north&ID=7", "ID=7"),
        (Kind::Wfs, "request=GetFeature&id=7&count=2&env=test", "id=7&env=test"),
        (Kind::Wfs, "request=GetFeature&storedQuery_ID=byId&id=7", ""),
        (Kind::Csw, "request=GetRecordById&id=7", ""),
        (Kind::Csw, "request=GetCapabilities&id=7", "id=7"),
        (Kind::OgcApi, "MAP=a.qgs&limit=10&f=json", "MAP=a.qgs"),
        (Kind::ArcGis, "id=7&f=json", ""),
    ] {
        let endpoint = Endpoint::new(kind, &format!("http://maps.example/a?{query}").parse().unwrap()).unwrap();
        assert_eq!(endpoint.url.query().unwrap_or_default(), kept, "{kind} {query}");
    }
}

#[test]
fn the_address_of_a_description_reduces_to_the_same_service() {
    let paths = ["/", "/wms", "/rest/services", "/A", "/MapServer", "/0", "/collections", "/1.0.0", "/é", "/%41"];
    let parameters = ["map=a b", "REQUEST=GetMap", "token=1", "f=json", "id=7", "x", "=", "", "map=%26", "é=é"];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..5000 {
        let path: String = (0..random.usize(..5)).map(|_| paths[random.usize(..paths.len())]).collect();
        let query: Vec<&str> = (0..random.usize(..4)).map(|_| parameters[random.usize(..parameters.len())]).collect();
        let kind = Kind::ALL[random.usize(..9)];
        let address = format!("http://maps.example{path}?{}", query.join("&"));
        let endpoint = Endpoint::new(kind, &address.parse().unwrap()).unwrap();
        let again = Endpoint::new(kind, &endpoint.description_url()).unwrap();
        assert_eq!(again.identity(), endpoint.identity(), "from {address}");
        assert!(!endpoint.url.as_str().contains("token"));
    }
}
