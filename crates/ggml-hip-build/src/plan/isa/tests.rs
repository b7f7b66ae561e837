//! The parsers of dumped assembly.

use crate::fixtures::jumble;
use crate::plan::isa::header::{DumpHeader, Dumped};
use crate::plan::isa::table;

#[test]
fn a_header_reads_back_and_shows_any_edit() {
    let random = &mut fastrand::Rng::with_seed(3);
    for _ in 0..500 {
        let [file, chip, sources, flags, compiler] = [(); 5].map(|()| jumble(random, &["a", ": ", ";", " ", "é"], 4));
        let header = DumpHeader { file, chip, sources, flags, compiler };
        let assembly = jumble(random, &["\ts_endpgm", "\n", "; file: x", "é"], 8);
        let text = header.put_on(&assembly);
        assert!(Dumped::read(&format!("{text}s_nop 0")).unwrap().was_made_from(&assembly));
        let read = |text: &str| Dumped::read(text).map(|dumped| (dumped.header, dumped.is_edited));
        let found = |is_edited| Some((header.clone(), is_edited));
        assert_eq!(read(&text), found(false));
        assert_eq!(read(&format!("\u{feff}{}", text.replace('\n', "\r\n"))), found(false));
        assert_eq!(read(&format!("{text}s_nop 0")), found(true));
        let cut = text.floor_char_boundary(random.usize(..text.len()));
        assert_ne!(read(&text[..cut]), found(false));
    }
}

const ASSEMBLY: &str = "; Occupancy: 1
\t.amdhsa_kernel first
; Occupancy: 9
\t.amdhsa_kernel second
; Occupancy: 16
amdhsa.kernels:
  - .args:
      - .name:           argument
    .group_segment_fixed_size: 512
    .name:           first
    .private_segment_fixed_size: 8
    .sgpr_count:     20
    .sgpr_spill_count: 1
    .vgpr_count:     150
    .vgpr_spill_count: 2
  - .agpr_count:     4
    .name:           second
    .vgpr_count:     7
amdhsa.target:   amdgcn-amd-amdhsa--gfx90a
";

#[test]
fn the_table_has_each_kernels_own_figures() {
    let expected = ["a.cu\t150\t0\t20\t512\t8\t2\t1\t9\tfirst", "a.cu\t7\t4\t0\t0\t0\t0\t0\t16\tsecond"];
    assert_eq!(table::rows("a.cu", ASSEMBLY), expected);

    let random = &mut fastrand::Rng::with_seed(4);
    let lines: Vec<&str> = ASSEMBLY.split_inclusive('\n').collect();
    for _ in 0..2000 {
        let rows = table::rows("a.cu", &jumble(random, &lines, 30));
        assert!(rows.iter().all(|row| row.split('\t').count() == 10), "{rows:?}");
    }
}
