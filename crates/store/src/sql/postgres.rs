use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use bytes::BytesMut;
use futures::executor::block_on;
use tokio::task::unconstrained;
use tokio_postgres::types::{FromSql, IsNull, ToSql, Type, to_sql_checked};
use tokio_postgres::{Client, Statement};

use super::postgres_connect::connect;
use super::{Row, Value};
use crate::{Error, Result};

type Failure = Box<dyn std::error::Error + Send + Sync>;

const MAX_PREPARED: usize = 500;

pub struct Connection {
    client: Client,
    prepared: RefCell<HashMap<String, Statement>>,
}

fn wait<T>(future: impl Future<Output = T>) -> T {
    block_on(unconstrained(future))
}

impl Connection {
    pub fn open(url: &str) -> Result<Self> {
        Ok(Self { client: wait(connect(url))?, prepared: RefCell::default() })
    }

    pub fn script(&self, sql: &str) -> Result<()> {
        // A prepared `SELECT *` is refused once its table has other columns.
        if sql.contains("ALTER TABLE") {
            self.prepared.borrow_mut().clear();
        }
        Ok(wait(self.client.batch_execute(sql))?)
    }

    pub fn rows(&self, sql: &str, parameters: &[Value<'_>]) -> Result<Vec<Row>> {
        let mut prepared = self.prepared.borrow_mut();
        if !prepared.contains_key(sql) {
            if prepared.len() >= MAX_PREPARED {
                prepared.clear();
            }
            prepared.insert(sql.into(), wait(self.client.prepare(sql))?);
        }
        let parameters: Vec<&(dyn ToSql + Sync)> = parameters.iter().map(|value| value as _).collect();
        let columns: Rc<[String]> = prepared[sql].columns().iter().map(|column| column.name().into()).collect();
        let read = |row: &tokio_postgres::Row| {
            let values = (0..row.len()).map(|at| row.try_get(at)).collect::<Result<Vec<Value<'static>>, _>>();
            Ok(Row { columns: columns.clone(), values: values.map_err(|error| Error::Damaged(error.to_string()))? })
        };
        wait(self.client.query(&prepared[sql], &parameters))?.iter().map(read).collect()
    }
}

impl ToSql for Value<'_> {
    fn to_sql(&self, wanted: &Type, out: &mut BytesMut) -> Result<IsNull, Failure> {
        match self {
            Self::Null => Ok(IsNull::Yes),
            Self::Integer(number) if *wanted == Type::INT4 => i32::try_from(*number)?.to_sql(wanted, out),
            Self::Integer(number) => number.to_sql(wanted, out),
            Self::Real(number) => number.to_sql(wanted, out),
            Self::Text(text) => text.replace('\0', "").to_sql(wanted, out),
            Self::Bytes(bytes) => (&**bytes).to_sql(wanted, out),
        }
    }

    fn accepts(_: &Type) -> bool {
        true
    }

    to_sql_checked!();
}

impl<'a> FromSql<'a> for Value<'static> {
    fn from_sql(given: &Type, raw: &'a [u8]) -> Result<Self, Failure> {
        Ok(match *given {
            Type::INT8 => Self::Integer(i64::from_sql(given, raw)?),
            Type::INT4 => Self::Integer(i32::from_sql(given, raw)?.into()),
            Type::FLOAT8 => Self::Real(f64::from_sql(given, raw)?),
            Type::TEXT => String::from_sql(given, raw)?.into(),
            _ => Self::Bytes(raw.to_vec().into()),
        })
    }

    fn from_sql_null(_: &Type) -> Result<Self, Failure> {
        Ok(Self::Null)
    }

    fn accepts(_: &Type) -> bool {
        true
    }
}
