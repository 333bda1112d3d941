//! Uses, by name and by shape.

use super::script;

const WMS: [&str; 1] = ["wms http://a.test/maps"];
const WMTS: [&str; 1] = ["wmts http://a.test/maps"];
const WFS: [&str; 1] = ["wfs http://a.test/maps"];
const ARCGIS: [&str; 1] = ["arcgis http://a.test/gis/rest/services/Roads/MapServer"];

sites! {
    openlayers_2_is_read: "<script>new OpenLayers.Layer.WMS('Roads', 'http://a.test/maps', {})</script>" => WMS;
    openlayers_is_read: "<script>new ol.source.ImageWMS({url: 'http://a.test/maps'})</script>" => WMS;
    openlayers_is_read_through_a_renamed_import:
        "<script type=module>import S from 'ol/source/WMTS.js'; new S({url: 'http://a.test/maps'})</script>" => WMTS;
    minified_code_is_known_by_its_options:
        "<script>new a.b({source: new c({url: 'http://a.test/maps', params: {LAYERS: 'x'}})})</script>" => WMS;
    a_leaflet_plug_in_is_read: script("new L.WFST({url: 'http://a.test/maps', typeName: 'x'})") => WFS;
    react_leaflet_is_read_when_minified:
        script("(0, r.jsx)(q, {url: 'http://a.test/maps', layers: 'x', format: 'image/png'})") => WMS;
    esri_leaflet_is_read: script("L.esri.featureLayer({url: 'http://a.test/gis/rest/services/Roads/MapServer/3'})") => ARCGIS;
    arcgis_3_is_read:
        "<script>require(['esri/layers/WMSLayer'], function (A) { new A('http://a.test/maps') })</script>" => WMS;
    arcgis_4_is_read:
        "<script type=module>import A from '@arcgis/core/layers/WFSLayer.js'; new A({url: 'http://a.test/maps'})</script>" => WFS;
    cesium_is_read: "<script>new Cesium.WebMapTileServiceImageryProvider({url: 'http://a.test/maps'})</script>" => WMTS;
    a_request_template_of_maplibre_reduces_to_its_service:
        "<script>new maplibregl.Map().addSource('s', {type: 'raster',
            tiles: ['http://a.test/maps?bbox={bbox-epsg-3857}&service=WMS&request=GetMap&layers=x']})</script>" => WMS;
    a_tile_function_of_google_maps_is_read:
        "<script>new google.maps.ImageMapType({getTileUrl: function (tile, zoom) {
            var u = 'http://a.test/maps?'; u += '&REQUEST=GetMap'; u += '&BBOX=' + box(tile, zoom); return u }})</script>" => WMS;
    deck_gl_is_read: "<script>new deck._WMSLayer({data: 'http://a.test/maps', serviceType: 'wms', layers: ['x']})</script>" => WMS;
    geoext_is_read: "<script>new GeoExt.data.WMSCapabilitiesStore({url: 'http://a.test/maps'})</script>" => WMS;
    a_tile_template_of_arcgis_reduces_to_its_service:
        script("L.tileLayer('http://a.test/gis/rest/services/Roads/MapServer/tile/{z}/{y}/{x}')") => ARCGIS;
    a_query_may_hold_stars_and_quotes:
        script(r#"fetch('http://a.test/gis/rest/services/Roads/MapServer/0/query?outFields=*&where="a" < 3')"#) => ARCGIS;
    a_bare_request_for_capabilities_takes_its_kind_from_the_path:
        script("fetch('http://a.test/wmts.cgi?request=GetCapabilities')") => ["wmts http://a.test/wmts.cgi"];
    fetch_is_read_with_its_search_parameters:
        "<script>fetch('http://a.test/maps?' + new URLSearchParams({service: 'WFS', request: 'GetFeature'}))</script>" => WFS;
    a_url_object_is_read_with_the_parameters_set_on_it:
        "<script>const u = new URL('http://a.test/maps'); u.searchParams.set('service', 'WFS'); fetch(u)</script>" => WFS;
    jquery_is_read_with_its_data: "<script>$.ajax('http://a.test/maps', {data: {service: 'WFS'}})</script>" => WFS;
    an_xml_http_request_is_read:
        "<script>var u = 'http://a.test/maps'; new XMLHttpRequest().open('GET', u + '?service=WFS')</script>" => WFS;
    an_angular_template_is_read_from_its_attribute_array:
        script("d({consts: [['url', 'http://a.test/maps', 'serverType', 'geoserver', 3, 'params']]})") => WMS;
    the_rarer_kinds_are_known:
        "<script>for (const s of ['WCS', 'CSW', 'WPS', 'SOS']) fetch(`http://a.test/${s.length}?service=${s}`);
            fetch('http://a.test/api/collections/lakes/items?f=json'); new ol.Map()</script>"
        => ["csw http://a.test/3", "ogcapi http://a.test/api", "sos http://a.test/3", "wcs http://a.test/3", "wps http://a.test/3"];
    a_link_an_image_and_printed_text_are_read:
        "<a href='http://a.test/one?service=wfs'>WFS</a><img src='http://a.test/two?REQUEST=GetLegendGraphic&amp;LAYER=x'>
            <p>Use http://a.test/geoserver/wms.</p>"
        => ["wfs http://a.test/one", "wms http://a.test/geoserver/wms", "wms http://a.test/two"];
    a_printed_address_may_have_entities_for_slashes:
        "<p>http:&#x2F;&#x2F;a.test&#x2F;geoserver&#x2F;wms</p>" => ["wms http://a.test/geoserver/wms"];
    the_default_value_of_a_field_is_read: "<input id=wmsAddress value='http://a.test/maps'>" => WMS;
    a_layer_is_given_its_address_later: script("var l = L.tileLayer.wms('').addTo(map); l.setUrl('http://a.test/maps')") => WMS;
    a_minified_source_is_given_its_addresses_later:
        script("s = new q({params: {LAYERS: 'a'}}); function f() { l.getSource().setUrls(['http://a.test/maps']) }") => WMS;
    any_option_named_like_a_type_states_the_kind:
        script("a = [{viewerLayerType: 'ogcWmts', metadataAccessPath: 'http://a.test/maps'}]") => WMTS;
    an_ogc_api_may_be_read_as_geojson:
        script("s = {type: 'geojson', data: 'http://a.test/maps/collections/a/items'}") => ["ogcapi http://a.test/maps"];
    a_single_tile_of_geowebcache_is_its_wmts:
        script("img.src = 'http://a.test/raster/wmts/rest/a/b/grid/grid:3/1/2?format=image/png'") => ["wmts http://a.test/raster/wmts"];
    layers_may_be_a_list_of_names: script("a = {url: 'http://a.test/maps', layers: ['a'], transparent: true}") => WMS;
    the_body_of_a_request_states_the_kind:
        script("fetch('http://a.test/maps', {method: 'POST', body: '<wfs:GetFeature service=\"WFS\"/>'})") => WFS;
    a_component_in_a_template_string_is_read:
        script("c = {template: '<l-wms-tile-layer base-url=\"http://a.test/service\"/>'}") => ["wms http://a.test/service"];
    geoserver_s_pattern_for_tiles_is_its_wmts:
        script("L.tileLayer('http://a.test/gwc/service/wmts/rest/a/b/EPSG:900913/{z}/{y}/{x}')") => ["wmts http://a.test/gwc/service/wmts"];
    a_service_may_lie_under_another:
        script("L.tileLayer.wms('http://a.test/wms'); more = ['http://a.test/wms/old?service=WMS']") => ["wms http://a.test/wms", "wms http://a.test/wms/old"];
    cesium_takes_a_resource_for_an_address:
        script("new Cesium.WebMapServiceImageryProvider({url: new Cesium.Resource({url: 'http://a.test/maps'})})")
        => ["wms http://a.test/maps"];
    sublayers_with_names_are_those_of_a_wms:
        script("new q({url: 'http://a.test/maps', sublayers: [{name: 'a'}]}); new r({url: 'http://b.test/maps', sublayers: [{id: 1}]})")
        => ["wms http://a.test/maps"];
    a_map_file_gives_a_server_away:
        script("servers = [{url: 'http://a.test/wxs?map=/data/town.map'}, {url: 'http://a.test/view?map=town'}]")
        => ["wms http://a.test/wxs?map=/data/town.map"];
    a_reflector_reduces_to_its_wms:
        script("u = 'http://a.test/geoserver/wms/kml?layers=a'") => ["wms http://a.test/geoserver/wms"];
    a_base_map_in_a_long_script_of_the_site_counts:
        script(&format!("{}new BasemapLayer({{url: 'http://server.arcgisonline.com/rest/services/Relief/MapServer'}})\n", "// A note.\n".repeat(13_000)))
        => ["arcgis http://server.arcgisonline.com/rest/services/Relief/MapServer"];
    an_arcgis_layer_whose_address_is_computed_is_run:
        script("var u = [...'revreSpaM/sdaoR/secivres/tser/sig/tset.a//:ptth'].reverse().join(''); L.esri.dynamicMapLayer({url: u})")
        => ARCGIS;
    a_restful_wmts_is_known_by_its_folders:
        script("L.tileLayer('http://a.test/wmts/roads/grid/{z}/{x}/{y}.png');
            L.tileLayer('http://b.test/wmts/best/roads/default/grid/{z}/{y}/{x}.png');
            L.tileLayer('http://c.test/1.0.0/roads/default/grid/{z}/{y}/{x}.png')")
        => ["wmts http://a.test/wmts/1.0.0/WMTSCapabilities.xml", "wmts http://b.test/wmts/best/1.0.0/WMTSCapabilities.xml",
            "wmts http://c.test/1.0.0/WMTSCapabilities.xml"];
    the_tiles_of_a_whole_ogc_api_reduce_to_its_root:
        script("new ol.source.OGCVectorTile({url: 'http://a.test/api/tiles/Grid'}); new ol.source.OGCMapTile({url: 'http://b.test/api/map/tiles/Grid'})")
        => ["ogcapi http://a.test/api", "ogcapi http://b.test/api"];
}
