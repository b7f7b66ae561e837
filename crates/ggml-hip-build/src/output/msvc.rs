//! Builds ggml for the CPU with Microsoft's compiler, on a machine without a clang. The `cc` crate drives it, so
//! nothing is cached.

use crate::config::settings::Settings;
use crate::plan::data::Plan;
use crate::util::error::{Error, Result};
use crate::util::files;
use std::path::Path;

/// The check of the CPU, which is written for GCC and clang.
const LEFT_OUT: &str = "native/cpu/";

pub fn compile(plan: &Plan, settings: &Settings, work_dir: &Path, lib_dir: &Path) -> Result<()> {
    let advise = |error: Error| error.fix("install Visual Studio's C++ build tools, or put LLVM's clang on PATH");
    if settings.shared || settings.export.is_some() {
        return Err(Error::new("DLLs cannot be made with Microsoft's compiler alone").fix("put LLVM's clang on PATH"));
    }
    plan.graph.generated.iter().try_for_each(|(name, text)| files::write(&work_dir.join(name), text))?;
    let mut base = cc::Build::new();
    base.target(&settings.platform.target).host(&settings.platform.build_machine).out_dir(files::create_dir(lib_dir)?);
    base.opt_level(3).debug(false).warnings(false).cargo_metadata(false).cargo_warnings(true);
    let failed = |error: cc::Error| advise(Error::new(error.to_string()));
    for archive in &plan.archives {
        let mut library = base.clone();
        let jobs = plan.graph.jobs.iter().filter(|job| archive.objects.contains(&job.output));
        for job in jobs.filter(|job| !job.inputs[0].starts_with(LEFT_OUT)) {
            let mut build = base.clone();
            build.cpp(!job.inputs[0].ends_with(".c")).file(work_dir.join(&job.inputs[0]));
            build.flags(translate(&[&plan.graph.tools[job.tool].args[..], &job.args].concat(), work_dir));
            library.objects(build.try_compile_intermediates().map_err(failed)?);
        }
        library.try_compile(archive.name).map_err(failed)?;
    }
    Ok(())
}

/// The plan's flags as `cl.exe` spells them. It has no flag for the smaller sets of instructions, and ggml asks their
/// macros instead.
fn translate(flags: &[String], work_dir: &Path) -> Vec<String> {
    let mut translated = vec!["-utf-8".to_owned(), "-bigobj".into()];
    let mut flags = flags.iter();
    let mut arch = None;
    while let Some(flag) = flags.next() {
        match flag.as_str() {
            "-std=gnu11" => translated.push("-std:c11".into()),
            "-std=gnu++17" => translated.extend(["-std:c++17".into(), "-EHsc".into()]),
            "-fopenmp" => translated.push("-openmp".into()),
            "-include" => {
                let header = flags.next().filter(|header| !header.starts_with(LEFT_OUT));
                translated.extend(header.map(|header| format!("-FI{}", work_dir.join(header).display())));
            }
            // A level lists its flags from the oldest to the newest.
            "-mavx" => arch = Some("AVX"),
            "-mavx2" | "-march=native" => arch = Some("AVX2"),
            "-mavx512f" => arch = Some("AVX512"),
            "-mbmi2" | "-mavxvnni" | "-mavx512vbmi" | "-mavx512vnni" | "-mavx512bf16" => {
                translated.push(format!("-D__{}__", flag["-m".len()..].to_uppercase()));
            }
            flag if flag.starts_with("-I") => translated.push(format!("-I{}", work_dir.join(&flag[2..]).display())),
            flag if flag.starts_with("-D") => translated.push(flag.into()),
            _ => {}
        }
    }
    translated.extend(arch.map(|arch| format!("-arch:{arch}")));
    translated
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;
    use crate::util::tool::strings;

    #[test]
    fn flags_are_spelt_for_cl() {
        let flags = "-std=gnu11 -Iggml/src -mavx -mavx2 -mfma -mbmi2 -DGGML_AVX2 -include native/cpu/anchor.h \
                     -include generated/ggml-version.h -c ggml/src/ggml.c";
        let expected = "-utf-8 -bigobj -std:c11 -I/out/ggml/src -D__BMI2__ -DGGML_AVX2 \
                        -FI/out/generated/ggml-version.h -arch:AVX2";
        assert_eq!(translate(&strings(flags.split_whitespace()), "/out".as_ref()).join(" "), expected);
    }
}
