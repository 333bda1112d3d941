//! What one request for a picture brings.

use std::time::Duration;

use fetch::{FetchError, Fetcher, Purpose, Response};
use image::RgbaImage;
use ogc::ReadError;
use url::Url;
use xxhash_rust::xxh3::xxh3_64;

use crate::Failure;
use crate::picture::{is_blank, is_missing_tile, look_at_image, picture_request};

/// A server that asks for a longer pause is left alone until the next check.
const LONGEST_PAUSE: Duration = Duration::from_secs(5);
/// The statuses of a server, or of its front, that is overloaded for a moment.
const PASSING_STATUSES: [u16; 3] = [429, 502, 503];
const COMPLAINT_BYTES: usize = 2000;

pub enum Answer {
    Picture(Likeness),
    Blank,
    /// A tile server has nothing here. A bucket says so as it would say that it wants a login.
    NoTile {
        status: u16,
    },
    Refused(Refusal),
    Busy,
}

/// Enough of a picture to tell it from others.
#[derive(Clone, Copy, PartialEq)]
pub struct Likeness {
    pub digest: u32,
    pub is_one_colour: bool,
}

pub struct Refusal {
    pub failure: Failure,
    /// What a map server said, with its code and in lower case; `None` where none spoke.
    pub complaint: Option<String>,
}

pub async fn ask(fetcher: &Fetcher, url: &Url, is_tile: bool) -> Answer {
    fetcher.heed_crawl_delay(url).await;
    let request = picture_request(url.clone(), Purpose::Service);
    let passing = |answer: &Result<Response, FetchError>| {
        let response = answer.as_ref().ok().filter(|response| PASSING_STATUSES.contains(&response.status))?;
        response.failure().filter(|failure| failure.least_pause <= LONGEST_PAUSE)
    };
    let response = match outcome::retry::briefly(|| fetcher.fetch(&request), passing).await {
        Ok(response) if response.status == 429 => return Answer::Busy,
        Ok(response) => response,
        Err(error) => return Answer::Refused(Refusal { failure: error.into(), complaint: None }),
    };
    let judge = |image| if is_blank(&image) { Answer::Blank } else { Answer::Picture(likeness(&image)) };
    match look_at_image(&response, judge).await {
        Ok(answer) => answer,
        Err(_) if is_tile && is_missing_tile(&response) => Answer::NoTile { status: response.status },
        Err(failure) => Answer::Refused(Refusal { complaint: crate::in_turn(|| complaint(&response)).await, failure }),
    }
}

fn likeness(image: &RgbaImage) -> Likeness {
    let first = image.pixels().next();
    Likeness { digest: xxh3_64(image.as_raw()) as u32, is_one_colour: image.pixels().all(|pixel| Some(pixel) == first) }
}

fn complaint(response: &Response) -> Option<String> {
    let Err(ReadError::Exception(report)) = ogc::read(&response.body, response.content_type()) else { return None };
    let start = String::from_utf8_lossy(&response.body[..response.body.len().min(COMPLAINT_BYTES)]).to_lowercase();
    let attribute = |name: &str| start.split_once(name).and_then(|(_, rest)| rest.split(['"', '\'']).nth(1));
    let codes = ["code=", "locator="].map(|name| attribute(name).unwrap_or_default());
    Some(format!("{} {}", codes.join(" "), report.message.to_lowercase()))
}
