//! Reads what Cargo and CMake write.

use std::collections::HashMap;
pub use tinyjson::JsonValue;

pub fn field<'a>(value: &'a JsonValue, key: &str) -> Option<&'a JsonValue> {
    value.get::<HashMap<_, _>>()?.get(key)
}

pub fn text<'a>(value: &'a JsonValue, key: &str) -> Option<&'a str> {
    field(value, key)?.get::<String>().map(String::as_str)
}
