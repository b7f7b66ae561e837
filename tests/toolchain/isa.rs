//! Dumping assembly, and building from it.

use crate::prefix::{Prefix, RIGHT_RESULT};
use crate::project::run;
use crate::scratch_build::{ScratchBuild, code_objects_of, needs_backend_and, needs_rocm};
use libtest_mimic::Trial;
use std::fs;
use std::path::{Path, PathBuf};
use support::{assert_has, trials};
use tempfile::TempDir;
use xtask::code_objects::CodeObject;
use xtask::engine::data::Kind;
use xtask::{kernels, subset};

/// What the first release dumped. The second wrote the same, but for its digest of the sources.
const STORED_DUMP: &str = include_str!("dumps/arange.s");
const DIGESTS_OF_SOURCES: [&str; 2] = ["6c3bf2964ded0d3f", "36e29e441adf3a0d"];

/// This shows in every kernel's descriptor. A lower `-O` may leave a small kernel as it is.
const OTHER_ASSEMBLY: (&str, &str) = ("GGML_HIP_FLAGS", "-fgpu-flush-denormals-to-zero");

pub fn all() -> Vec<Trial> {
    let compiled = trials![
        needs_rocm();
        an_unedited_dump_gives_the_same_machine_code,
        an_edit_rebuilds_only_its_file_and_is_never_overwritten,
        a_file_from_another_build_is_refused_by_name,
        an_edit_outlives_changes_that_leave_its_assembly_alone,
        the_dumps_of_earlier_releases_still_apply,
        an_edit_of_our_blas_needs_the_assembly_that_it_was_made_from,
        an_unedited_file_that_no_longer_fits_is_passed_over,
    ];
    let no_gpu = support::gpu_chip().is_none().then_some("no GPU");
    let executed = trials![needs_backend_and(&["pkg-config"]).or(no_gpu); an_edited_instruction_changes_a_result];
    compiled.into_iter().chain(executed).collect()
}

struct Dump(TempDir);

impl Dump {
    fn of(files: &str, variables: &[(&str, &str)]) -> Dump {
        let dump = Dump(TempDir::new().unwrap());
        assert_eq!(dump.write(files, variables), [""; 0]);
        dump
    }

    /// Returns the warnings.
    fn write(&self, files: &str, variables: &[(&str, &str)]) -> Vec<String> {
        let scratch = ScratchBuild::new(
            &[&[("GGML_HIP_DUMP_ISA", self.dir()), ("GGML_HIP_DUMP_ISA_FILES", files)], variables].concat(),
        );
        scratch.prepare().dump_isa().unwrap_or_else(|error| panic!("{error}"));
        scratch.warnings.take()
    }

    fn dir(&self) -> &str {
        self.0.path().to_str().unwrap()
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn as_patch(&self) -> (&str, &str) {
        ("GGML_HIP_PATCH_ISA", self.dir())
    }
}

/// The code of these files, and the jobs that had to run for it.
fn build(names: &[&str], variables: &[(&str, &str)]) -> (Vec<CodeObject>, Vec<String>) {
    let scratch = ScratchBuild::new(variables);
    let build = scratch.prepare();
    let plan = subset::of_sources(&build.patched_graph(), |source| {
        names.iter().any(|name| source.rsplit('/').next().unwrap().split('.').next() == Some(name))
    });
    let report = build.runner().run(&plan).unwrap_or_else(|error| panic!("{error}"));
    (code_objects_of(&build, &plan), report.ran.keys().map(|index| plan.jobs[*index].name.clone()).collect())
}

/// Makes `scale * x + bias` subtract the bias.
fn negate_the_bias(file: &Path) {
    let edit = |line: &str| match line.rsplit_once(", ").filter(|_| line.starts_with("\tv_fma_f32 ")) {
        Some((start, bias)) => format!("{start}, -{bias}\n"),
        None => format!("{line}\n"),
    };
    let text = fs::read_to_string(file).unwrap();
    // The comment keeps an earlier run's result out of the cache.
    let edited = text.lines().map(edit).collect::<String>() + &format!("; {}\n", file.display());
    assert!(!edited.starts_with(&text));
    fs::write(file, edited).unwrap();
}

fn an_unedited_dump_gives_the_same_machine_code() {
    let names = ["blas", "scale", "softmax"];
    let two_chips = ("GGML_HIP_ARCHS", "gfx1035,gfx90a:xnack+");
    for (names, variable) in [(&names[..], ("GGML_HIP_DUMP_ISA_LINES", "0")), (&names[1..], two_chips)] {
        let variables = [("GGML_HIP_DUMP_ISA_LINES", "1"), variable];
        let dump = Dump::of(&names.join(","), &variables);
        let (compiled, assembled) = (build(names, &variables).0, build(names, &[variable, dump.as_patch()]).0);
        assert!(compiled.len() >= names.len() && compiled.len() == assembled.len());
        for (compiled, assembled) in compiled.iter().zip(&assembled) {
            let comparison = kernels::compare(std::slice::from_ref(assembled), std::slice::from_ref(compiled));
            assert!(
                comparison.identical > 0 && comparison.pruned == 0 && comparison.different.is_empty(),
                "{comparison:?}"
            );

            let read =
                |name: &str| fs::read_to_string(dump.path(&compiled.target.replace(':', "_")).join(name)).unwrap();
            let table = read("kernels.tsv");
            compiled.kernels().keys().for_each(|kernel| assert_has(&table, &format!("\t{kernel}\n")));
            assert!(!table.contains('?'), "{table}");
            assert_eq!(
                read("scale.s").contains("\t; const int64_t") || read("scale.s").contains("\t; int64_t tid"),
                variable == two_chips
            );
        }
    }
}

fn an_edit_rebuilds_only_its_file_and_is_never_overwritten() {
    let names = ["acc", "scale"];
    let dump = Dump::of("acc.cu,sca*", &[]);
    let (original, file) = (build(&names, &[]).0, dump.path("gfx1103/scale.s"));
    assert_eq!(fs::read(file.with_extension("co")).unwrap(), original[1].elf);
    build(&names, &[dump.as_patch()]);

    negate_the_bias(&file);
    let (patched, ran) = build(&names, &[dump.as_patch()]);
    assert!(ran[0] == file.to_str().unwrap() && ran[1..].iter().all(|job| job == "scale.cu (bundle)"), "{ran:?}");
    assert_eq!([0, 1].map(|index| patched[index].kernels() == original[index].kernels()), [true, false]);
    assert!(build(&names, &[]) == (original, Vec::new()));

    let scratch = ScratchBuild::new(&[dump.as_patch()]);
    assert!(scratch.prepare().summary().contains(&("patched", "scale.cu (gfx1103)".into())));

    let edited = fs::read(&file).unwrap();
    assert_has(&dump.write("scale", &[]).concat(), "scale.s has been edited");
    assert_eq!(fs::read(&file).unwrap(), edited);
    assert_has(&fs::read_to_string(dump.path("gfx1103/kernels.tsv")).unwrap(), "\nacc.cu\t");
}

fn a_file_from_another_build_is_refused_by_name() {
    let dump = Dump::of("scale", &[]);
    let file = dump.path("gfx1103/scale.s");
    let refusal = |variables: &[(&str, &str)], cause: &str| {
        let scratch = ScratchBuild::new(&[&[dump.as_patch()], variables].concat());
        let error = scratch.try_prepare().err().expect("it should be refused").to_string();
        [file.to_str().unwrap(), cause].iter().for_each(|part| assert_has(&error, part));
    };
    refusal(&[("GGML_HIP_ARCHS", "gfx1100")], "made for the chip gfx1103");
    negate_the_bias(&file);
    // The compiler wrote something else in that build.
    let ours = fs::read_to_string(&file).unwrap();
    let text = ours.replace("; unedited: ", "; unedited: 0");
    for (edited, cause) in [
        (text.replace("sources: ggml 0.26", "sources: ggml 0.25"), "in its sources"),
        (text.replace("ggml 0.26.0 (", "ggml 0.26.0 (0"), "in its sources"),
        (ours.replace(".max_flat_workgroup_size: 1024", ".max_flat_workgroup_size: 64"), "workgroup limit 64"),
        (text.split_once('\n').unwrap().1.into(), "the comment of a dump"),
        (ours.split_once(".amdgpu_metadata").unwrap().0.into(), "must define the kernels"),
        (ours.replace(".amdhsa_kernel _Z", ".amdhsa_kernel renamed_Z"), "lacks _Z"),
        (format!("{ours}.include \"more.s\"\n"), "uses .include"),
    ] {
        fs::write(&file, edited).unwrap();
        refusal(&[], cause);
    }
    fs::write(&file, &ours).unwrap();
    fs::write(dump.path("copy.s"), &ours).unwrap();
    refusal(&[], "and so does");

    let scratch = ScratchBuild::new(&[("GGML_HIP_DUMP_ISA", dump.dir()), ("GGML_HIP_DUMP_ISA_FILES", "scael.cu")]);
    assert_has(&scratch.prepare().dump_isa().unwrap_err().to_string(), "Did you mean scale.cu?");
}

fn an_edit_outlives_changes_that_leave_its_assembly_alone() {
    for lines in ["0", "1"] {
        let dump = Dump::of("scale", &[("GGML_HIP_DUMP_ISA_LINES", lines)]);
        let file = dump.path("gfx1103/scale.s");
        negate_the_bias(&file);
        let scratch = ScratchBuild::new(&[dump.as_patch(), ("GGML_HIP_GRAPHS", "0")]);
        assert!(scratch.prepare().summary().contains(&("patched", "scale.cu (gfx1103)".into())));
        assert_eq!(scratch.warnings.take(), [""; 0]);
    }
}

fn the_dumps_of_earlier_releases_still_apply() {
    let original = build(&["arange"], &[OTHER_ASSEMBLY]).0;
    for digest in DIGESTS_OF_SOURCES {
        let dump = Dump(TempDir::new().unwrap());
        let file = dump.path("arange.s");
        fs::write(&file, STORED_DUMP.replace(DIGESTS_OF_SOURCES[0], digest)).unwrap();
        negate_the_bias(&file);
        // With this flag no compiler writes what that one did, so only the contract can let the file in.
        let variables = [dump.as_patch(), OTHER_ASSEMBLY];
        let (patched, ran) = build(&["arange"], &variables);
        assert!(ran[0] == file.to_str().unwrap() && patched[0].kernels() != original[0].kernels(), "{ran:?}");
        let scratch = ScratchBuild::new(&variables);
        scratch.prepare();
        assert_has(&scratch.warnings.take().concat(), "arange.s is used, but lacks what has changed");
    }
}

fn an_edit_of_our_blas_needs_the_assembly_that_it_was_made_from() {
    let dump = Dump::of("blas", &[]);
    let file = dump.path("gfx1103/blas.s");
    let of_another_release = fs::read_to_string(&file).unwrap().replacen("), ", "), 0", 1) + "; An edit.\n";
    let error = |text: &str| {
        fs::write(&file, text).unwrap();
        ScratchBuild::new(&[dump.as_patch()]).try_prepare().err().map(|error| error.to_string())
    };
    assert_eq!(error(&of_another_release), None);
    assert_has(&error(&of_another_release.replace("; unedited: ", "; unedited: 0")).unwrap(), "in its sources");
}

fn an_unedited_file_that_no_longer_fits_is_passed_over() {
    let dump = Dump::of("scale", &[]);
    let scratch = ScratchBuild::new(&[dump.as_patch(), OTHER_ASSEMBLY]);
    assert!(scratch.prepare().patched_graph().jobs.iter().all(|job| job.kind != Kind::Assemble));
    assert_has(&scratch.warnings.take().concat(), "scale.s has no edit, and is passed over");
}

fn an_edited_instruction_changes_a_result() {
    let chip = support::gpu_chip().unwrap();
    let dump = Dump::of("scale", &[("GGML_HIP_ARCHS", &chip)]);
    let result = || {
        let prefix = Prefix::export("single", &[("GGML_HIP_ARCHS", &chip), dump.as_patch()]);
        run(&mut prefix.program(&[]))
    };
    let file = dump.path(&chip).join("scale.s");
    negate_the_bias(&file);
    assert_has(&result(), " on ROCm0: -1 2 5 8\n");
    fs::remove_file(file).unwrap();
    assert_has(&result(), &format!(" on ROCm0{RIGHT_RESULT}"));
}
