//! Asking one layer what lies at a point: by a query where it takes one, else by the colour of its picture.

use std::time::Instant;

use fetch::{Fetcher, Purpose, Request, Response};
use ogc::{BBox, Drawing, Kind, PIXEL_METRES, Place, Way, with_parameters};
use secrets::mask_addresses;
use url::Url;

use super::answer::{self, Answer};
use super::files::FileReader;
use super::meaning::{by_colour, classified, no_data, without_class};
use super::{Compared, Degrees, MERCATOR_LATITUDES, Reading};
use crate::picture::{is_missing_tile, picture_request, read_image};
use crate::preview::{pixel_at, proven_drawing};
use crate::{Failure, feature_info, in_turn};

/// Odd, so that one pixel has the point at its middle.
const SIDE: u32 = 33;
/// Servers answer with any cell within some pixels of the point, and from a coarser copy if the pixels are large. With
/// pixels far smaller than any map's cells, the answer is the cell under the point.
const CLOSE_PIXEL_METRES: f64 = 0.02;
/// For a layer of unknown resolution that shows nothing so close up.
const USUAL_PIXEL_METRES: f64 = 2.0;
const MAX_ANSWER_BYTES: usize = 4 << 20;
/// After so many in a row, a server is left in peace.
const MAX_FAILURES: u32 = 3;

pub struct Sampler<'a> {
    fetcher: &'a Fetcher,
    compared: &'a Compared,
    files: FileReader<'a>,
    deadline: Option<Instant>,
    failures: u32,
    last_failure: String,
    /// Once a layer has answered close up, an empty answer means that it has nothing there.
    answers_close_up: bool,
    /// Once it has answered a query, its pictures need not be tried.
    answers_queries: bool,
    is_queried_in_degrees: bool,
}

impl<'a> Sampler<'a> {
    pub fn new(fetcher: &'a Fetcher, compared: &'a Compared, layers: usize, deadline: Option<Instant>) -> Self {
        Self {
            fetcher,
            compared,
            files: FileReader::new(fetcher, compared, layers),
            deadline,
            failures: 0,
            last_failure: String::new(),
            answers_close_up: false,
            answers_queries: false,
            is_queried_in_degrees: false,
        }
    }

    pub async fn read(&mut self, point: Degrees) -> Reading {
        let layer = self.compared.key();
        let (lon, lat) = point;
        // The box of a bare template is only what some map showed of it.
        let extent = self
            .compared
            .layer
            .layer
            .bbox
            .filter(|_| self.compared.service.endpoint.kind != Kind::Xyz)
            .unwrap_or(BBox::WORLD);
        if !extent.intersects(&BBox { west: lon, south: lat, east: lon, north: lat }) {
            return Reading { layer, ..without_class("the point lies outside the layer") };
        }
        Reading {
            layer,
            ..self.ask_in_time(point).await.unwrap_or_else(|why| Reading { failed: true, ..without_class(&why) })
        }
    }

    async fn ask_in_time(&mut self, point: Degrees) -> Result<Reading, String> {
        if self.failures >= MAX_FAILURES {
            return Err(format!("not asked, after {MAX_FAILURES} failures in a row: {}", self.last_failure));
        }
        let too_late = || "time ran out; ask again for these points".to_owned();
        let answer = match self.deadline {
            Some(deadline) if deadline <= Instant::now() => return Err(too_late()),
            Some(deadline) => {
                tokio::time::timeout_at(deadline.into(), self.ask(point)).await.map_err(|_| too_late())?
            }
            None => self.ask(point).await,
        };
        self.failures = if answer.is_ok() { 0 } else { self.failures + 1 };
        answer.map_err(|failure| {
            self.last_failure = mask_addresses(&failure.to_string());
            self.last_failure.clone()
        })
    }

    async fn ask(&mut self, point: Degrees) -> Result<Reading, Failure> {
        let Compared { service, layer, time } = self.compared;
        if let Some(source) = layer.layer.source.as_ref().filter(|_| service.endpoint.kind.is_data()) {
            return self.files.read(source, point).await;
        }
        if let Some(url) = self.arcgis_query(point) {
            let answer = self.query(url).await?;
            return Ok(classified(layer, answer).unwrap_or_else(no_data));
        }
        let Some(mut drawing) = proven_drawing(service, layer) else { return Ok(no_data()) };
        time.iter().for_each(|step| drawing.set_time(step));
        if drawing.crs.code == 3857 && point.1.abs() > MERCATOR_LATITUDES {
            return Ok(without_class("the layer's maps do not reach so near to the pole"));
        }
        let scale = |metres: f64| Drawing::nearest_scale(&layer.layer, metres / PIXEL_METRES);
        let close = scale(CLOSE_PIXEL_METRES);
        if let Some(reading) = self.look(&drawing, Place { centre: point, scale: close }).await? {
            self.answers_close_up = true;
            return Ok(with_warning(reading, close));
        }
        // A style or a cache may end at a scale that the description does not give.
        let further = scale(layer.tags.cover.resolution.map_or(USUAL_PIXEL_METRES, |metres| metres / 2.0));
        if self.answers_close_up || further <= close {
            return Ok(no_data());
        }
        let reading = self.look(&drawing, Place { centre: point, scale: further }).await?;
        Ok(reading.map_or_else(no_data, |reading| with_warning(reading, further)))
    }

    /// `None` where the layer has nothing there, at that scale.
    async fn look(&mut self, drawing: &Drawing<'_>, place: Place) -> Result<Option<Reading>, Failure> {
        let answer = self.query_at(drawing, place).await?;
        // Many servers say that something is there, and keep its fields to themselves.
        self.answers_queries |= answer.has_fields;
        if self.answers_queries {
            return Ok(classified(&self.compared.layer, answer));
        }
        let picture = drawing.picture_at(place, SIDE).filter(|_| drawing.is_readable());
        let Some((picture, spot)) = picture.zip(drawing.crs.project(place.centre)) else { return Ok(None) };
        let response = self.fetch(picture_request(picture.url, Purpose::Service)).await?;
        if drawing.tile_matrix_set().is_some() && response.status != 403 && is_missing_tile(&response) {
            return Ok(None);
        }
        let pixel = pixel_at(&read_image(&response).await?, picture.bounds, spot).filter(|pixel| pixel[3] > 0);
        Ok(pixel.map(|pixel| by_colour(&self.compared.layer, [pixel[0], pixel[1], pixel[2]])))
    }

    /// MapServer finds nothing in a raster in degrees when it is asked in metres, so an empty answer is asked again.
    async fn query_at(&mut self, drawing: &Drawing<'_>, place: Place) -> Result<Answer, Failure> {
        let kind = self.compared.service.endpoint.kind;
        let address = |drawing: &Drawing<'_>| drawing.info_url(drawing.window(place, SIDE)?, SIDE);
        let own = address(drawing).filter(|_| drawing.tile_matrix_set().is_none() || kind == Kind::ArcGis);
        let Some(own) = own else { return Ok(Answer::default()) };
        if !self.is_queried_in_degrees {
            let answer = self.query(own).await?;
            if answer.has_fields || kind != Kind::Wms || drawing.crs.is_geographic() {
                return Ok(answer);
            }
        }
        // In this version no server takes the axes in the wrong order.
        let way = Way { system: Some("EPSG:4326".into()), version: Some("1.1.1".into()), ..drawing.way().clone() };
        let in_degrees = drawing.in_way(&way).filter(|it| it.crs.is_geographic());
        let Some(url) = in_degrees.as_ref().and_then(address) else { return Ok(Answer::default()) };
        let answer = match self.query(url).await {
            Err(_) if !self.is_queried_in_degrees => Answer::default(),
            answer => answer?,
        };
        self.is_queried_in_degrees |= answer.has_fields;
        Ok(answer)
    }

    /// Image and feature services take a point as it is, and answer from their full data.
    fn arcgis_query(&self, (lon, lat): Degrees) -> Option<Url> {
        let endpoint = Some(&self.compared.service.endpoint).filter(|endpoint| endpoint.kind == Kind::ArcGis)?;
        let geometry = format!(r#"{{"x":{lon},"y":{lat},"spatialReference":{{"wkid":4326}}}}"#);
        let common = [("geometry", &*geometry), ("geometryType", "esriGeometryPoint"), ("returnGeometry", "false")];
        let (path, own) = match endpoint.url.path().rsplit('/').next()?.to_lowercase().as_str() {
            "imageserver" => ("identify".into(), ("returnCatalogItems", "false")),
            "featureserver" => (format!("{}/query", self.compared.layer.layer.name.as_deref()?), ("outFields", "*")),
            _ => return None,
        };
        let time = self.compared.time.as_deref().and_then(ogc::arcgis_time);
        let time = time.as_deref().map(|time| ("time", time));
        Some(with_parameters(&endpoint.below(&path), &[&common[..], &[own, ("f", "json")], time.as_slice()].concat()))
    }

    async fn query(&self, url: Url) -> Result<Answer, Failure> {
        let request = Request { max_bytes: MAX_ANSWER_BYTES, ..Request::new(url, Purpose::Service) };
        let response = self.fetch(request).await?.successful()?;
        // A page that names no field is followed by a request for the picture, which tells whether the server works.
        in_turn(|| Ok(answer::read(&feature_info::read(&feature_info::text_of(&response)?, Some("text/html"))?.lines)))
            .await
    }

    async fn fetch(&self, request: Request) -> Result<Response, Failure> {
        self.fetcher.heed_crawl_delay(&request.url).await;
        Ok(self.fetcher.fetch_patiently(&request).await?)
    }
}

/// Servers look some pixels around the point, so an answer at a coarse scale may be that of a neighbouring cell.
fn with_warning(reading: Reading, scale: f64) -> Reading {
    let is_close = scale * PIXEL_METRES <= 2.0 * CLOSE_PIXEL_METRES;
    let warning = || format!("read at 1:{scale:.0}, since the layer shows nothing closer up");
    Reading { reason: reading.reason.or_else(|| (!is_close).then(warning)), ..reading }
}
