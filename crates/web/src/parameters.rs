//! The query string of a request or a link.

use std::convert::Infallible;
use std::str::FromStr;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use url::form_urlencoded;

use crate::Problem;

/// A query string's names and values, in order. Empty values, as forms send them, are left out.
#[derive(Clone, Debug, Default)]
pub struct Parameters(pub Vec<(String, String)>);

impl Parameters {
    pub fn parse(query: &[u8]) -> Self {
        Self(form_urlencoded::parse(query).into_owned().filter(|(_, value)| !value.trim().is_empty()).collect())
    }

    pub fn pairs(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    pub fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        self.pairs().filter(move |(own, _)| *own == name).map(|(_, value)| value)
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.pairs().find(|(own, _)| *own == name).map(|(_, value)| value)
    }

    pub fn number<T: FromStr>(&self, name: &str) -> Result<Option<T>, Problem> {
        let refusal = |value| {
            Problem::bad_request(format!("the parameter {name} is \"{value}\", which is not a number that it takes"))
        };
        self.get(name).map(|value| value.trim().parse().map_err(|_| refusal(value))).transpose()
    }

    pub fn without(&self, names: &[&str]) -> Self {
        Self(self.0.iter().filter(|(name, _)| !names.contains(&name.as_str())).cloned().collect())
    }

    /// With this as the name's only value.
    pub fn with(&self, name: &str, value: impl ToString) -> Self {
        let mut changed = self.without(&[name]);
        changed.0.push((name.into(), value.to_string()));
        changed
    }

    /// `path` with these parameters.
    pub fn href(&self, path: &str) -> String {
        match self.0.is_empty() {
            true => path.into(),
            false => {
                format!("{path}?{}", form_urlencoded::Serializer::new(String::new()).extend_pairs(&self.0).finish())
            }
        }
    }
}

impl<S: Sync> FromRequestParts<S> for Parameters {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Infallible> {
        Ok(Self::parse(parts.uri.query().unwrap_or_default().as_bytes()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_keeps_the_other_parameters_and_drops_empty_ones() {
        let parameters = Parameters::parse(b"q=a+%26+b&host=&offset=20&kind=wms&kind=wfs");
        assert_eq!(parameters.with("offset", 40).href("/"), "/?q=a+%26+b&kind=wms&kind=wfs&offset=40");
        assert_eq!(Parameters::default().href("/"), "/");
    }
}
