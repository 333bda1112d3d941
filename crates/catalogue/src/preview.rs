//! Web Mercator tiles, legends and feature info of a catalogued layer, whatever system its service draws in.
//! Every request is built from the catalogue, and every image is encoded anew, so nothing is merely relayed.

use std::io::Cursor;

use base64::prelude::{BASE64_STANDARD, Engine};
use fetch::{FetchError, Fetcher, Purpose, Request, Response};
use image::{ImageFormat, Rgba, RgbaImage};
use ogc::{BBox, Bounds, Crs, Drawing, Kind, ReadError, WebTile, with_parameters};
use serde::Serialize;
use serde_json::Value;
use store::{State, StoredLayer, StoredService};
use tokio::task::block_in_place;
use url::Url;

use crate::feature_info::{self, cut_short};
use crate::picture::{SIZE, decode, is_blank, is_missing_tile, picture_request, read_image};
use crate::{Failure, NoSuchTime, time_step};

const MAX_TEXT_BYTES: usize = 4 << 20;
pub(crate) const MAX_LEGEND_ENTRIES: usize = 200;
const MAX_LEGEND_PIXELS: u32 = 4 << 20;

#[derive(Debug, thiserror::Error)]
pub enum PreviewError {
    #[error("this layer offers no {0}")]
    NotOffered(&'static str),
    #[error("there is no such tile")]
    NoSuchTile,
    #[error("the file has no such range of bytes")]
    NoSuchRange,
    #[error(transparent)]
    NoSuchTime(#[from] NoSuchTime),
    #[error("the place is not on the globe; give lon from -180 to 180, lat from -90 to 90, and a span above 0")]
    NoSuchPlace,
    #[error("the legend did not load ({})", .0.cause())]
    NoLegend(Failure),
    #[error(transparent)]
    Service(#[from] Failure),
}

/// What a preview of a layer can do.
pub struct Offer {
    pub medium: Medium,
    /// The first and the last level at which there are vector tiles.
    pub zooms: Option<(u8, u8)>,
    /// Whether a MapLibre style says how to draw it.
    pub is_styled: bool,
}

/// In what form the browser gets a layer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Medium {
    Pictures,
    VectorTiles,
    GeoJson,
    Kml,
    FlatGeobuf,
    /// Only its box is drawn.
    Footprint,
}

impl Medium {
    pub fn as_str(self) -> &'static str {
        ["pictures", "vector", "geojson", "kml", "flatgeobuf", "footprint"][self as usize]
    }
}

/// The layer in the way that last drew it, else in the plain way.
pub(crate) fn proven_drawing<'a>(service: &'a StoredService, layer: &'a StoredLayer) -> Option<Drawing<'a>> {
    let plain = Drawing::new(&service.endpoint, &service.about, &layer.layer)?;
    let proof = layer.trial.as_ref().and_then(|trial| trial.proof.as_ref());
    Some(proof.and_then(|proof| plain.in_way(&proof.way)).unwrap_or(plain))
}

/// `None` for a layer that gives no pictures.
pub fn offer(service: &StoredService, layer: &StoredLayer) -> Option<Offer> {
    if service.endpoint.kind.is_data() {
        return crate::data::offer(service, layer);
    }
    proven_drawing(service, layer).filter(Drawing::is_readable)?;
    Some(Offer { medium: Medium::Pictures, zooms: None, is_styled: false })
}

/// A whole legend, or one swatch and its label.
#[derive(Serialize)]
pub struct LegendEntry {
    /// A PNG in base 64.
    pub image: String,
    pub label: Option<String>,
}

pub struct Previewer<'a> {
    pub fetcher: &'a Fetcher,
    pub service: &'a StoredService,
    pub layer: &'a StoredLayer,
    pub time: Option<&'a str>,
}

impl Previewer<'_> {
    pub(crate) fn step(&self) -> Result<Option<String>, NoSuchTime> {
        self.time.map(|typed| time_step(self.service, self.layer, typed)).transpose()
    }

    fn drawing(&self) -> Result<Drawing<'_>, PreviewError> {
        let mut drawing = proven_drawing(self.service, self.layer)
            .filter(Drawing::is_readable)
            .ok_or(PreviewError::NotOffered("pictures"))?;
        if let Some(step) = self.step()? {
            drawing.set_time(&step);
        }
        Ok(drawing)
    }

    /// A PNG.
    pub async fn tile(&self, zoom: u8, x: u32, y: u32) -> Result<Vec<u8>, PreviewError> {
        let tile = WebTile::new(zoom, x, y).ok_or(PreviewError::NoSuchTile)?;
        if self.service.endpoint.kind.is_data() {
            let picture = self.picture_of_data(tile).await?;
            return Ok(block_in_place(|| png(&picture)));
        }
        let drawing = self.drawing()?;
        let mut canvas = RgbaImage::new(SIZE, SIZE);
        for bounds in self.visible(tile.bbox(), &drawing.crs).iter().filter_map(|area| drawing.crs.bounds_of(area)) {
            for picture in drawing.pictures(bounds, SIZE) {
                let response = self.fetch_picture(picture.url).await?;
                match read_image(&response).await {
                    Ok(image) => block_in_place(|| paint(tile, &mut canvas, &image, picture.bounds, &drawing.crs)),
                    Err(_) if drawing.tile_matrix_set().is_some() && self.is_gap(&response) => {}
                    Err(failure) => return Err(failure.into()),
                }
            }
        }
        Ok(block_in_place(|| png(&canvas)))
    }

    async fn fetch_picture(&self, url: Url) -> Result<Response, Failure> {
        Ok(self.fetcher.fetch(&picture_request(url, Purpose::Preview)).await?)
    }

    /// Status 403 means a missing tile only where others are known to draw.
    fn is_gap(&self, response: &Response) -> bool {
        let draws = self.layer.trial.as_ref().is_some_and(|trial| trial.state == State::Draws);
        is_missing_tile(response) && (response.status != 403 || draws)
    }

    /// What to ask for: a national system cannot hold a tile of half the world, so there it is cut to the layer.
    fn visible(&self, tile: BBox, crs: &Crs) -> Vec<BBox> {
        let parts = self.layer.layer.bbox.unwrap_or(BBox::WORLD).parts();
        let parts = parts.into_iter().filter(|part| part.intersects(&tile));
        if crs.is_cylindrical() {
            return parts.take(1).map(|_| tile).collect();
        }
        let cut = |part: BBox| BBox {
            west: part.west.max(tile.west),
            south: part.south.max(tile.south),
            east: part.east.min(tile.east),
            north: part.north.min(tile.north),
        };
        parts.map(cut).filter(|area| area.width() > 0.0 && area.height() > 0.0).collect()
    }

    pub async fn legend(&self) -> Result<Vec<LegendEntry>, PreviewError> {
        if self.service.endpoint.kind.is_data() {
            return self.legend_of_data().await;
        }
        let mut why_not = PreviewError::NotOffered("legend");
        let is_advertised = self.layer.layer.legend_url().is_some();
        let mut note = |failure: Failure| {
            let is_first = matches!(why_not, PreviewError::NotOffered(_));
            if is_first && (is_advertised || !denies_the_request(&failure)) {
                why_not = PreviewError::NoLegend(failure);
            }
        };
        for url in self.drawing()?.legend_urls() {
            match async { read_image(&self.fetch_picture(url).await?).await }.await {
                Ok(image) if image.width() * image.height() <= MAX_LEGEND_PIXELS && !is_blank(&image) => {
                    let image = BASE64_STANDARD.encode(block_in_place(|| png(&image)));
                    return Ok(vec![LegendEntry { image, label: None }]);
                }
                Ok(_) => {}
                Err(failure) => note(failure),
            }
        }
        let mut entries = Vec::new();
        if self.service.endpoint.kind == Kind::ArcGis {
            let url = with_parameters(&self.service.endpoint.below("legend"), &[("f", "json")]);
            match self.fetch_text(url).await {
                Ok(answer) => entries = block_in_place(|| swatches(&answer, self.layer.layer.name.as_deref())),
                Err(failure) => note(failure),
            }
        }
        if entries.is_empty() { Err(why_not) } else { Ok(entries) }
    }

    /// What the service says lies at a point, as lines of plain text with an empty one between two features.
    /// `degrees_across` is the width looked at.
    pub async fn info(&self, point: (f64, f64), degrees_across: f64) -> Result<Vec<String>, PreviewError> {
        if !(point.0.abs() <= 180.0 && point.1.abs() <= 90.0 && degrees_across > 0.0) {
            return Err(PreviewError::NoSuchPlace);
        }
        if self.service.endpoint.kind.is_data() {
            return crate::data::lines_at(self.client(), &self.layer.layer, point).await;
        }
        let drawing = self.drawing()?;
        // Near an edge of the globe, a wider picture would be cut and no longer centred on the point.
        let room = 2.0 * (180.0 - point.0.abs()).min(90.0 - point.1.abs());
        let extent = drawing.extent();
        let share = degrees_across.min(room) / extent.width().max(extent.height()).max(1e-6);
        let window = drawing.window(drawing.place(point, share.min(1.0), SIZE), SIZE);
        let url = window.and_then(|bounds| drawing.info_url(bounds, SIZE));
        let text = self.fetch_text(url.ok_or(PreviewError::NotOffered("feature info"))?).await?;
        let answer = block_in_place(|| feature_info::read(&text, drawing.info_format()))?;
        // A page that stands in for the whole server stands in for its pictures too, in whatever language.
        let picture = window.and_then(|bounds| drawing.pictures(bounds, SIZE).pop());
        if let Some(picture) = picture.filter(|_| answer.is_doubtful) {
            let response = self.fetch_picture(picture.url).await?;
            if ogc::xml::decode(&response.body, response.content_type()) == text {
                return Err(feature_info::notice().into());
            }
        }
        Ok(answer.lines)
    }

    /// Fails also for a report of trouble that comes with status 200.
    async fn fetch_text(&self, url: Url) -> Result<String, Failure> {
        let request = Request { max_bytes: MAX_TEXT_BYTES, ..Request::new(url, Purpose::Preview) };
        let response = self.fetcher.fetch(&request).await.and_then(Response::successful)?;
        block_in_place(|| feature_info::text_of(&response))
    }
}

/// Whether a server says that it has no such thing. One that wants a login, or does not answer, may well have it.
fn denies_the_request(failure: &Failure) -> bool {
    match failure {
        Failure::Fetch(FetchError::Status(status)) => matches!(status, 400 | 404 | 405 | 410 | 501),
        Failure::Read(error @ ReadError::Exception(_)) => !error.may_pass(),
        _ => false,
    }
}

/// Fills the empty pixels of `canvas` that `image` covers. The nearest pixel is taken, so class colours stay exact.
fn paint(tile: WebTile, canvas: &mut RgbaImage, image: &RgbaImage, bounds: Bounds, crs: &Crs) {
    let middle = |at: u32| (f64::from(at) + 0.5) / f64::from(SIZE);
    let project = |column, row| crs.project(tile.degrees(middle(column), middle(row)));
    let diagonal: Vec<_> = (0..SIZE).map(|at| project(at, at)).collect();
    let place = |column: u32, row: u32| match crs.is_cylindrical() {
        true => Some((diagonal[column as usize]?.0, diagonal[row as usize]?.1)),
        false => project(column, row),
    };
    for (column, row, pixel) in canvas.enumerate_pixels_mut().filter(|(_, _, pixel)| pixel[3] == 0) {
        *pixel = place(column, row).and_then(|point| pixel_at(image, bounds, point)).unwrap_or(*pixel);
    }
}

pub(crate) fn pixel_at(image: &RgbaImage, bounds: Bounds, (x, y): (f64, f64)) -> Option<Rgba<u8>> {
    let (across, down) = ((x - bounds[0]) / (bounds[2] - bounds[0]), (bounds[3] - y) / (bounds[3] - bounds[1]));
    let (column, row) = (across * f64::from(image.width()), down * f64::from(image.height()));
    (across >= 0.0 && down >= 0.0).then(|| image.get_pixel_checked(column as u32, row as u32).copied()).flatten()
}

pub(crate) fn png(image: &RgbaImage) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    // Only an empty image fails, and then there is nothing to show.
    let _ = image.write_to(&mut bytes, ImageFormat::Png);
    bytes.into_inner()
}

/// From an ArcGIS service's legend: the entries of one layer, or of all.
fn swatches(answer: &str, layer: Option<&str>) -> Vec<LegendEntry> {
    let json: Value = serde_json::from_str(answer).unwrap_or_default();
    let is_wanted = |own: &&Value| layer.is_none_or(|name| own["layerId"].as_i64() == name.parse().ok());
    let layers = json["layers"].as_array().into_iter().flatten().filter(is_wanted);
    let mut pixels_left = MAX_LEGEND_PIXELS;
    let swatch = |entry: &Value| {
        let image = decode(&BASE64_STANDARD.decode(entry["imageData"].as_str()?).ok()?)?;
        pixels_left = pixels_left.checked_sub(image.width() * image.height())?;
        Some(LegendEntry { image: BASE64_STANDARD.encode(png(&image)), label: entry["label"].as_str().map(cut_short) })
    };
    layers.filter_map(|own| own["legend"].as_array()).flatten().take(MAX_LEGEND_ENTRIES).map_while(swatch).collect()
}
