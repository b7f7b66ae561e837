//! A GGUF file's header. ggml's own reader would need compiling, and refuses the long names and the new types of others.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufReader, ErrorKind, Read};
use std::path::Path;

/// The format's own limit for a key. A tensor's name gets the same.
const LONGEST_NAME: u64 = 65_535;
/// ggml has four, and diffusion models store five.
const MOST_DIMENSIONS: u64 = 8;

const FLOAT: u64 = 6;
const STRING: u64 = 8;
const ARRAY: u64 = 9;
const DOUBLE: u64 = 12;
/// The bytes of a value of each type, or 0 where that varies.
const SIZES: [usize; 13] = [1, 1, 2, 2, 4, 4, 4, 1, 0, 0, 8, 8, 8];

pub struct Gguf {
    /// Each value that is a number above zero. Of a list, which has one for each layer, the first such.
    pub numbers: BTreeMap<String, f64>,
    pub tensors: Vec<Tensor>,
}

pub struct Tensor {
    pub name: String,
    pub shape: Vec<u64>,
    pub kind: u32,
}

impl Gguf {
    pub fn open(path: &Path) -> Result<Gguf, String> {
        File::open(path).and_then(|file| Reader(BufReader::new(file)).header()).map_err(|error| match error.kind() {
            ErrorKind::UnexpectedEof => "it ends within its header. If it was cut short, download it again".into(),
            _ => error.to_string(),
        })
    }
}

fn damaged<T>(what: &str) -> io::Result<T> {
    Err(io::Error::other(format!("its header has {what}. If it is damaged, download it again")))
}

/// No count in the file sizes an allocation, so a wrong one only leads to the file's end.
struct Reader(BufReader<File>);

impl Reader {
    fn header(&mut self) -> io::Result<Gguf> {
        match (self.whole(4)?.to_le_bytes().starts_with(b"GGUF"), self.whole(4)?) {
            (false, _) => return damaged("no mark of GGUF"),
            (true, 2 | 3) => {}
            (true, 0x0200_0000 | 0x0300_0000) => return Err(io::Error::other("it is for big-endian machines")),
            (true, version) => return Err(io::Error::other(format!("it is GGUF version {version}, not 2 or 3"))),
        }
        let (tensor_count, value_count, mut numbers) = (self.whole(8)?, self.whole(8)?, BTreeMap::new());
        for _ in 0..value_count {
            let key = self.name()?;
            let (kind, count) = match self.whole(4)? {
                ARRAY => (self.whole(4)?, self.whole(8)?),
                kind => (kind, 1),
            };
            let first = (0..count).try_fold(None, |first: Option<f64>, _| self.value(kind).map(|it| first.or(it)))?;
            numbers.extend(first.map(|number| (key, number)));
        }
        Ok(Gguf { numbers, tensors: (0..tensor_count).map(|_| self.tensor()).collect::<Result<_, _>>()? })
    }

    fn tensor(&mut self) -> io::Result<Tensor> {
        let (name, dimensions) = (self.name()?, self.whole(4)?);
        if name.is_empty() || dimensions > MOST_DIMENSIONS {
            return damaged("a tensor that is not valid");
        }
        let shape = (0..dimensions).map(|_| self.whole(8)).collect::<Result<_, _>>()?;
        let (kind, _offset) = (self.whole(4)? as u32, self.whole(8)?);
        Ok(Tensor { name, shape, kind })
    }

    /// Signed numbers are read as unsigned, since none that matters is negative.
    fn value(&mut self, kind: u64) -> io::Result<Option<f64>> {
        let number = match (kind, SIZES.get(kind as usize)) {
            (STRING, _) => {
                let length = self.whole(8)?.try_into().or_else(|_| damaged("a text without end"))?;
                self.0.seek_relative(length).or_else(|_| damaged("a text without end")).map(|()| 0.0)?
            }
            (ARRAY, _) | (_, None) => return damaged("a value of no known type"),
            (FLOAT, _) => f32::from_bits(self.whole(4)? as u32).into(),
            (DOUBLE, _) => f64::from_bits(self.whole(8)?),
            (_, Some(size)) => self.whole(*size)? as f64,
        };
        Ok((number > 0.0).then_some(number))
    }

    fn name(&mut self) -> io::Result<String> {
        let length = self.whole(8)?;
        let mut bytes = if length <= LONGEST_NAME { vec![0; length as usize] } else { damaged("a name without end")? };
        self.0.read_exact(&mut bytes).map(|()| String::from_utf8_lossy(&bytes).into_owned())
    }

    fn whole(&mut self, size: usize) -> io::Result<u64> {
        let mut bytes = [0; 8];
        self.0.read_exact(&mut bytes[..size]).map(|()| u64::from_le_bytes(bytes))
    }
}
