//! An inference crate that carries its own ggml, as its finished CMake build describes it.

#[cfg(all(test, unix))]
mod tests;

use crate::config::flags::{DEFAULT_MAX_NAME, join_defines, max_name};
use crate::config::host_settings::{GuestWhisper, HostSettings};
use crate::ggml::tree::Tree;
use crate::ggml::visual_studio;
use crate::util::error::{Error, Result};
use crate::util::files;
use crate::util::json::{self, JsonValue};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// For each of the two libraries that people combine, the function with which a program starts the other.
const RIVALS: &[(&str, &str)] =
    &[("whisper.cpp", "llama_backend_init"), ("llama.cpp", "whisper_init_from_file_with_params_no_state")];

/// A crate that builds a ggml of its own with CMake, such as `whisper-rs-sys`. [`Config::build_for`] gives it the HIP
/// backend.
///
/// [`Config::build_for`]: crate::Config::build_for
#[derive(Debug, Clone)]
pub struct Host {
    pub(crate) root: Result<PathBuf>,
    pub(crate) whisper: Option<Box<Host>>,
}

impl Host {
    /// The build in `root/build`. `root` is what `cmake::Config::build` returns.
    pub fn at(root: impl Into<PathBuf>) -> Host {
        Host { root: Ok(root.into()), whisper: None }
    }

    /// Makes whisper.cpp run on this host's ggml too, so that one program can hold both.
    ///
    /// whisper.cpp's own code is compiled again, against this host's headers, and is linked ahead of both crates
    /// together with this host's ggml. Nothing is then taken from the libraries of `whisper`.
    pub fn and_whisper(self, whisper: Host) -> Host {
        Host { whisper: Some(whisper.into()), ..self }
    }

    pub(crate) fn read(&self) -> Result<(Tree, HostSettings)> {
        let build = CmakeBuild::read(self)?;
        let (project, tree) = (build.project(), build.tree()?);
        let whisper = self.whisper.as_deref().map(CmakeBuild::read).transpose()?;
        let builds = || [&build].into_iter().chain(&whisper);
        let settings = HostSettings {
            project: project.into(),
            max_name: build.max_name()?,
            own_backend: ["HIP", "CUDA", "MUSA"].into_iter().find(|name| builds().any(|build| build.has_backend(name))),
            has_modules: build.is_on("GGML_BACKEND_DL"),
            module_dir: build.value("GGML_BACKEND_DIR").into(),
            linked_backends: build.backends().filter(|_| !build.is_on("GGML_BACKEND_DL")).collect(),
            cpu_flags: build.cpu_flags(),
            is_shared: build.is_on("BUILD_SHARED_LIBS"),
            rival: RIVALS.iter().find(|rival| rival.0 == project && whisper.is_none()).map(|rival| rival.1),
            whisper: whisper.as_ref().map(|whisper| whisper.as_guest_of(&build)).transpose()?,
        };
        Ok((tree, settings))
    }
}

struct CmakeBuild {
    root: PathBuf,
    cache: BTreeMap<String, String>,
    /// The entries of `compile_commands.json`. Visual Studio's generator writes projects instead.
    commands: Vec<JsonValue>,
}

impl CmakeBuild {
    fn read(host: &Host) -> Result<CmakeBuild> {
        let root = host.root.clone()?;
        let cache = files::read(&root.join("build/CMakeCache.txt"))
            .map_err(|error| error.fix("let the host build its ggml from source, and not take a prebuilt one"))?;
        let commands = std::fs::read_to_string(root.join("build/compile_commands.json")).unwrap_or_default();
        let commands = if let Ok(JsonValue::Array(commands)) = commands.parse() { commands } else { Vec::new() };
        Ok(CmakeBuild { root, cache: parse_cache(&String::from_utf8_lossy(&cache)), commands })
    }

    fn value(&self, name: &str) -> &str {
        self.cache.get(name).map_or("", String::as_str)
    }

    fn is_on(&self, name: &str) -> bool {
        ["1", "on", "true", "yes", "y"].contains(&self.value(name).to_lowercase().as_str())
    }

    /// A host may turn on a backend's option in its own CMake files, where the cache does not see it.
    fn backends(&self) -> impl Iterator<Item = String> {
        let targets = self.value("GGML_AVAILABLE_BACKENDS").split(';');
        targets.filter_map(|target| target.strip_prefix("ggml-")).map(str::to_uppercase)
    }

    fn has_backend(&self, name: &str) -> bool {
        self.backends().any(|backend| backend.eq_ignore_ascii_case(name))
    }

    /// The words of the command that compiled one of ggml's files, in this target of CMake's.
    fn flags_of(&self, target: &str, file: &str) -> Option<Vec<String>> {
        let is_wanted = |entry: &&JsonValue| {
            json::text(entry, "file").is_some_and(|path| Path::new(&path.replace('\\', "/")).ends_with(file))
        };
        let command = match self.commands.iter().find(is_wanted) {
            Some(entry) => json::text(entry, "command")?.into(),
            None => {
                let project = Path::new(self.value("ggml_BINARY_DIR")).join(format!("src/{target}.vcxproj"));
                visual_studio::flags_in(&std::fs::read_to_string(project).ok()?, self.value("CMAKE_BUILD_TYPE"))?
            }
        };
        // Microsoft's compiler takes each option with either sign.
        let in_one_spelling = |word: String| match (word.strip_prefix("/D"), word.strip_prefix("-arch:")) {
            (Some(define), _) => format!("-D{define}"),
            (_, Some(instructions)) => format!("/arch:{instructions}"),
            _ => word,
        };
        let words = command.split_whitespace().map(|word| word.replace(['"', '\\'], ""));
        Some(join_defines(words.map(in_one_spelling).collect()))
    }

    /// A host with modules has one for each level, and loads only one that the CPU can run.
    fn cpu_flags(&self) -> Vec<String> {
        let flags = self.flags_of("ggml-cpu", "ggml-cpu/ggml-cpu.c").filter(|_| !self.is_on("GGML_CPU_ALL_VARIANTS"));
        let in_gccs_words = |flag: &String| match flag.as_str() {
            "/arch:SSE4.2" => Some("-msse4.2".into()),
            "/arch:AVX" => Some("-mavx".into()),
            "/arch:AVX2" => Some("-mavx2 -mfma -mf16c -mbmi2".into()),
            "/arch:AVX512" => Some("-march=x86-64-v4".into()),
            _ => (flag.starts_with("-m") && flag != "-mllvm").then(|| flag.clone()),
        };
        let words: Vec<String> = flags.iter().flatten().filter_map(in_gccs_words).collect();
        words.iter().flat_map(|words| words.split(' ')).map(String::from).collect()
    }

    fn project(&self) -> &str {
        self.value("CMAKE_PROJECT_NAME")
    }

    fn tree(&self) -> Result<Tree> {
        let project = self.project();
        if let Some(option) = self.cache.keys().find(|name| name.ends_with("_USE_SYSTEM_GGML") && self.is_on(name)) {
            return Err(Error::new(format!(
                "{project} links the system's ggml ({option}), whose ABI is not known here"
            ))
            .fix("turn off the host's feature `system-ggml`, or unset that variable")
            .fix("or give that ggml a plug-in: `cargo ggml-hip export DIR --plugin --ggml SOURCES`"));
        }
        match self.value("ggml_SOURCE_DIR") {
            "" => {
                Err(Error::new(format!("{project} has no ggml of its own: its CMake build names no ggml_SOURCE_DIR"))
                    .tried([self.root.join("build/CMakeCache.txt").display()])
                    .fix("name the `-sys` crate that compiles ggml"))
            }
            dir => Tree::open(dir).map_err(|error| error.fix("or run `cargo clean`, so that the host builds anew")),
        }
    }

    /// Hosts set it in their CMake files, where only the commands show it.
    fn max_name(&self) -> Result<Option<u32>> {
        let size_in = |file: &str| {
            let flags = self.flags_of("ggml-base", file)?;
            flags.iter().rev().find_map(|flag| max_name(flag)).map_or(Some(DEFAULT_MAX_NAME), |size| size.parse().ok())
        };
        match [size_in("src/ggml.c"), size_in("src/ggml-backend.cpp")] {
            [Some(c), Some(cxx)] if c != cxx => Err(Error::new(format!(
                "{} has two ABIs: GGML_MAX_NAME is {c} in its C files and {cxx} in its C++ files",
                self.project()
            ))
            .fix("put the same define in CFLAGS and CXXFLAGS, or in neither")),
            [size, _] => Ok(size),
        }
    }

    fn as_guest_of(&self, host: &CmakeBuild) -> Result<GuestWhisper> {
        let refuse = |why: String, fix| Err(Error::new(format!("whisper.cpp cannot share a ggml that {why}")).fix(fix));
        if host.is_on("BUILD_SHARED_LIBS") {
            return refuse("is a shared library".into(), "turn off the features `dynamic-link` and `dynamic-backends`");
        }
        // whisper-rs calls that backend's functions itself, and would get those of its own ggml.
        if self.has_backend("Vulkan") && !host.has_backend("Vulkan") {
            return refuse(format!("lacks Vulkan, as {}'s does", host.project()), "turn on `vulkan` in both crates");
        }
        let dir = Path::new(self.value("CMAKE_HOME_DIRECTORY"));
        let names = ["include/*", "src/*"].into_iter().flat_map(|pattern| files::names(dir, pattern));
        let libraries =
            ["lib*/libggml*.a", "lib*/ggml*.lib", "lib*/ggml*.a"].map(|name| files::matching(&host.root, name));
        if libraries.concat().is_empty() {
            return refuse(
                format!("was not installed in {}", host.root.display()),
                "run `cargo clean`, and build again",
            );
        }
        Ok(GuestWhisper {
            version: self.value("CMAKE_PROJECT_VERSION").into(),
            files: files::read_all(dir, names)?,
            ggml_libraries: libraries.concat(),
        })
    }
}

/// Each line that is no comment has the form `NAME:TYPE=VALUE`.
pub fn parse_cache(text: &str) -> BTreeMap<String, String> {
    let entries = text.lines().filter(|line| !line.starts_with(['#', '/'])).filter_map(|line| line.split_once('='));
    entries.filter_map(|(name, value)| Some((name.split_once(':')?.0.into(), value.into()))).collect()
}
