//! All recipes for one layer.

use ogc::{BBox, Drawing};
use serde::Serialize;
use store::{StoredLayer, StoredService};
use url::Url;

use super::frame::Frame;
use super::{gdal, qgis};
use crate::preview::proven_drawing;

const SAMPLE_PIXELS: u32 = 768;

#[derive(Default, Serialize)]
pub struct ClientRecipes {
    /// A request for a picture of the layer.
    pub map_url: Option<Url>,
    /// The name under which GDAL or OGR opens it; across the antimeridian, its western part.
    pub gdal_source: Option<String>,
    pub gdal_command: Option<String>,
    pub python: Option<String>,
    /// Why the command saves less than was asked for.
    #[serde(skip)]
    pub shortfall: Option<String>,
    #[serde(skip)]
    pub qgis_layer: Option<String>,
}

/// What of a layer is wanted.
#[derive(Clone, Copy, Default)]
pub struct RecipeChoice<'a> {
    /// One of its valid times, as [`crate::time_step`] gives it.
    pub time: Option<&'a str>,
    pub area: Option<BBox>,
}

pub fn client_recipes(service: &StoredService, stored: &StoredLayer, choice: RecipeChoice<'_>) -> ClientRecipes {
    if service.endpoint.kind.is_data() {
        return super::data::recipes(service, stored, choice.area);
    }
    let mut drawing = proven_drawing(service, stored).filter(Drawing::is_raster);
    if let (Some(drawing), Some(step)) = (&mut drawing, choice.time) {
        drawing.set_time(step);
    }
    let frame = drawing.as_ref().map(|drawing| Frame::new(drawing, stored, choice.area));
    let drawn = drawing.as_ref().zip(frame.as_ref());
    let saving = match drawn {
        Some((drawing, frame)) => gdal::of_pictures(service, &stored.layer, drawing, frame),
        None => gdal::of_data(service, &stored.layer, choice.area),
    };
    ClientRecipes {
        map_url: drawn.and_then(|(drawing, frame)| sample(drawing, frame)),
        gdal_source: saving.as_ref().map(|saving| saving.source().into()),
        gdal_command: saving.as_ref().map(|saving| saving.command()),
        python: saving.as_ref().map(|saving| saving.python()),
        shortfall: frame.and_then(|frame| frame.shortfall),
        qgis_layer: qgis::layer_file(service, stored, drawing.as_ref()),
    }
}

fn sample(drawing: &Drawing<'_>, frame: &Frame) -> Option<Url> {
    Some(drawing.picture_near(frame.sample(SAMPLE_PIXELS), SAMPLE_PIXELS)?.url)
}
