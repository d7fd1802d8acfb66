//! Reads the services' JSON, in which nearly any field may be absent or null. Fields are named by JSON Pointer.

use jiff::Timestamp;
use serde_json::Value;

use crate::cli::bot::failure::{Failure, Result};

pub trait Fields {
    /// Empty where it is absent.
    fn text(&self, field: &str) -> &str;
    /// A name or a number, as text.
    fn id(&self, field: &str) -> String;
    fn is(&self, field: &str) -> bool;
    fn has(&self, field: &str) -> bool;
    fn items(&self, field: &str) -> &[Value];
    /// The start of 1970 where it is absent.
    fn time(&self, field: &str) -> Timestamp;
    /// Each item's `key`, or the item itself where the list is of names.
    fn names(&self, field: &str, key: &str) -> Vec<String>;
    fn number(&self, field: &str) -> Result<u64>;
    fn object(&self, field: &str) -> Result<&Value>;
}

impl Fields for Value {
    fn text(&self, field: &str) -> &str {
        self.pointer(field).and_then(Value::as_str).unwrap_or("")
    }

    fn id(&self, field: &str) -> String {
        self.pointer(field)
            .and_then(Value::as_i64)
            .map_or_else(|| self.text(field).into(), |it| it.to_string())
    }

    fn is(&self, field: &str) -> bool {
        self.pointer(field).and_then(Value::as_bool).unwrap_or(false)
    }

    fn has(&self, field: &str) -> bool {
        self.pointer(field).is_some_and(|it| !it.is_null())
    }

    fn items(&self, field: &str) -> &[Value] {
        self.pointer(field).and_then(Value::as_array).map_or(&[], Vec::as_slice)
    }

    fn time(&self, field: &str) -> Timestamp {
        // GitLab's hooks write `2015-05-17 17:06:40 UTC` or `… +0200`.
        let text = self.text(field).replace(" UTC", "Z").replace(" +", "+").replace(" -", "-");
        text.parse().unwrap_or_default()
    }

    fn names(&self, field: &str, key: &str) -> Vec<String> {
        self.items(field).iter().map(|it| it.as_str().unwrap_or(it.text(key)).into()).collect()
    }

    fn number(&self, field: &str) -> Result<u64> {
        self.pointer(field).and_then(Value::as_u64).ok_or_else(|| missing(field))
    }

    fn object(&self, field: &str) -> Result<&Value> {
        self.pointer(field).filter(|it| it.is_object()).ok_or_else(|| missing(field))
    }
}

fn missing(field: &str) -> Failure {
    Failure::lasting(format!("there is no `{}`", field.trim_start_matches('/').replace('/', ".")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_services_times_are_read() {
        for time in [
            "1970-01-01T00:01:00Z",
            "1970-01-01T01:01:00.000+01:00",
            "1970-01-01 00:01:00 UTC",
            "1969-12-31 23:01:00 -0100",
        ] {
            assert_eq!(Value::from(time).time("").as_second(), 60, "{time}");
        }
    }
}
