//! What only looks like a service.

use super::script;

sites! {
    tile_servers_are_no_services:
        script("L.tileLayer('http://wms.a.test/wms/{z}/{x}/{y}.png'); new ol.source.XYZ({url: 'http://a.test/wmts/{z}/{x}/{y}'})") => [];
    namespaces_and_attributions_are_no_services:
        script("var ns = 'http://www.opengis.net/wms'; L.tileLayer(t, {attribution: '<a href=\"http://a.test/wms\">A</a>'})") => [];
    commented_out_code_is_not_read:
        script("// L.tileLayer.wms('http://a.test/wms')") + "<!-- <script src=old.js></script> -->",
        "old.js" = "L.tileLayer.wms('http://a.test/wms')" => [];
    sample_code_in_a_string_is_not_read:
        script(r#"show("import x from 'ol';\nnew TileWMS({url: 'http://a.test/geoserver/wms'});")"#) => [];
    a_library_is_skipped_by_its_name:
        "<script src=lib/leaflet-providers-1.13.min.js></script>",
        "lib/leaflet-providers-1.13.min.js" = "L.tileLayer.wms('http://a.test/wms')" => [];
    a_library_is_skipped_by_its_content:
        "<script src=lib/x.js></script>",
        "lib/x.js" = "/* esri-leaflet - v3 */ t = 'https://server.arcgisonline.com/ArcGIS/rest/services/World_Imagery/MapServer'" => [];
    routes_within_the_page_are_no_services: script("routes = [{path: '/wms', component: A}]; u.replace('/ows', '/wfs')") => [];
    the_ending_of_an_unknown_address_is_no_service: script("fetch(layer.host + '/ows?service=WFS')") => [];
    placeholders_for_a_host_are_no_services:
        script("a = 'http://.../geoserver/ows?service=wms'; b = '<Reference href=\"http://geoserver/wcs\"/>'") => [];
    a_message_that_ends_in_an_address_is_no_relative_address:
        script("var u = 'http://a.test/maps?service=WFS'; alert('Cannot reach ' + u)") => ["wfs http://a.test/maps"];
    a_bundled_catalogue_of_base_maps_is_passed_over:
        script("p = {OpenStreetMap: 0, OpenSeaMap: 0, Thunderforest: 0, a, b, c, d, e, f, g,
            Relief: {url: 'http://a.test/rest/services/Relief/MapServer/tile/{z}/{y}/{x}'}}") => [];
    an_ending_is_not_added_to_a_whole_service:
        script("var u = 'http://a.test/wms'; L.tileLayer.wms(u); if (old) fetch(u + '/ows?service=WMS')") => ["wms http://a.test/wms"];
    a_geocoder_is_no_service: script("services = [{typ: 'WFS', url: 'http://a.test/search?'}]") => [];
    a_base_is_no_service_beside_the_services_under_it:
        script("var wmsBase = 'http://a.test/geoserver'; L.tileLayer.wms(wmsBase + '/town/wms')") => ["wms http://a.test/geoserver/town/wms"];
    pages_about_services_are_no_services:
        "<a href='http://a.test/wiki/WMS'>WMS</a><a href='/products/wms'>Warehouses</a><p>Write http://server/wms.</p>" => [];
}
