use sites::Host;
use sites::survey::ReadPage;
use url::Url;

/// What a visit brings for its survey.
pub struct Surveyed {
    pub site: i64,
    pub url: Url,
    pub depth: u32,
    pub page: Option<ReadPage>,
    pub links: Vec<Link>,
}

pub struct Link {
    pub url: Url,
    pub host: Host,
    /// A redirect or a frame, which is part of the page rather than a step away from it.
    pub embedded: bool,
    /// Whether it may become a site of its own.
    pub is_wanted: bool,
}
