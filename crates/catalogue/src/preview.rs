//! Web Mercator tiles, legends and feature info of a catalogued layer, whatever system its service draws in.
//! Every request is built from the catalogue, and every image is encoded anew, so nothing is merely relayed.

use std::f64::consts::PI;
use std::io::Cursor;

use fetch::{Fetcher, Purpose, Request};
use image::{ImageFormat, RgbaImage};
use jiff::civil::Date;
use ogc::{BBox, Bounds, Crs, Dimension, Drawing};
use serde_json::Value;
use store::{StoredLayer, StoredService};
use tokio::task::block_in_place;

use crate::Failure;
use crate::picture::{fetch_image, is_blank};
use crate::trial::SIZE;

const MAX_ZOOM: u8 = 24;
const MAX_STEPS: usize = 200;
const MAX_INFO_BYTES: usize = 1 << 20;
const MAX_INFO_LINES: usize = 60;

#[derive(Debug, thiserror::Error)]
pub enum PreviewError {
    #[error("this layer offers no {0}")]
    NotOffered(&'static str),
    #[error("there is no such tile")]
    NoSuchTile,
    #[error("the service failed: {0}")]
    Service(#[from] Failure),
}

pub struct Previewer<'a> {
    pub fetcher: &'a Fetcher,
    pub service: &'a StoredService,
    pub layer: &'a StoredLayer,
    pub time: Option<&'a str>,
}

impl Previewer<'_> {
    fn drawing(&self) -> Result<Drawing<'_>, PreviewError> {
        let mut drawing = Drawing::new(&self.service.endpoint, &self.service.about, &self.layer.layer)
            .ok_or(PreviewError::NotOffered("pictures"))?;
        drawing.time = self.time;
        Ok(drawing)
    }

    /// A PNG.
    pub async fn tile(&self, zoom: u8, x: u32, y: u32) -> Result<Vec<u8>, PreviewError> {
        if zoom > MAX_ZOOM || x.max(y) >> zoom > 0 {
            return Err(PreviewError::NoSuchTile);
        }
        let degrees = |across: f64, down: f64| {
            let tiles = f64::from(1_u32 << zoom);
            (
                (f64::from(x) + across) / tiles * 360.0 - 180.0,
                (PI * (1.0 - 2.0 * (f64::from(y) + down) / tiles)).sinh().atan().to_degrees(),
            )
        };
        let ((west, north), (east, south)) = (degrees(0.0, 0.0), degrees(1.0, 1.0));
        let drawing = self.drawing()?;
        let mut images = Vec::new();
        for area in self.visible(BBox { west, south, east, north }, &drawing.crs) {
            for picture in drawing.crs.bounds_of(&area).map(|bounds| drawing.pictures(bounds, SIZE)).unwrap_or_default()
            {
                let image =
                    fetch_image(self.fetcher, picture.url, Purpose::Preview, drawing.tile_matrix_set().is_some())
                        .await?;
                images.extend(image.map(|image| (image, picture.bounds)));
            }
        }
        // The nearest pixel is taken, so that class colours stay exact.
        let colour = |column: u32, row: u32| {
            let share = |at: u32| (f64::from(at) + 0.5) / f64::from(SIZE);
            let point = images.first().and_then(|_| drawing.crs.project(degrees(share(column), share(row))))?;
            images.iter().find_map(|(image, bounds)| pixel_at(image, *bounds, point))
        };
        Ok(block_in_place(|| {
            png(&RgbaImage::from_fn(SIZE, SIZE, |column, row| colour(column, row).unwrap_or([0; 4].into())))
        }))
    }

    /// What to ask for: a national system cannot hold a tile of half the world, so there it is cut to the layer.
    fn visible(&self, tile: BBox, crs: &Crs) -> Vec<BBox> {
        let parts =
            self.layer.layer.bbox.unwrap_or(BBox::WORLD).parts().into_iter().filter(|part| part.intersects(&tile));
        if crs.code == 3857 || crs.is_geographic() {
            return parts.take(1).map(|_| tile).collect();
        }
        let cut = |part: BBox| {
            [part.west.max(tile.west), part.south.max(tile.south), part.east.min(tile.east), part.north.min(tile.north)]
        };
        parts.map(|part| cut(part).into()).collect()
    }

    /// A PNG.
    pub async fn legend(&self) -> Result<Vec<u8>, PreviewError> {
        for url in self.drawing()?.legend_urls() {
            if let Ok(Some(image)) = fetch_image(self.fetcher, url, Purpose::Preview, false).await
                && !is_blank(&image)
            {
                return Ok(png(&image));
            }
        }
        Err(PreviewError::NotOffered("legend"))
    }

    /// What the service says lies at a point, as lines of plain text. `degrees_across` is the width looked at.
    pub async fn info(&self, point: (f64, f64), degrees_across: f64) -> Result<Vec<String>, PreviewError> {
        let drawing = self.drawing()?;
        let share = degrees_across / self.layer.layer.bbox.unwrap_or(BBox::WORLD).width().max(1e-6);
        let url = drawing.window(point, share.min(1.0), SIZE).and_then(|bounds| drawing.info_url(bounds, SIZE));
        let request = Request::new(url.ok_or(PreviewError::NotOffered("feature info"))?, Purpose::Preview);
        let answer = self.fetcher.fetch(&Request { max_bytes: MAX_INFO_BYTES, ..request }).await;
        let response = answer.and_then(fetch::Response::successful).map_err(Failure::from)?;
        let text = ogc::xml::decode(&response.body, response.content_type());
        let lines: Vec<String> = match serde_json::from_str::<Value>(&text) {
            Ok(json) => {
                let features = ["features", "results"].into_iter().filter_map(|list| json[list].as_array()).flatten();
                let fields = features
                    .filter_map(|feature| feature["properties"].as_object().or(feature["attributes"].as_object()));
                fields
                    .flatten()
                    .map(|(name, value)| {
                        format!("{name} = {}", value.as_str().map_or_else(|| value.to_string(), Into::into))
                    })
                    .collect()
            }
            Err(_) if text.trim_start().starts_with('<') => {
                text.split("</tr>").filter_map(ogc::xml::without_markup).collect()
            }
            Err(_) => text.lines().filter_map(ogc::xml::tidy).collect(),
        };
        Ok(lines.into_iter().take(MAX_INFO_LINES).map(|line| line.chars().take(300).collect()).collect())
    }
}

fn pixel_at(image: &RgbaImage, bounds: Bounds, (x, y): (f64, f64)) -> Option<image::Rgba<u8>> {
    let (across, down) = ((x - bounds[0]) / (bounds[2] - bounds[0]), (bounds[3] - y) / (bounds[3] - bounds[1]));
    let (column, row) = (across * f64::from(image.width()), down * f64::from(image.height()));
    (across >= 0.0 && down >= 0.0).then(|| image.get_pixel_checked(column as u32, row as u32).copied()).flatten()
}

fn png(image: &RgbaImage) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    // Only an empty image fails, and then there is nothing to show.
    let _ = image.write_to(&mut bytes, ImageFormat::Png);
    bytes.into_inner()
}

/// The latest values of a time dimension, spelled as the service spells them, since it may ignore any other form.
pub fn time_steps(dimension: &Dimension) -> Vec<String> {
    let mut steps: Vec<String> = dimension.values.split(',').rev().flat_map(steps_backwards).take(MAX_STEPS).collect();
    steps.reverse();
    steps
}

fn steps_backwards(value: &str) -> Vec<String> {
    let parts: Vec<&str> = value.trim().split('/').collect();
    let stepped = || {
        let &[start, end, period] = parts.as_slice() else { return None };
        let (day, rest) = start.split_at_checked(start.len().min(10))?;
        let date = |text: &str| format!("{}-01-01", text.get(..text.len().min(10))?).get(..10)?.parse::<Date>().ok();
        let (first, last, span) = (date(day)?, date(end)?, period.parse::<jiff::Span>().ok()?);
        let dates: Vec<Date> = first.series(span).take_while(|date| *date <= last).take(50_000).collect();
        let spelled = dates
            .iter()
            .rev()
            .take(MAX_STEPS)
            .map(|date| date.to_string().chars().take(day.len()).collect::<String>() + rest);
        (span.is_positive() && !period.contains('T')).then(|| spelled.collect())
    };
    stepped().unwrap_or_else(|| {
        parts.iter().take(2).rev().filter(|part| !part.is_empty()).map(|part| (*part).to_owned()).collect()
    })
}
