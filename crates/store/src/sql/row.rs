//! A result row, whose values are taken by the names of their columns.

use std::rc::Rc;

use serde::de::DeserializeOwned;

use super::value::{FromValue, Value};
use crate::{Error, Result};

/// Each value can be taken once.
#[derive(Clone)]
pub(crate) struct Row {
    /// Shared by the rows of one result.
    pub(super) columns: Rc<[String]>,
    pub(super) values: Vec<Value<'static>>,
}

impl Row {
    pub fn get<T: FromValue>(&mut self, column: &str) -> Result<T> {
        let missing = || Error::Query(format!("a query gives no column {column}; please report it"));
        self.take(self.columns.iter().position(|name| name == column).ok_or_else(missing)?)
    }

    /// The value of a query that has one column.
    pub fn only<T: FromValue>(&mut self) -> Result<T> {
        match self.values.len() {
            1 => self.take(0),
            count => Err(Error::Query(format!("a query gives {count} columns in place of one; please report it"))),
        }
    }

    pub fn json<T: DeserializeOwned>(&mut self, column: &str) -> Result<T> {
        Ok(serde_json::from_str(self.get::<Option<String>>(column)?.as_deref().unwrap_or("null"))?)
    }

    /// The JSON in the column `record`.
    pub fn record<T: DeserializeOwned>(&mut self) -> Result<T> {
        self.json("record")
    }

    /// An enumeration, or an optional one, stored as its name.
    pub fn named<T: DeserializeOwned>(&mut self, column: &str) -> Result<T> {
        Ok(serde_json::from_value(self.get::<Option<String>>(column)?.into())?)
    }

    pub fn columns(&self) -> &[String] {
        &self.columns
    }

    pub fn values(&self) -> &[Value<'static>] {
        &self.values
    }

    fn take<T: FromValue>(&mut self, at: usize) -> Result<T> {
        T::from_value(std::mem::take(&mut self.values[at]))
            .ok_or_else(|| Error::Damaged(format!("{} is no {}", self.columns[at], std::any::type_name::<T>())))
    }
}
