//! The parsers of dumped assembly.

use crate::fixtures::{assert_mentions, jumble};
use crate::isa::header::{DumpHeader, Dumped};
use crate::isa::{contract, table};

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
\ts_endpgm
\t.amdhsa_kernel first
\t\t.amdhsa_wavefront_size32 1
; Occupancy: 9
\t.amdhsa_kernel second
; Occupancy: 16
amdhsa.kernels:
  - .args:
      - .name:           argument
        .offset:         8
        .size:           4
        .value_kind:     by_value
      - .offset:         16
        .size:           2
        .value_kind:     hidden_group_size_x
    .group_segment_fixed_size: 512
    .max_flat_workgroup_size: 256
    .private_segment_fixed_size: 8
    .sgpr_count:     20
    .sgpr_spill_count: 1
    .symbol:         first.kd
    .vgpr_count:     150
    .vgpr_spill_count: 2
    .wavefront_size: 32
  - .agpr_count:     4
    .symbol:         second.kd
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
        let text = jumble(random, &lines, 60);
        assert_eq!(contract::breach(&text, &text, b"first\0second"), None);
        let rows = table::rows("a.cu", &text);
        assert!(rows.iter().all(|row| row.split('\t').count() == 10), "{rows:?}");
    }
}

#[test]
fn an_edit_must_keep_what_a_launch_relies_on_and_nothing_else() {
    let breach = |from, to, cpu_side| {
        assert!(ASSEMBLY.contains(from));
        contract::breach(&ASSEMBLY.replace(from, to), ASSEMBLY, cpu_side)
    };
    for (from, to) in [("\n", "\r\n"), ("150", "160"), ("16\n", "24\n"), ("s_endpgm", "done: S_ENDPGM ; mine")] {
        assert_eq!(breach(from, to, b"first\0second"), None, "{to}");
    }
    for (from, to, cause) in [
        (".size:           4", ".size: 8", "the argument size 16, and this build launches it with 12"),
        ("size: 256", "size: 128", "the workgroup limit 128"),
        (".wavefront_size: 32", ".wavefront_size: 64", "the wave size 64"),
        ("size32 1", "size32 0", "the wave size 64"),
        ("s_endpgm", "s_trap 2 ; s_endpgm", "lacks first"),
        ("kernel first", "kernel other", "lacks first"),
        ("first.kd", "other.kd", "lacks first"),
        ("second", "other", "lacks second"),
    ] {
        assert_mentions(breach(from, to, b"first\0second").unwrap_or_default(), &[cause]);
    }
    assert_eq!(breach("second", "other", b"first"), None);
}
