//! Previews of tiles and files. Each address comes from the catalogue, and what is passed on has been read as its kind.

use std::ops::Range;

use base64::prelude::{BASE64_STANDARD, Engine};
use fetch::{Purpose, Request};
use image::RgbaImage;
use ogc::kinds::cog::Colours;
use ogc::kinds::{kml, style};
use ogc::{Kind, Layer, ReadError, Source, WebTile};
use store::{StoredLayer, StoredService};

use super::image::Image;
use super::remote::{Allowance, Remote};
use super::tiles::{Content, Tiles};
use super::{Client, stac};
use crate::picture::SIZE;
use crate::preview::{MAX_LEGEND_ENTRIES, png};
use crate::{Failure, LegendEntry, Medium, Offer, PreviewError, Previewer, in_turn};

/// Of a file of features that is read whole.
const MAX_FILE_BYTES: usize = 16 << 20;
const MAX_RANGE_BYTES: u64 = 32 << 20;
const UNDECODED_FORMATS: [&str; 2] = ["image/avif", "application/vnd.maplibre-tile"];
const SWATCH_SIDE: u32 = 16;
const RAMP_STEPS: u8 = 4;

/// A file of features, or a range of it.
pub struct FilePart {
    pub bytes: Vec<u8>,
    /// The value of `Content-Range`, for a range.
    pub place: Option<String>,
}

pub fn offer(service: &StoredService, stored: &StoredLayer) -> Option<Offer> {
    let (layer, source) = (&stored.layer, stored.layer.source.as_ref());
    let is_decoded = !layer.formats.iter().any(|format| UNDECODED_FORMATS.contains(&format.as_str()));
    let medium = match source.map(|source| (source.kind, source.is_vector)) {
        Some((Kind::Xyz | Kind::PmTiles, true)) => Medium::VectorTiles,
        Some((Kind::Xyz | Kind::PmTiles, false)) if is_decoded => Medium::Pictures,
        Some((Kind::Cog, _)) if layer.bbox.is_some() => Medium::Pictures,
        Some((Kind::GeoJson, _)) => Medium::GeoJson,
        Some((Kind::Kml, _)) if layer.feature_count != Some(0) => Medium::Kml,
        Some((Kind::FlatGeobuf, _)) => Medium::FlatGeobuf,
        _ => layer.bbox.map(|_| Medium::Footprint)?,
    };
    let is_styled = service.endpoint.kind == Kind::Style && medium == Medium::VectorTiles && layer.name.is_some();
    Some(Offer { medium, zooms: source.and_then(|it| it.zooms), is_styled })
}

impl Previewer<'_> {
    pub(crate) fn client(&self) -> Client<'_> {
        Client { fetcher: self.fetcher, purpose: Purpose::Preview, home: &self.service.endpoint }
    }

    /// The layer's source, if its preview comes in one of these forms.
    fn source_of(&self, media: &[Medium], what: &'static str) -> Result<&Source, PreviewError> {
        self.step()?;
        let is_offered = offer(self.service, self.layer).is_some_and(|offer| media.contains(&offer.medium));
        self.layer.layer.source.as_ref().filter(|_| is_offered).ok_or(PreviewError::NotOffered(what))
    }

    async fn image(&self, source: &Source) -> Result<Image<'_>, Failure> {
        Image::open(self.client(), &self.client().url_of(source)?).await
    }

    pub(crate) async fn picture_of_data(&self, tile: WebTile) -> Result<RgbaImage, PreviewError> {
        let source = self.source_of(&[Medium::Pictures], "pictures")?;
        if source.kind == Kind::Cog {
            return Ok(self.image(source).await?.picture(tile, &self.layer.layer.classes).await?);
        }
        let (first, last) = source.zooms.unwrap_or((0, WebTile::MAX_ZOOM));
        let own = tile.ancestor(last);
        if tile.zoom() >= first
            && let Content::Picture(picture) = Tiles::open(self.client(), source).await?.get(own).await?
        {
            return Ok(if own == tile { picture } else { in_turn(|| enlarged(&picture, own, tile)).await });
        }
        Ok(RgbaImage::new(SIZE, SIZE))
    }

    /// A Mapbox Vector Tile, unpacked; empty where there is none.
    pub async fn vector_tile(&self, zoom: u8, x: u32, y: u32) -> Result<Vec<u8>, PreviewError> {
        let tile = WebTile::new(zoom, x, y).ok_or(PreviewError::NoSuchTile)?;
        let source = self.source_of(&[Medium::VectorTiles], "vector tiles")?;
        Ok(match Tiles::open(self.client(), source).await?.get(tile).await? {
            Content::Vector(tile) => tile.bytes,
            Content::Missing | Content::Picture(_) => Vec::new(),
        })
    }

    /// How the layer's style draws it.
    pub async fn style(&self) -> Result<Vec<serde_json::Value>, PreviewError> {
        let name = self.layer.layer.name.as_deref().filter(|_| self.service.endpoint.kind == Kind::Style);
        let name = name.ok_or(PreviewError::NotOffered("style"))?;
        let response = self.client().get(self.service.endpoint.url.clone()).await?;
        Ok(in_turn(|| style::rules_for(&response.body, name)).await.map_err(Failure::from)?)
    }

    /// Its features. Only FlatGeobuf comes by ranges, and a KMZ comes as its KML.
    pub async fn file(&self, range: Option<Range<u64>>) -> Result<FilePart, PreviewError> {
        let source = self.source_of(&[Medium::GeoJson, Medium::Kml, Medium::FlatGeobuf], "file of features")?;
        let (client, url) = (self.client(), self.client().url_of(source)?);
        let replaced = || Failure::from(ReadError::Other(format!("no longer {}", source.kind.label())));
        if source.kind != Kind::FlatGeobuf {
            let response = client.send(&Request { max_bytes: MAX_FILE_BYTES, ..client.request(url) }).await?;
            let read = in_turn(|| {
                let kind = ogc::read_document(&response.body, response.content_type(), false)?.kind;
                let unzipped = kml::unzipped(&response.body).map(|(document, _)| document);
                let text = ogc::xml::decode(unzipped.as_ref().unwrap_or(&response.body), response.content_type());
                Ok::<_, Failure>((kind == source.kind).then(|| text.into_owned().into_bytes()))
            });
            return Ok(FilePart { bytes: read.await?.ok_or_else(replaced)?, place: None });
        }
        let mut remote = Remote::open(client, &url, Allowance::PICTURE).await?;
        let length = remote.parts.length.filter(|_| ogc::file_kind(remote.parts.head()) == Some(source.kind));
        let length = length.ok_or_else(replaced)?;
        let (start, end) = range.as_ref().map_or((0, length), |range| (range.start, range.end.min(length)));
        let size = end.checked_sub(start).filter(|size| *size > 0).ok_or(PreviewError::NoSuchRange)?;
        if size > MAX_RANGE_BYTES {
            return Err(Failure::from(ReadError::TooLarge(format!(
                "{} MiB of features at once",
                MAX_RANGE_BYTES >> 20
            )))
            .into());
        }
        let bytes = remote.read(|parts| Ok(parts.get(start, size)?.to_vec())).await?;
        Ok(FilePart { bytes, place: range.map(|_| format!("bytes {start}-{}/{length}", end - 1)) })
    }

    pub(crate) async fn legend_of_data(&self) -> Result<Vec<LegendEntry>, PreviewError> {
        let layer = &self.layer.layer;
        let colours = match layer.source.as_ref().filter(|source| source.kind == Kind::Cog) {
            Some(source) => Some(self.image(source).await?.colours(&layer.classes).await?),
            None => Colours::of_classes(&layer.classes),
        };
        let colours = colours.ok_or(PreviewError::NotOffered("legend"))?;
        let mut listed: Vec<(f64, String)> =
            layer.classes.iter().filter_map(|it| Some((it.value? as f64, it.label.clone()))).collect();
        if let (Colours::Ramp((low, high)), []) = (&colours, &listed[..]) {
            let unit = layer.bands.first().and_then(|band| band.unit.as_deref()).unwrap_or_default();
            let values =
                (0..=RAMP_STEPS).rev().map(|step| low + (high - low) * f64::from(step) / f64::from(RAMP_STEPS));
            listed = values.map(|value| (value, format!("{} {unit}", to_digits(value, 4)).trim_end().into())).collect();
        }
        let swatch = |(value, label): (f64, String)| {
            let picture = RgbaImage::from_pixel(SWATCH_SIDE, SWATCH_SIDE, colours.of_pixel([value; 4]).into());
            LegendEntry { image: BASE64_STANDARD.encode(png(&picture)), label: Some(label) }
        };
        let entries: Vec<_> = listed.into_iter().take(MAX_LEGEND_ENTRIES).map(swatch).collect();
        if entries.is_empty() { Err(PreviewError::NotOffered("legend")) } else { Ok(entries) }
    }
}

/// The values at a point, of a GeoTIFF or of the first item that a STAC API has there.
pub(crate) async fn lines_at(
    client: Client<'_>,
    layer: &Layer,
    (x, y): (f64, f64),
) -> Result<Vec<String>, PreviewError> {
    let not_offered = || PreviewError::NotOffered("feature info");
    let source = layer.source.as_ref().ok_or_else(not_offered)?;
    let (mut image, item) = match source.kind {
        Kind::Cog => (Image::open(client, &client.url_of(source)?).await?, None),
        _ if stac::is_searchable(source) => {
            let place = format!("{x},{y},{},{}", (x + 1e-7).min(180.0), (y + 1e-7).min(90.0));
            let found = stac::first_item(client, source, &[("bbox", &place)]).await?;
            let Some((item, base)) = found else { return Ok(Vec::new()) };
            let url = item.image().and_then(|address| base.join(&address).ok()).ok_or_else(not_offered)?;
            (Image::open(client, &url).await?, item.name())
        }
        _ => return Err(not_offered()),
    };
    let values = image.values_at((x, y)).await?;
    let class = layer.classes.iter().find(|class| class.value.is_some_and(|own| values.first() == Some(&(own as f64))));
    let bands = (1..).zip(&values).map(|(band, value)| format!("Band {band}: {}", to_digits(*value, 10)));
    let item = item.filter(|_| !values.is_empty()).map(|name| format!("Item: {name}"));
    Ok(bands.chain(class.map(|class| format!("Class: {}", class.label))).chain(item).collect())
}

/// A value of 32 bits is shown as it was written, not with the digits that 64 would give it.
fn to_digits(value: f64, digits: usize) -> String {
    let rounded: f64 = format!("{value:.*e}", digits - 1).parse().unwrap_or(value);
    if value.fract() != 0.0 && digits > 7 && f64::from(value as f32) == value {
        (value as f32).to_string()
    } else {
        rounded.to_string()
    }
}

/// The part of the picture of `own` that shows `wanted`. The nearest pixel is taken, so class colours stay exact.
fn enlarged(picture: &RgbaImage, own: WebTile, wanted: WebTile) -> RgbaImage {
    let steps = wanted.zoom() - own.zoom();
    let (x, y) = wanted.position();
    let source = |tile: u32, pixel: u32, side: u32| {
        let within = u64::from(tile % (1 << steps)) * u64::from(SIZE) + u64::from(pixel);
        ((within * u64::from(side) / u64::from(SIZE)) >> steps) as u32
    };
    let pixel =
        |column, row| picture.get_pixel_checked(source(x, column, picture.width()), source(y, row, picture.height()));
    RgbaImage::from_fn(SIZE, SIZE, |column, row| pixel(column, row).copied().unwrap_or([0; 4].into()))
}
