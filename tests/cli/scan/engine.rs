//! Addresses that only running the code reveals.

use super::{scan_site, script};

const ONE: [&str; 1] = ["wms http://a.test/maps"];
const BACKWARDS: &str =
    "function turn(text) { return text.split('').reverse().join('') } var u = turn('spam/tset.a//:ptth');";

sites! {
    an_address_is_decoded_by_running_the_script: script(&format!("{BACKWARDS} L.tileLayer.wms(u)")) => ONE;
    handlers_of_events_are_run:
        script(&format!("window.onload = () => {{ {BACKWARDS} $('#b').on('click', () => new ol.source.TileWMS({{url: u}})) }}")) => ONE;
    amd_callbacks_are_run: script(&format!("require(['esri/layers/WMSLayer'], A => {{ {BACKWARDS} new A(u) }})")) => ONE;
    an_obfuscated_script_is_run:
        script("var _0x1 = ['smw', 'reyaLelit', 'spam/tset.a//:ptth'], _0x2 = i => [..._0x1[i ^ 1]].reverse().join('');
            L[_0x2(0)][_0x2(1)](_0x2(3))") => ONE;
    an_endless_script_does_not_stop_the_next:
        script("for (;;) {}") + &script("a = []; for (;;) a.push('x'.repeat(1e6) + a.length)")
            + &script(&format!("{BACKWARDS} L.tileLayer.wms(u)")) => ONE;
    the_engine_has_no_files:
        script(&format!("{BACKWARDS} if (typeof std.loadFile('site/index.html') != 'string') L.tileLayer.wms(u)"))
        => ONE;
}

#[test]
fn the_evidence_is_the_call_that_ran() {
    let found = scan_site(script(&format!("{BACKWARDS}\n\nL.tileLayer.wms(u, {{layers: 'roads'}})")), &[]).objects();
    assert_eq!((&found[0]["line"], &found[0]["rule"]), (&4.into(), &"run call tileLayer.wms".into()));
    assert_eq!(found[0]["code"], "L.tileLayer.wms(u, {layers: 'roads'})");
    assert_eq!(found[0]["layers"][0], "roads");
}
