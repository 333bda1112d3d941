//! Made-up land, from noise: the same place has the same cover at every scale.

/// Names and colours, as in `site/legend.png`.
pub const CLASSES: [(&str, [u8; 3]); 6] = [
    ("Water", [66, 133, 200]),
    ("Wetland", [112, 196, 190]),
    ("Forest", [38, 115, 66]),
    ("Grassland", [170, 205, 110]),
    ("Cropland", [240, 205, 110]),
    ("Built-up", [205, 75, 65]),
];
const FOREST: usize = 2;

#[derive(Clone, Copy)]
pub enum Theme {
    /// Fields spread from year to year.
    Cover {
        year: u16,
    },
    /// The cover of whichever of these years a request names.
    Series {
        first: u16,
        last: u16,
    },
    Forest,
    Elevation,
}

impl Theme {
    /// `None` for a time that a series does not have.
    pub fn in_time(self, time: &str) -> Option<Self> {
        match self {
            Self::Series { first, last } if !time.is_empty() => time
                .get(..4)?
                .parse()
                .ok()
                .filter(|year| (first..=last).contains(year))
                .map(|year| Self::Cover { year }),
            _ => Some(self),
        }
    }

    /// The colour at a place, and what it stands for.
    pub fn at(self, longitude: f64, latitude: f64) -> Option<(&'static str, [u8; 3])> {
        let height = noise(longitude, latitude);
        match self {
            Self::Cover { year } | Self::Series { last: year, .. } => {
                Some(CLASSES[class(height, noise(latitude + 40.0, longitude), year)])
            }
            Self::Forest => {
                Self::Cover { year: 2020 }.at(longitude, latitude).filter(|cover| *cover == CLASSES[FOREST])
            }
            Self::Elevation => Some(("Elevation", [0.95, 0.85, 0.7].map(|tint| (height * tint * 330.0) as u8))),
        }
    }
}

fn class(height: f64, settlement: f64, year: u16) -> usize {
    match (height, settlement + (f64::from(year) - 2010.0) * 0.005) {
        (..0.33, _) => 0,
        (..0.37, _) => 1,
        (_, ..0.5) => FOREST,
        (_, ..0.56) => 3,
        (_, ..0.76) => 4,
        _ => 5,
    }
}

/// Five octaves of value noise, between 0 and 1.
fn noise(x: f64, y: f64) -> f64 {
    let corner = |x: f64, y: f64| ((x * 127.1 + y * 311.7).sin() * 43_758.545).rem_euclid(1.0);
    let blend = |from: f64, to: f64, share: f64| from + (to - from) * share * share * (3.0 - 2.0 * share);
    let octave = |x: f64, y: f64| {
        let (left, low) = (x.floor(), y.floor());
        let row = |at: f64| blend(corner(left, at), corner(left + 1.0, at), x - left);
        blend(row(low), row(low + 1.0), y - low)
    };
    let weighted = (0..5).map(|level| octave(x * 2.1_f64.powi(level), y * 2.1_f64.powi(level)) * 0.6_f64.powi(level));
    weighted.sum::<f64>() / 2.31
}
