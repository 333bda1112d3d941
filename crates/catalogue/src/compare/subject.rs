//! A layer as someone names it for a comparison.

use ogc::Kind;
use store::{Audience, Db, Error, StoredLayer, StoredService, parse_public_id, public_id};

use super::MAX_COMPARED_LAYERS;
use crate::Times;
use crate::preview::proven_drawing;

const ID_DIGITS: usize = 16;
const NAMESAKES_SHOWN: usize = 5;
const SHORT_NAME_CHARACTERS: usize = 40;

pub struct Compared {
    pub service: StoredService,
    pub layer: StoredLayer,
    /// One of the layer's steps, in place of its default.
    pub time: Option<String>,
}

impl Compared {
    /// Each text is an identifier, or for the operator also a name, and may end in `@` and a time step.
    /// A mistake is [`Error::Refused`].
    pub fn named<'a>(
        db: &Db,
        texts: impl IntoIterator<Item = &'a str>,
        audience: Audience,
    ) -> store::Result<Vec<Self>> {
        let texts: Vec<&str> = texts.into_iter().collect();
        if !(1..=MAX_COMPARED_LAYERS).contains(&texts.len()) {
            return Err(Error::Refused(format!("name from 1 to {MAX_COMPARED_LAYERS} layers to compare")));
        }
        texts.into_iter().map(|text| Self::one(db, text.trim(), audience)).collect()
    }

    fn one(db: &Db, text: &str, audience: Audience) -> store::Result<Self> {
        let (name, time) = text.rsplit_once('@').map_or((text, None), |(name, time)| (name, Some(time)));
        let (service, layer) = find(db, name, audience)?;
        let refusal = |why: String| Error::Refused(format!("\"{:.80}\" {why}", layer.layer.label()));
        if layer.gone_at.is_some() {
            return Err(refusal("is no longer listed by its service; search for its successor".into()));
        }
        if !Self::is_possible(&service, &layer) {
            let kind = service.endpoint.kind.label();
            return Err(refusal(format!(
                "cannot be asked at a point as {kind}; its page may list a WMS of the same data"
            )));
        }
        let time = time.map(|time| step(&service, &layer, time).map_err(refusal)).transpose()?;
        Ok(Self { service, layer, time })
    }

    pub fn is_possible(service: &StoredService, layer: &StoredLayer) -> bool {
        match service.endpoint.kind {
            Kind::ArcGis => true,
            kind if kind.is_data() => layer.layer.source.as_ref().is_some_and(super::files::is_readable),
            _ => proven_drawing(service, layer).is_some(),
        }
    }

    /// What names it again.
    pub fn key(&self) -> String {
        [Some(public_id(self.layer.id)), self.time.clone()].into_iter().flatten().collect::<Vec<_>>().join("@")
    }

    pub fn label(&self) -> String {
        let recorded = self.layer.statements.first().filter(|_| crate::is_code(&self.layer.layer));
        let label = recorded.and_then(|statement| statement.title.as_deref()).unwrap_or(self.layer.layer.label());
        self.time.as_ref().map_or_else(|| label.into(), |time| format!("{label} ({time})"))
    }

    /// For the headings of columns.
    pub fn short_name(&self) -> String {
        let layer = &self.layer.layer;
        let name = layer.local_name().filter(|name| name.contains(char::is_alphabetic)).unwrap_or(layer.label());
        let text = format!("{name:.SHORT_NAME_CHARACTERS$} {:.10}", self.time.as_deref().unwrap_or_default());
        text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_")
    }
}

fn find(db: &Db, name: &str, audience: Audience) -> store::Result<(StoredService, StoredLayer)> {
    let by_id = parse_public_id(name).filter(|_| name.len() == ID_DIGITS).map_or(Ok(None), |id| db.layer(id))?;
    let layers = match by_id {
        Some(layer) => vec![layer],
        // Looking for a name reads all layers.
        None if audience == Audience::Operator => db.layers_named(name, NAMESAKES_SHOWN)?,
        None => Vec::new(),
    };
    let mut found = Vec::new();
    for layer in layers {
        let service =
            db.service(layer.service)?.filter(|service| audience == Audience::Operator || !service.is_private);
        found.extend(service.map(|service| (service, layer)));
    }
    // A server often offers one name as WMS, WFS and WCS.
    if found.iter().any(|(service, layer)| Compared::is_possible(service, layer)) {
        found.retain(|(service, layer)| Compared::is_possible(service, layer));
    }
    if found.len() > 1 {
        let choices =
            found.iter().map(|(service, layer)| format!("{} ({})", public_id(layer.id), service.endpoint.url));
        let choices = choices.collect::<Vec<_>>().join(", ");
        return Err(Error::Refused(format!("several layers are named \"{name:.80}\"; give the id of one: {choices}")));
    }
    found.pop().ok_or_else(|| {
        Error::Refused(format!("the catalogue has no layer \"{name:.80}\"; a search gives each layer's id"))
    })
}

/// Servers draw their default for a time that they do not know. The beginning of a step, such as its year, will do.
fn step(service: &StoredService, layer: &StoredLayer, typed: &str) -> Result<String, String> {
    if service.endpoint.kind == Kind::Stac {
        // Its items are searched by year.
        let is_year = typed.len() == 4 && typed.bytes().all(|digit| digit.is_ascii_digit());
        return is_year.then(|| typed.into()).ok_or_else(|| "takes a year after the @, such as 2020".into());
    }
    let line = Times::of(service, layer).ok_or("has no time steps; leave out the @")?.line;
    match (line.named_by(typed).as_slice(), line.ends()) {
        ([only], _) => Ok(only.clone()),
        (_, Some([first, last])) => {
            Err(format!("has no one step \"{typed:.40}\"; its steps run from {first} to {last}"))
        }
        (_, None) => Err(format!("has no step \"{typed:.40}\"; its page lists those that it has")),
    }
}
