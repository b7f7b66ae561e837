//! The parts of the doctor's JSON that are no plain fields. Keys are only ever added.

use crate::{Report, Verdict};
use serde::ser::{Serialize, SerializeStruct, Serializer};

impl Serialize for Report {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Report { build, runtime, kernel, search, environment, devices, problems } = self;
        let mut object = serializer.serialize_struct("Report", 8)?;
        object.serialize_field("build", build)?;
        object.serialize_field("runtime", runtime)?;
        object.serialize_field("kernel", kernel)?;
        object.serialize_field("search", search)?;
        object.serialize_field("environment", environment)?;
        object.serialize_field("devices", devices)?;
        object.serialize_field("problems", problems)?;
        object.serialize_field("usable_devices", &self.usable().count())?;
        object.end()
    }
}

/// Both variants have every key, and a device takes them as its own.
impl Serialize for Verdict {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (usable, problem) = match self {
            Verdict::Usable { ggml_index, blas, blas_reason } => (Some((ggml_index, blas, blas_reason)), None),
            Verdict::LeftOut(problem) => (None, Some(problem)),
        };
        let mut object = serializer.serialize_struct("Verdict", 5)?;
        object.serialize_field("usable", &usable.is_some())?;
        object.serialize_field("ggml_index", &usable.map(|(index, ..)| index))?;
        object.serialize_field("blas", &usable.map(|(_, blas, _)| blas))?;
        object.serialize_field("blas_reason", &usable.map(|(.., reason)| reason))?;
        object.serialize_field("problem", &problem)?;
        object.end()
    }
}
