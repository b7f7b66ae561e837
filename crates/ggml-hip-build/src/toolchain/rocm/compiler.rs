//! Finds the HIP compiler and what belongs to it: bitcode, the bundler and the C++ headers.

use crate::config::flags::HIPCC_FLAGS;
use crate::config::rocm_settings::RocmSettings;
use crate::toolchain::rocm::install::Install;
use crate::util::error::{Error, Result};
use crate::util::files;
use crate::util::system::{System, is_executable, numbers_in};
use crate::util::tool::{Tool, is_shell_safe, output_of};
use ggml_hip_devices::chips::CHIPS;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// Stands in wherever a command needs a chip and its result does not depend on which. Without one, hipcc
/// goes looking for GPUs.
pub const ANY_CHIP: &str = "--offload-arch=gfx1030";

/// In order of preference, under each prefix.
const COMPILERS: &[&str] = &[
    "bin/hipcc",
    "bin/amdclang++",
    "lib/llvm/bin/amdclang++",
    "llvm/bin/amdclang++",
    "lib/llvm/bin/clang++",
    "llvm/bin/clang++",
    "lib64/rocm/llvm/bin/clang++",
    "lib/llvm-*/bin/clang++",
    "bin/clang++",
    "bin/clang++.exe",
    "lib/llvm/bin/clang++.exe",
];

const BITCODE_DIRS: &[&str] = &[
    "amdgcn/bitcode",
    "lib/llvm/amdgcn/bitcode",
    "llvm/amdgcn/bitcode",
    "lib*/amdgcn/bitcode",
    "lib*/clang/*/amdgcn/bitcode",
    "lib/*/amdgcn/bitcode",
];

#[derive(Debug, Clone)]
pub struct Compiler {
    /// What was found or named: hipcc or a clang.
    pub program: PathBuf,
    /// Whether that is a hipcc which only passes its arguments on, after a start of its own for every job.
    is_detour: bool,
    /// The clang that does the work.
    pub clang: PathBuf,
    pub description: String,
    pub resource_dir: PathBuf,
    pub bitcode: PathBuf,
    pub bundler: Option<PathBuf>,
    pub chips: BTreeSet<String>,
    pub env: Vec<(String, Option<String>)>,
}

impl Compiler {
    pub fn find(settings: &RocmSettings, install: &Install, system: &System) -> Result<Compiler> {
        let env = environment(install)?;
        if let Some((variable, named)) = &settings.compiler {
            let program = system.which(named).ok_or_else(|| {
                Error::new(format!("{variable}={} is not a program", named.display()))
                    .fix("set it to the path of hipcc or clang++ alone; GGML_HIP_LAUNCHER takes ccache and the like")
            })?;
            return Compiler::inspect(program, env, settings, install, system);
        }
        if install.is_pinned {
            return Compiler::inspect(install.root.join("bin/clang++"), env, settings, install, system).map_err(
                |error| error.fix(format!("delete {}, and run `cargo ggml-hip setup`", install.root.display())),
            );
        }
        let mut candidates: Vec<PathBuf> = newest_matches(&install.prefixes, COMPILERS);
        candidates.extend(["hipcc", "amdclang++", "clang++"].iter().filter_map(|name| system.which(name)));
        let mut first_failure = None;
        for program in candidates.into_iter().filter(|path| is_executable(path)) {
            match Compiler::inspect(program, env.clone(), settings, install, system) {
                Ok(compiler) => return Ok(compiler),
                Err(error) => drop(first_failure.get_or_insert(error)),
            }
        }
        let missing = || {
            Error::new(format!("the ROCm in {} has no HIP compiler", install.root.display()))
                .tried(places(&install.prefixes, COMPILERS))
                .tried(["hipcc, amdclang++ and clang++ on PATH"])
        };
        Err(first_failure
            .unwrap_or_else(missing)
            .fix(system.distribution().install_rocm())
            .fix("or name a compiler in HIPCC"))
    }

    fn inspect(
        program: PathBuf,
        env: Vec<(String, Option<String>)>,
        settings: &RocmSettings,
        install: &Install,
        system: &System,
    ) -> Result<Compiler> {
        // The SDK's hipcc needs cmd.exe, and in older versions Perl. Its clang needs neither.
        let sdk_clang = system.which(program.with_file_name("clang++")).filter(|_| system.is_windows);
        let program = sdk_clang.filter(|_| is_hipcc(&program)).unwrap_or(program);
        let ask = |program: &Path, args: &[&str]| {
            output_of(Tool { env: env.clone(), ..Tool::new(program) }.command().args(args))
        };
        let banner = ask(&program, &[ANY_CHIP, "--version"])?;
        let description = banner.lines().find(|line| line.contains("clang version")).ok_or_else(|| {
            Error::new(format!("{} is neither hipcc nor a clang; it says:\n{}", program.display(), banner.trim()))
        })?;
        let bin = banner.lines().find_map(|line| line.strip_prefix("InstalledDir: ")).map(|dir| Path::new(dir.trim()));
        let beside = |name: &str| system.which(bin?.join(name));
        let clang = beside("clang++").unwrap_or_else(|| program.clone());

        let resource_dir = PathBuf::from(ask(&clang, &["-print-resource-dir"])?.lines().next().unwrap_or_default());
        let bitcode = find_bitcode(settings, install, &resource_dir)?;
        let listing = ask(&clang, &["--target=amdgcn-amd-amdhsa", "-nogpulib", "-print-supported-cpus"])?;
        let mut chips: BTreeSet<String> = listing.split_whitespace().map(String::from).collect();
        chips.retain(|name| CHIPS.iter().any(|chip| chip.name == name) && has_bitcode_for(&bitcode, name));
        if chips.is_empty() {
            return Err(Error::new(format!("{} cannot compile for AMD GPUs", clang.display())));
        }
        let bundler = beside("clang-offload-bundler");
        let commands_of = |program| {
            let trial =
                [ANY_CHIP, "-x", "hip", "-O3", "-nogpulib", "-cuid=trial", "-fsyntax-only", "-###", "/dev/null"];
            Some(Vec::from_iter(ask(program, &trial).ok()?.lines().filter(|it| it.starts_with(' ')).map(String::from)))
        };
        // A script may do more than its commands show, and whoever names a compiler wants it run.
        let is_detour = settings.compiler.is_none()
            && is_hipcc(&program)
            && files::read(&program)?.starts_with(b"\x7fELF")
            && commands_of(&program).is_some_and(|its| !its.is_empty() && Some(its) == commands_of(&clang));
        Ok(Compiler {
            description: description.trim().into(),
            program,
            is_detour,
            clang,
            resource_dir,
            bitcode,
            bundler,
            chips,
            env,
        })
    }

    /// clang's major version.
    pub fn major(&self) -> u64 {
        let version = self.description.split_once("clang version").map_or("", |(_, rest)| rest);
        numbers_in(version.as_ref()).first().copied().unwrap_or(0)
    }

    /// The folder of the libclang that came with this compiler.
    pub fn libclang_dir(&self) -> Option<PathBuf> {
        let clang = self.clang.canonicalize().ok()?;
        let root = clang.ancestors().nth(2)?;
        let mut found =
            ["lib*/libclang.so*", "bin/libclang.dll"].into_iter().flat_map(|name| files::matching(root, name));
        let library = found.find(|file| file.is_file())?;
        library.parent().map(PathBuf::from)
    }

    /// Whether jobs run clang itself, with no hipcc or other wrapper to add to their commands.
    pub fn is_plain_clang(&self) -> bool {
        self.is_detour || self.program.canonicalize().ok() == self.clang.canonicalize().ok()
    }

    /// hipcc hands its command to a shell, and not every version quotes it well. Text that would need
    /// quoting therefore goes straight to the clang behind it, as does everything if hipcc adds nothing.
    pub fn program_for<'a>(&self, mut words: impl Iterator<Item = &'a str>) -> &Path {
        if self.is_detour || is_hipcc(&self.program) && !words.all(is_shell_safe) { &self.clang } else { &self.program }
    }
}

fn is_hipcc(program: &Path) -> bool {
    program.file_name().is_some_and(|name| name.to_string_lossy().starts_with("hipcc"))
}

/// hipcc and clang read these too, and must not end up with another install than ours. Given `/usr` as a
/// ROCm root, they lose the distribution's bitcode.
fn environment(install: &Install) -> Result<Vec<(String, Option<String>)>> {
    let root = if install.is_system { None } else { Some(files::text(&install.root)?) };
    let set = [("ROCM_PATH", root), ("HIP_PATH", root), ("HIP_PLATFORM", Some("amd"))];
    let removed = ["HIP_DEVICE_LIB_PATH", "DEVICE_LIB_PATH", "HIPCC_VERBOSE", "HCC_AMDGPU_TARGET", HIPCC_FLAGS]
        .map(|name| (name, None));
    Ok(set.into_iter().chain(removed).map(|(name, value)| (name.into(), value.map(String::from))).collect())
}

fn find_bitcode(settings: &RocmSettings, install: &Install, resources: &Path) -> Result<PathBuf> {
    let is_bitcode = |dir: &PathBuf| dir.join("ocml.bc").is_file();
    if let Some((variable, dirs)) = &settings.bitcode {
        return dirs.iter().find(|dir| is_bitcode(dir)).cloned().ok_or_else(|| {
            Error::new(format!("{variable} names no folder with ROCm's device libraries"))
                .tried(dirs.iter().map(|dir| dir.join("ocml.bc").display().to_string()))
                .fix(format!("correct or unset {variable}"))
        });
    }
    // Bitcode is tied to its LLVM version, so the compiler's own comes first.
    let prefixes = [&[resources.to_path_buf()], &install.prefixes[..]].concat();
    newest_matches(&prefixes, BITCODE_DIRS).into_iter().find(is_bitcode).ok_or_else(|| {
        Error::new("ROCm's device libraries (ocml.bc) were not found")
            .tried(places(&prefixes, BITCODE_DIRS))
            .fix("install rocm-device-libs, or name their folder in HIP_DEVICE_LIB_PATH")
    })
}

fn has_bitcode_for(bitcode: &Path, chip: &str) -> bool {
    let file_of = |chip: &str| bitcode.join(format!("oclc_isa_version_{}.bc", &chip["gfx".len()..]));
    // Newer device libraries need no file for each chip.
    file_of(chip).is_file() || !file_of("gfx1030").is_file()
}

/// clang takes the C++ headers of the newest GCC folder, even if only its C half is installed. This is the
/// folder to name then.
pub fn complete_gcc(system: &System, arch: &str) -> Option<PathBuf> {
    let has_headers = |dir: &PathBuf| {
        let shared = system.path("usr/include/c++").join(dir.file_name().unwrap_or_default());
        shared.join("cmath").is_file() || dir.join("include/c++/cmath").is_file()
    };
    let arch = glob::Pattern::escape(arch);
    let mut dirs = files::matching(&system.path("usr/lib/gcc"), &format!("{arch}-*linux*/*"));
    dirs.retain(|dir| dir.join("crtbegin.o").is_file());
    dirs.sort_by_key(|dir| numbers_in(dir.file_name().unwrap_or_default().as_ref()));
    if has_headers(dirs.last()?) { None } else { dirs.into_iter().rfind(has_headers) }
}

fn newest_matches(prefixes: &[PathBuf], patterns: &[&str]) -> Vec<PathBuf> {
    let newest_first = |prefix: &Path, pattern| {
        let mut paths = files::matching(prefix, pattern);
        paths.sort_by_key(|path| std::cmp::Reverse(numbers_in(path)));
        paths
    };
    prefixes.iter().flat_map(|prefix| patterns.iter().flat_map(move |pattern| newest_first(prefix, pattern))).collect()
}

fn places(prefixes: &[PathBuf], patterns: &[&str]) -> Vec<String> {
    prefixes
        .iter()
        .flat_map(|prefix| patterns.iter().map(|pattern| prefix.join(pattern).display().to_string()))
        .collect()
}
