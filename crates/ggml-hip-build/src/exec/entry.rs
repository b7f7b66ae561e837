//! One cache entry, and its bytes on disk.

use blake3::{Hash, OUT_LEN};

#[derive(Debug, Clone, PartialEq)]
pub struct Entry {
    /// The files that the compiler read, one a line.
    pub dependencies: String,
    /// Their state at that time.
    pub fingerprint: Hash,
    pub content: Vec<u8>,
}

impl Entry {
    /// An entry that depends on its key alone.
    pub fn plain(content: Vec<u8>) -> Entry {
        Entry { dependencies: String::new(), fingerprint: blake3::hash(&[]), content }
    }

    /// The checksum is keyed, so an entry under another's name fails it too.
    pub fn encode(&self, key: &Hash) -> Vec<u8> {
        let body = [self.fingerprint.as_bytes(), self.dependencies.as_bytes(), &[0], &self.content].concat();
        [blake3::keyed_hash(key.as_bytes(), &body).as_bytes(), &body[..]].concat()
    }

    pub fn decode(key: &Hash, bytes: &[u8]) -> Option<Entry> {
        let (checksum, body) = bytes.split_first_chunk::<OUT_LEN>()?;
        if blake3::keyed_hash(key.as_bytes(), body) != *checksum {
            return None;
        }
        let (fingerprint, rest) = body.split_first_chunk::<OUT_LEN>()?;
        let dependencies = std::ffi::CStr::from_bytes_until_nul(rest).ok()?.to_str().ok()?;
        let content = rest[dependencies.len() + 1..].to_vec();
        Some(Entry { dependencies: dependencies.into(), fingerprint: Hash::from(*fingerprint), content })
    }
}
