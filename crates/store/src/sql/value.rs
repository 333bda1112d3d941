use std::borrow::Cow;

use serde::Serialize;

/// The column types that behave alike in both databases.
#[derive(Clone, Debug, Default)]
pub(crate) enum Value<'a> {
    #[default]
    Null,
    Integer(i64),
    Real(f64),
    Text(Cow<'a, str>),
    Bytes(Cow<'a, [u8]>),
}

macro_rules! values {
    ($($value:expr),* $(,)?) => { [$($crate::sql::Value::from($value)),*] };
}
pub(crate) use values;

pub(crate) fn json(value: &impl Serialize) -> Value<'static> {
    serde_json::to_string(value).ok().filter(|text| text != "null").into()
}

/// An enumeration, as it is stored: its name.
pub(crate) fn name_of(variant: &impl Serialize) -> Value<'static> {
    match serde_json::to_value(variant) {
        Ok(serde_json::Value::String(name)) => name.into(),
        _ => Value::Null,
    }
}

impl Value<'_> {
    pub fn borrowed(&self) -> Value<'_> {
        match self {
            Self::Text(text) => Value::Text(Cow::Borrowed(text)),
            Self::Bytes(bytes) => Value::Bytes(Cow::Borrowed(bytes)),
            other => other.clone(),
        }
    }
}

macro_rules! convert {
    ($($type:ty => |$given:ident| $value:expr,)*) => {
        $(impl<'a> From<$type> for Value<'a> {
            fn from($given: $type) -> Self { $value }
        })*
    };
}

convert! {
    i64 => |number| Self::Integer(number),
    u16 => |number| Self::Integer(number.into()),
    u32 => |number| Self::Integer(number.into()),
    usize => |number| Self::Integer(i64::try_from(number).unwrap_or(i64::MAX)),
    bool => |flag| Self::Integer(flag.into()),
    f64 => |number| Self::Real(number),
    &'a str => |text| Self::Text(text.into()),
    &'a String => |text| Self::Text(text.into()),
    String => |text| Self::Text(text.into()),
    &'a [u8] => |bytes| Self::Bytes(bytes.into()),
}

impl<'a, T: Into<Value<'a>>> From<Option<T>> for Value<'a> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

pub(crate) trait FromValue: Sized {
    fn from_value(value: Value<'static>) -> Option<Self>;
}

macro_rules! read_as {
    ($($type:ty: $pattern:pat => $result:expr,)*) => {
        $(impl FromValue for $type {
            fn from_value(value: Value<'static>) -> Option<Self> {
                if let $pattern = value { $result } else { None }
            }
        })*
    };
}

read_as! {
    i64: Value::Integer(number) => Some(number),
    u16: Value::Integer(number) => number.try_into().ok(),
    u32: Value::Integer(number) => number.try_into().ok(),
    usize: Value::Integer(number) => number.try_into().ok(),
    bool: Value::Integer(number) => Some(number != 0),
    f64: Value::Real(number) => Some(number),
    String: Value::Text(text) => Some(text.into_owned()),
    Vec<u8>: Value::Bytes(bytes) => Some(bytes.into_owned()),
    url::Url: Value::Text(text) => text.parse().ok(),
    outcome::Cause: Value::Text(text) => text.parse().ok(),
    crate::place::Place: Value::Text(text) => text.parse().ok(),
    ogc::Kind: Value::Text(text) => text.parse().ok(),
}

impl<T: FromValue> FromValue for Option<T> {
    fn from_value(value: Value<'static>) -> Option<Self> {
        if matches!(value, Value::Null) { Some(None) } else { T::from_value(value).map(Some) }
    }
}
