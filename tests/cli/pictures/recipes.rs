//! What the recipes say. `bench/recipes.py` runs them in GDAL and QGIS.

use super::rig::*;
use crate::support::*;

/// The layer's page, or what lies below it.
fn page(checked: &Checked, rest: &str) -> String {
    let answer = Served::new(&checked.deepsonde).get(&format!("/layers/{}{rest}", checked.id()));
    assert_eq!(answer.status, 200, "{}", answer.body);
    answer.body
}

fn command(checked: &Checked, query: &str) -> String {
    let page = page(checked, query);
    let (_, rest) = page.split_once("<figcaption>GDAL").unwrap();
    rest.split_once("<code>").unwrap().1.split('<').next().unwrap().replace("&amp;", "&")
}

#[track_caller]
fn assert_says(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "\"{part}\" is missing from: {text}");
    }
}

#[test]
fn recipes_use_the_declared_version_the_way_that_worked_and_the_chosen_time_and_area() {
    let years = with(r#"<Dimension name="time" default="2020">2010/2020/P5Y</Dimension>"#);
    let checked = Checked::wms(&[(LAYER, &years)], |it| map_if(it.parameter("crs") == "EPSG:4326", exception("CRS")));
    let parts = ["VERSION=1.3.0", "CRS=EPSG:4326", "BBOX=50,11,50.5,12", "BBOXORDER=yxYX", "TIME=2015"];
    assert_says(&command(&checked, "?time=2015&bbox=11,40,20,50.5"), &parts);
    let file = page(&checked, "/qgis?time=2015");
    assert_says(&file, &["<authid>EPSG:4326</authid>", "<srsid>", "<proj4>+proj=longlat", "TIME%3D2015"]);

    let served = Served::new(&checked.deepsonde);
    served.refuses(&format!("/layers/{}?time=2016", checked.id()), 400, "no such time step");
    served.refuses(&format!("/layers/{}?bbox=0,0,1,1", checked.id()), 400, "within 10,50,12,51");
}

#[test]
fn a_layer_that_draws_only_close_up_is_saved_at_such_a_scale_and_the_page_says_so() {
    let limit = with("<MaxScaleDenominator>15000</MaxScaleDenominator>");
    let checked = Checked::wms(&[(LAYER, &limit)], |_| picture(GREEN));
    let command = command(&checked, "");
    let pixel: f64 = command.split_once("MINRESOLUTION=").unwrap().1.split('&').next().unwrap().parse().unwrap();
    assert!((pixel - 2.8).abs() < 0.01, "{command}");
    assert_says(&page(&checked, ""), &["saves 2048 pixels a side at 1:10000"]);
}

#[test]
fn the_parts_of_a_layer_across_the_antimeridian_are_joined() {
    let checked = Checked::wms(&[(">10<", ">177<"), (">12<", ">-178<")], |_| picture(GREEN));
    let command = command(&checked, "");
    assert_says(&command, &["gdalwarp", "-te 177 50 182 51"]);
    assert_eq!(command.matches("WMS:").count(), 2);
}

#[test]
fn a_coverage_is_saved_on_its_own_grid() {
    let description = r#"<Capabilities version="2.0.1"><CoverageSummary><CoverageId>soils</CoverageId></CoverageSummary></Capabilities>"#;
    let checked = Checked::at(Site::new(move |_| Reply::xml(description)), "/wcs?map=soils");
    assert_says(&page(&checked, "/qgis"), &["/wcs?map%3Dsoils"]);
    assert!(command(&checked, "").starts_with("gdal_translate 'WCS:"));
    assert_says(&command(&checked, "?bbox=10,50,11,51"), &["-projwin 10 51 11 50 -projwin_srs EPSG:4326"]);
}
