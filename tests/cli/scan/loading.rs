//! How a page gets to the file that holds the address.

use super::{script, services_of};

const ONE: [&str; 1] = ["wms http://a.test/maps"];
const USE: &str = "L.tileLayer.wms('http://a.test/maps')";
const LAYERS: &str = r#"{"layers": [{"type": "wms", "url": "http://a.test/maps"}]}"#;

sites! {
    es_modules_are_imported:
        "<script type=module src=js/main.js></script>",
        "js/main.js" = "import home, {name} from './where.js'; L.tileLayer.wms(home + name)",
        "js/where.js" = "export default 'http://a.test/'; export const name = 'maps'" => ONE;
    an_import_map_is_obeyed:
        r#"<script type=importmap>{"imports": {"view": "./js/view.js"}}</script><script type=module>import 'view'</script>"#,
        "js/view.js" = USE => ONE;
    amd_modules_are_loaded:
        "<script src=require.js data-main=js/main></script>",
        "js/main.js" = "require(['where'], function (where) { L.tileLayer.wms(where.home + 'maps') })",
        "js/where.js" = "define({home: 'http://a.test/'})" => ONE;
    a_dojo_package_is_found_from_the_pages_address:
        r"<script>dojoConfig = {packages: [{name: 'view', location: location.pathname.replace(/\/[^/]*$/, '') + '/js'}]};
            require(['esri/map', 'view'])</script>",
        "js/main.js" = USE => ONE;
    a_lazy_chunk_of_webpack_is_named_from_its_table:
        "<script src=js/main.js></script>",
        "js/main.js" = "(() => { var m = {}, c = {};
            function r(id) { var d = c[id]; if (void 0 !== d) return d.exports; var e = c[id] = {exports: {}};
                return m[id](e, e.exports, r), e.exports }
            r.u = id => 'js/' + id + '.' + {7: 'aa', 8: 'bb'}[id] + '.js'; r.p = '/app/';
            self.webpackChunkapp = []; r.e(8).then(r.bind(r, 41)) })()",
        "js/8.bb.js" = "self.webpackChunkapp.push([[8], {40: (m, e, r) => { r.d(e, {Z: () => h}); const h = 'http://a.test/' },
            41: (m, e, r) => { var w = r(40); new x({url: w.Z + 'maps', params: {LAYERS: 'x'}}) }}])" => ONE;
    a_bundle_of_browserify_is_linked:
        script("run({1: [function (require) { L.tileLayer.wms(require('./c').u + '/maps') }, {'./c': 2}],
            2: [function (require, module) { module.exports = {u: 'http://a.test'} }, {}]})") => ONE;
    a_script_that_a_script_writes_is_loaded:
        script(r#"document.write('<scr' + 'ipt src="js/v.js"></scr' + 'ipt>')"#), "js/v.js" = USE => ONE;
    a_lazy_route_of_vite_or_angular_is_imported:
        "<script type=module src=assets/index-1.js></script>",
        "assets/index-1.js" = "const routes = [{path: '/wms', component: () => p(() => import('./Map-2.js'), [])}]",
        "assets/Map-2.js" = USE => ONE;
    a_script_element_made_by_a_script_is_loaded:
        script("var s = document.createElement('script'); s.src = 'more/' + 'view.js'; document.head.append(s)"),
        "more/view.js" = USE => ONE;
    a_frame_is_read: "<iframe src=inner/map.html></iframe>", "inner/map.html" = &script(USE) => ONE;
    a_frames_own_document_is_read: format!("<iframe srcdoc=\"{}\"></iframe>", script(USE).replace('<', "&lt;")) => ONE;
    data_attributes_are_read: "<div data-url='http://a.test/maps' data-type=wms></div>" => ONE;
    inline_json_is_read: format!("<script id=__NEXT_DATA__ type=application/json>{LAYERS}</script>") => ONE;
    a_config_is_named_by_the_default_of_a_parameter:
        script("var name = new URLSearchParams(location.search).get('c') || 'town'; $.getJSON('conf/' + name + '.json', show)"),
        "conf/town.json" = LAYERS => ONE;
    a_config_is_loaded_by_a_page_that_shows_no_other_sign_of_a_map:
        "<script>fetch('data/config.json').then(r => r.json()).then(start)</script>", "data/config.json" = LAYERS => ONE;
    an_xml_config_fills_its_own_placeholder:
        script("$.get('map.xml')"),
        "map.xml" = "<map home='http://a.test'><layer type='wms' url='{home}/maps'/></map>" => ONE;
    a_syntax_error_loses_neither_other_scripts_nor_plain_addresses:
        script("var a = 'http://a.test/geoserver/wms' )))") + &script(USE)
        => ["wms http://a.test/geoserver/wms", "wms http://a.test/maps"];
    template_tags_left_by_a_server_are_passed_over: script(&format!("var zoom = <?= $zoom ?>; {USE}")) => ONE;
    an_attribute_may_hold_a_config_that_is_not_strict_json:
        r#"<div data-config="{'layers': [{type: 'wms', url: 'http://a.test/maps'}]}"></div>"# => ONE;
    data_streamed_to_a_react_page_is_read:
        r#"<script>self.__next_f.push([1, "4:I[7]\n5:[\"$\", {\"type\": \"wms\", \"url\": \"http://a.test/maps\"}]\n"])</script>"# => ONE;
    an_island_loads_its_component:
        "<script>import(island.url)</script><an-island component-url='/app/Map.js'></an-island>", "Map.js" = USE => ONE;
    a_widget_s_options_may_be_the_id_of_a_module:
        script("dojoConfig = {packages: [{name: 'config', location: 'js/config'}]}; widgets = {base: {options: 'config/base'}}"),
        "js/config/base.js" = "define({url: 'http://a.test/wms'})" => ["wms http://a.test/wms"];
    dojo_loads_the_dependencies_in_its_attribute:
        r#"<script src=//js.arcgis.com/3.9/ data-dojo-config="paths: {town: '/app/js'}, deps: ['town/map']"></script>"#,
        "js/map.js" = "dojo.require('town.layers')",
        "js/layers.js" = "u = 'http://a.test/wms'" => ["wms http://a.test/wms"];
    an_amd_module_may_ask_for_others_where_it_needs_them:
        "<script src=require.js data-main=js/main></script>",
        "js/main.js" = "define(function (require) { L.tileLayer.wms(require('./hosts').maps) })",
        "js/hosts.js" = "define({maps: 'http://a.test/maps'})" => ["wms http://a.test/maps"];
    ext_loads_classes_by_their_names:
        script("Ext.application({name: 'Town', controllers: ['Map']})"),
        "app/controller/Map.js" = "Ext.define('Town.controller.Map', {requires: ['Ext.Panel', 'Town.view.map.Panel']})",
        "app/view/map/Panel.js" = "new OpenLayers.Layer.WMS('a', 'http://a.test/maps')" => ["wms http://a.test/maps"];
    a_script_named_like_a_library_that_is_loaded_already_is_the_site_s_own:
        "<script src=lib/ol.js></script><script src=js/openlayers.js></script>",
        "lib/ol.js" = "u = 'http://b.test/wms'",
        "js/openlayers.js" = "new ol.source.TileWMS({url: 'http://a.test/maps'})" => ["wms http://a.test/maps"];
    a_site_s_own_script_may_be_named_like_a_build_of_a_library:
        "<script src=js/leaflet-custom.js></script><script src=js/jquery.custom.js></script>",
        "js/leaflet-custom.js" = USE, "js/jquery.custom.js" = "L.tileLayer.wms('http://b.test/maps')"
        => ["wms http://a.test/maps", "wms http://b.test/maps"];
    a_second_build_of_a_library_is_the_site_s_own:
        "<script src=lib/leaflet.js></script><script src=js/leaflet-mobile.min.js></script>",
        "js/leaflet-mobile.min.js" = USE => ONE;
    an_amd_name_that_ends_in_js_lies_beside_the_page:
        "<script src=require.js data-main=js/main></script>",
        "js/main.js" = "require(['town/view.js'])", "town/view.js" = USE => ONE;
    a_yaml_config_is_read:
        script("fetch('town.yml').then(r => r.text()).then(t => jsyaml.load(t).all.forEach(it => L.tileLayer.wms(it.at)))"),
        "town.yml" = "base: &base http://a.test/maps # ours\nall:\n  - {name: roads, at: *base}\n" => ONE;
    a_yaml_config_speaks_for_itself:
        script("start({from: 'town.yaml'})"), "town.yaml" = "- type: wms\n  url: 'http://a.test/maps'\n" => ONE;
    a_csv_config_is_read:
        script("d3.csv('town.csv').then(rows => rows.forEach(row => L.tileLayer.wms(row.at)))"),
        "town.csv" = "name;at\n\"Roads; main\";http://a.test/maps\n" => ONE;
    a_csv_config_speaks_for_itself:
        script("Papa.parse('town.csv', {download: true})"), "town.csv" = "name,type,url\nroads,wms,http://a.test/maps\n" => ONE;
    a_table_of_data_that_is_only_named_is_not_read:
        script("link.href = 'counts.csv'"), "counts.csv" = "name,type,url\nroads,wms,http://a.test/maps\n" => [];
    a_script_in_the_site_s_own_folder_is_no_library:
        "<script src=src/dojo.js></script><script>require(['town/view'])</script>",
        "src/dojo.js" = "dojoConfig = {packages: [{name: 'town', location: '/app/js'}]}", "js/view.js" = USE => ONE;
}

#[test]
fn a_page_in_a_legacy_charset_is_decoded() {
    let page = format!("<meta charset=windows-1251>{}", script("L.tileLayer.wms('http://a.test/лес')"));
    let found = services_of(encoding_rs::WINDOWS_1251.encode(&page).0, &[]);
    assert_eq!(found, ["wms http://a.test/%D0%BB%D0%B5%D1%81"]);
}

#[test]
fn many_chunks_are_all_read_once_one_of_them_shows_a_map() {
    let imports: String = (0..150).map(|number| format!("() => import('./c{number}.js'),")).collect();
    let main = format!("export default [{imports}]");
    let files = [("main.js", main.as_str()), ("c3.js", "new ol.Map()"), ("c149.js", USE)];
    assert_eq!(services_of("<script type=module src=main.js></script>", &files), ONE);
}
