//! How an address gets to its use. No address here gives itself away by its shape.

use super::script;

const ONE: [&str; 1] = ["wms http://a.test/maps"];
const TWO: [&str; 2] = ["wms http://a.test/east", "wms http://a.test/west"];

sites! {
    an_inner_variable_hides_an_outer_one:
        script("var u = 'http://a.test/other'; function f() { let u = 'http://a.test/maps'; L.tileLayer.wms(u) }") => ONE;
    a_reassigned_variable_has_its_last_value:
        script("var u = 'http://a.test/old'; u = 'http://a.test'; u += '/maps'; L.tileLayer.wms(u)") => ONE;
    templates_concat_join_and_replace_are_worked_out:
        script("const host = ['a', 'test'].join('.'), u = `http://${host}`.concat('/', 'NAME');
            L.tileLayer.wms(u.replace('NAME', 'maps'))") => ONE;
    a_url_object_resolves_against_its_base:
        script("L.tileLayer.wms(new URL('../maps', 'http://a.test/x/y').href)") => ONE;
    members_and_destructuring_are_followed:
        script("const c = {all: [{at: 'http://a.test/maps'}]}; const {all: [{at}]} = c; L.tileLayer.wms(at)") => ONE;
    a_loop_visits_each_row_of_a_table:
        script("var rows = [['east', 1], ['west', 2]];
            for (var i = 0; i < rows.length; i++) L.tileLayer.wms('http://a.test/' + rows[i][0])") => TWO;
    a_list_of_years_is_mapped_into_paths:
        script("[2019, 2020].map(year => L.tileLayer.wms(`http://a.test/cover${year}`))")
        => ["wms http://a.test/cover2019", "wms http://a.test/cover2020"];
    a_long_table_of_names_is_followed_to_its_end:
        script("const on = {a: 0, b: 0, c: 0, d: 0, e: 0, east: 1, west: 1};
            Object.keys(on).forEach(name => { if (name.length > 1) L.tileLayer.wms('http://a.test/' + name) })") => TWO;
    a_wrapper_is_followed_from_each_call_site:
        script("function add(name) { return L.tileLayer.wms(base + name) }
            var base = 'http://a.test/'; add('east'); add('west')") => TWO;
    class_fields_reach_methods:
        script("class View { base = 'http://a.test/'; show() { L.tileLayer.wms(this.base + 'maps') } }") => ONE;
    every_branch_of_a_condition_counts:
        script("var side = isEast() ? 'east' : 'west'; L.tileLayer.wms('http://a.test/' + side)") => TWO;
    the_pages_own_host_takes_another_port:
        script("L.tileLayer.wms(location.protocol + '//' + window.location.hostname + ':8080/maps')")
        => ["wms http://site.test:8080/maps"];
    a_pattern_is_applied_to_the_pages_path:
        script(r"L.tileLayer.wms(location.pathname.replace(/\/[^\/]*$/, '') + '/maps')") => ["wms http://site.test/app/maps"];
    globals_cross_scripts:
        "<script src=a.js></script><script src=b.js></script>",
        "a.js" = "window.App = window.App || {}; App.home = 'http://a.test';",
        "b.js" = "$(function () { L.tileLayer.wms(App.home + '/maps') })" => ONE;
    a_response_is_followed_through_promises:
        script("async function start() { const c = await (await fetch('site.json')).json(); L.tileLayer.wms(c.home + '/maps') }"),
        "site.json" = r#"{"home": "http://a.test"}"# => ONE;
    a_components_state_reaches_its_methods:
        script("new Vue({data: () => ({gisHome: 'http://a.test'}), methods: {show() { L.tileLayer.wms(this.gisHome + '/maps') }}})") => ONE;
    a_vue_components_data_and_methods_share_one_this:
        script("c = {data() { return {base: 'http://a.test', at: 'maps'} }, mounted() { this.show() },
            methods: {show() { L.tileLayer.wms(this.base + '/' + this.at) }}}") => ONE;
    a_method_of_an_injected_service_is_found_by_its_name:
        script("class View { constructor(s) { this.s = s } start() { L.tileLayer.wms(this.s.addressOf('maps')) } }
            class Where { constructor() { this.base = 'http://a.test' } addressOf(name) { return this.base + '/' + name } }") => ONE;
    a_class_compiled_by_babel_keeps_its_methods:
        script("function A() { this.h = 'http://a.test/' } helper(A, [{key: 'u', value: function (n) { return this.h + n }},
            {key: 's', value: function () { L.tileLayer.wms(this.u('maps')) }}])") => ONE;
    a_subclass_takes_what_its_library_class_takes:
        script("var A = L.WMS.Source.extend({}); new A('http://a.test/east');
            class B extends L.TileLayer.WMS {} new B('http://a.test/west')") => TWO;
    a_librarys_template_is_filled: script("L.tileLayer.wms(L.Util.template('http://a.test/{w}', {w: 'maps'}))") => ONE;
    a_clients_base_goes_before_its_requests:
        script("axios.create({baseURL: 'http://a.test/'}).get('/maps', {params: {service: 'WMS'}})") => ONE;
    values_are_read_from_the_markup:
        script("L.tileLayer.wms($('#at').val() + 'east'); L.tileLayer.wms(box.dataset.homeBase + 'west')")
            + "<input type=hidden id=at value='http://a.test/'><div data-home-base='http://a.test/'>" => TWO;
    an_event_handler_passes_its_argument:
        script("function show(name) { L.tileLayer.wms('http://a.test/' + name) }")
            + "<button onclick=\"show('east')\"></button><a href=\"javascript:show('west')\">West</a>" => TWO;
    a_proxy_is_unwrapped:
        script("L.tileLayer.wms('/proxy.php?url=' + encodeURIComponent('http://a.test/maps'))") => ONE;
    a_map_file_among_the_parameters_joins_the_address:
        script("L.tileLayer.wms('http://a.test/cgi-bin/mapserv', {map: '/data/soil.map', layers: 'a'})")
        => ["wms http://a.test/cgi-bin/mapserv?map=/data/soil.map"];
    a_subdomain_placeholder_is_filled:
        script("L.tileLayer.wms('http://{s}.a.test/maps', {subdomains: ['m1', 'm2']})") => ["wms http://m1.a.test/maps"];
    an_unknown_ending_of_the_path_is_not_guessed:
        script("L.tileLayer.wms('http://a.test/geoserver/' + prompt() + '/wms')") => [];
    a_map_object_is_a_table:
        script("m = new Map([['e', 'http://a.test/east'], ['w', 'http://a.test/west']]); L.tileLayer.wms(m.get(side))") => TWO;
    a_component_s_props_have_their_defaults:
        script("c = {props: {at: {default: 'http://a.test/maps'}}, mounted() { L.tileLayer.wms(this.at) }}") => ONE;
    the_query_of_an_address_can_be_set:
        script("u = new URL('http://a.test/maps'); u.search = new URLSearchParams({service: 'WMS'})") => ONE;
    numbered_placeholders_are_filled:
        script("fetch('http://a.test' + '/rest/services/{0}/MapServer/1/query?at={1}'.format('roads', at))")
        => ["arcgis http://a.test/rest/services/roads/MapServer"];
    sprintf_fills_its_placeholders_in_turn:
        script("fetch(sprintf('http://a.test/rest/services/%s/MapServer/%s', 'roads', id))")
        => ["arcgis http://a.test/rest/services/roads/MapServer"];
    angularjs_injects_constants_by_name:
        script("app.constant('HOST', 'http://a.test'); app.controller('a', function ($scope, HOST) { L.tileLayer.wms(HOST + '/a') });
            app.factory('b', ['$http', 'HOST', function (e, t) { L.tileLayer.wms(t + '/b') }])")
        => ["wms http://a.test/a", "wms http://a.test/b"];
    one_of_several_numbered_hosts_stands_for_all:
        script("a = 'http://t' + pick() + '.a.test/wmts?service=WMTS'; b = 'http://{switch:x,y}.b.test/wms'")
        => ["wms http://x.b.test/wms", "wmts http://t0.a.test/wmts"];
    a_layer_that_is_named_after_a_kind_may_be_given_its_address_later:
        script("wmsLayer.url = 'http://a.test/maps'; request.url = 'http://a.test/news'") => ["wms http://a.test/maps"];
    the_parts_of_one_row_are_joined_only_to_each_other:
        script("var rows = [{h: 'http://a.test', p: '/east'}, {h: 'http://b.test', p: '/west'}];
            var row = rows.find(wanted), base = row.h + '/x'; L.tileLayer.wms(base + row.p)")
        => ["wms http://a.test/x/east", "wms http://b.test/x/west"];
    a_row_that_is_looked_up_twice_is_the_same_row:
        script("var rows = [{h: 'http://a.test', p: '/east'}, {h: 'http://b.test', p: '/west'}];
            L.tileLayer.wms(rows[chosen].h + rows[chosen].p)") => ["wms http://a.test/east", "wms http://b.test/west"];
    the_values_of_one_branch_are_joined_only_to_each_other:
        script("var h = 'http://a.test', p = '/1'; if (x) { h = 'http://b.test'; p = '/2' } else if (y) { h = 'http://c.test'; p = '/3' }
            L.tileLayer.wms(h + p)") => ["wms http://a.test/1", "wms http://b.test/2", "wms http://c.test/3"];
    the_values_of_one_case_are_joined_only_to_each_other:
        script("switch (x) { case 1: h = 'http://a.test'; p = '/1'; break; default: h = 'http://b.test'; p = '/2' }
            L.tileLayer.wms(h + p)") => ["wms http://a.test/1", "wms http://b.test/2"];
    a_variable_has_one_value_throughout_an_address:
        script("var side = x ? 'east' : 'west'; L.tileLayer.wms(`http://a.test/${side}/${side}`)")
        => ["wms http://a.test/east/east", "wms http://a.test/west/west"];
    choices_that_are_made_apart_are_all_combined:
        script("L.tileLayer.wms((x ? 'http://a.test' : 'http://b.test') + (y ? '/1' : '/2'))")
        => ["wms http://a.test/1", "wms http://a.test/2", "wms http://b.test/1", "wms http://b.test/2"];
    a_question_mark_within_a_value_stays_and_one_before_a_parameter_goes:
        script("L.tileLayer.wms('http://a.test/x?map=which?roads.map'); L.tileLayer.wms('http://b.test/x?map=a.map?layers=a')")
        => ["wms http://a.test/x?map=which?roads.map", "wms http://b.test/x?map=a.map"];
}
