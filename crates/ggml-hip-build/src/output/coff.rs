//! Reads the names of the functions in an object for Windows. Not every toolchain for it has an `nm`.

/// Those that it defines for other objects. None if it is cut short.
pub fn functions_in(object: &[u8]) -> Option<Vec<&str>> {
    const FUNCTION: usize = 0x20;
    const EXTERNAL: usize = 2;
    let number = |place: usize, width: usize| {
        Some(object.get(place..place + width)?.iter().rfold(0, |sum, byte| sum << 8 | usize::from(*byte)))
    };
    let name_in =
        |start: usize, end: usize| str::from_utf8(object.get(start..end)?.split(|byte| *byte == 0).next()?).ok();
    // An object with very many sections has another header, and wider numbers for them.
    let (fields, section_width) = if object.starts_with(b"\0\0\xff\xff") { (48, 4) } else { (8, 2) };
    let (mut symbol, symbol_size) = (number(fields, 4)?, 16 + section_width);
    let long_names = symbol + number(fields + 4, 4)? * symbol_size;
    let mut functions = Vec::new();
    while symbol < long_names {
        let (section, rest) = (number(symbol + 12, section_width)?, symbol + 12 + section_width);
        if section != 0 && (number(rest, 2)?, number(rest + 2, 1)?) == (FUNCTION, EXTERNAL) {
            functions.push(match number(symbol, 4)? {
                0 => name_in(long_names + number(symbol + 4, 4)?, object.len())?,
                _ => name_in(symbol, symbol + 8)?,
            });
        }
        symbol += (1 + number(rest + 3, 1)?) * symbol_size;
    }
    Some(functions)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// It has a short and a long name of functions, data, a static function with a further record, and an import.
    fn object(is_big: bool) -> Vec<u8> {
        let (mut bytes, fields) = if is_big { (b"\0\0\xff\xff".to_vec(), 48) } else { (b"\x64\x86".to_vec(), 8) };
        bytes.resize(fields, 0);
        bytes.extend([fields as u32 + 8, 6].map(u32::to_le_bytes).concat());
        let symbols: [(&[u8; 8], u8, [u8; 4]); 6] = [
            (b"ggml_add", 1, [0x20, 0, 2, 0]),
            (b"\0\0\0\0\x04\0\0\0", 1, [0x20, 0, 2, 0]),
            (b"table\0\0\0", 2, [0, 0, 2, 0]),
            (b"local\0\0\0", 1, [0x20, 0, 3, 1]),
            (b"further\0", 1, [0x20, 0, 2, 0]),
            (b"printf\0\0", 0, [0x20, 0, 2, 0]),
        ];
        for (name, section, rest) in symbols {
            bytes.extend([name, &[0; 4][..], &[section, 0, 0, 0][..if is_big { 4 } else { 2 }], &rest].concat());
        }
        [&bytes[..], b"\x0e\0\0\0ggml_init\0"].concat()
    }

    #[test]
    fn only_defined_functions_are_listed_and_damage_does_not_panic() {
        let mut random = fastrand::Rng::with_seed(1);
        for object in [object(false), object(true)] {
            assert_eq!(functions_in(&object), Some(vec!["ggml_add", "ggml_init"]));
            assert!((0..object.len() - 14).all(|length| functions_in(&object[..length]).is_none()));
            for _ in 0..2000 {
                let mut damaged = object.clone();
                damaged[random.usize(..object.len())] = random.u8(..);
                functions_in(&damaged);
            }
        }
    }
}
