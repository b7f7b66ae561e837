//! Chooses one ROCm install. Every part is then taken from it, so that two versions are never mixed.

use crate::config::platform::Platform;
use crate::config::rocm_settings::RocmSettings;
use crate::toolchain::rocm::pinned;
use crate::toolchain::rocm::version::{self, MINIMUM, Version};
use crate::util::error::{Error, Result, Warnings};
use crate::util::files;
use crate::util::system::System;
use crate::util::tool::{Tool, output_of};
use std::path::{Path, PathBuf};

#[derive(Debug, Clone)]
pub struct Install {
    /// The prefix that holds the HIP headers.
    pub root: PathBuf,
    pub version: Version,
    /// Where to look for the other parts, in order.
    pub prefixes: Vec<PathBuf>,
    /// Whether it is the distribution's own, in the folders that every compiler and linker searches.
    pub is_system: bool,
    pub is_pinned: bool,
}

pub fn choose(settings: &RocmSettings, platform: &Platform, system: &System, warnings: &Warnings) -> Result<Install> {
    let mut tried = Vec::new();
    let mut too_old = None;
    let can_be_pinned = pinned::serves(&platform.build_machine, &platform.target);
    // A ROCm for Linux is of no use for Windows, even one that the user's profile names for every build.
    let is_for_windows = can_be_pinned && platform.is_windows();
    let suits =
        |root: &Path| !is_for_windows || pinned::name_in(root).is_some() || root.join("lib/amdhip64.lib").is_file();
    let may_be_pinned = can_be_pinned && (is_for_windows || !settings.names_an_install());
    let cache_dir = settings.user_cache_dir.as_ref().filter(|_| may_be_pinned);
    let pinned_root = cache_dir.map(|dir| dir.join(pinned::name())).filter(|root| pinned::name_in(root).is_some());
    for (group, newest_wins) in candidates(settings, system).into_iter().chain([(Vec::from_iter(pinned_root), false)]) {
        let group = Vec::from_iter(group.into_iter().filter(|root| suits(root)));
        let mut found: Vec<_> = group.iter().filter_map(|root| Some((Version::in_prefix(root)?, root))).collect();
        if newest_wins {
            found.sort_by_key(|(version, _)| std::cmp::Reverse(*version));
        }
        match found.first() {
            Some(&(version, root)) if version >= MINIMUM => {
                warnings_for_skipped(too_old.as_ref(), root, warnings);
                return describe(root, version, settings, platform, system);
            }
            Some(&(version, root)) => {
                too_old.get_or_insert((version, root.clone()));
                // What the user named is never silently replaced.
                if settings.names_an_install() {
                    break;
                }
            }
            None => tried.extend(group.iter().map(|root| root.join("include").join(version::HEADER))),
        }
    }
    let error = match (&too_old, &settings.root) {
        (Some((version, root)), _) => Error::new(format!(
            "the ROCm in {} has HIP {version}, and ggml needs {}.{} or later",
            root.display(),
            MINIMUM.major,
            MINIMUM.minor
        )),
        (None, _) if is_for_windows => Error::new("no HIP toolchain for Windows was found"),
        (None, Some((variable, root))) => Error::new(format!("{variable}={} holds no HIP headers", root.display()))
            .fix(format!("correct or unset {variable}")),
        (None, None) => Error::new("no ROCm was found"),
    };
    let error = match cache_dir.map(|dir| pinned::others_in(dir).pop()) {
        Some(Some(other)) if too_old.is_none() => pinned::of_another_release(&other),
        Some(_) => error.fix("run `cargo ggml-hip setup`, of the crate cargo-ggml-hip, which downloads a toolchain"),
        None if platform.is_linux() => error.fix("build with `cargo ggml-hip build`, which brings its own toolchain"),
        None => error,
    };
    if is_for_windows {
        return Err(error.fix("or build on Windows, with AMD's HIP SDK; GGML_HIP_ARCHS=none builds for the CPU only"));
    }
    Err(error
        .tried(tried.iter().map(|path| path.display()))
        .fix(system.distribution().install_rocm())
        .fix("or set ROCM_PATH to an install elsewhere; GGML_HIP_ARCHS=none builds for the CPU only"))
}

fn warnings_for_skipped(too_old: Option<&(Version, PathBuf)>, chosen: &Path, warnings: &Warnings) {
    if let Some((version, root)) = too_old {
        warnings.add(format!("using the ROCm in {}: HIP {version} in {} is too old", chosen.display(), root.display()));
    }
}

/// Groups of roots, the most deliberate choice first, each with whether its newest member wins.
fn candidates(settings: &RocmSettings, system: &System) -> Vec<(Vec<PathBuf>, bool)> {
    if let Some((_, root)) = &settings.root {
        return vec![(vec![root.clone()], false), (cores_in(root), true), (settings.prefixes.clone(), false)];
    }
    let usr = system.path("usr");
    // The distribution's compiler is on everyone's PATH, so that is no sign of a choice.
    let roots_of = |program: &Path| {
        let mut roots = system.which(program).map(|path| roots_above(&path)).unwrap_or_default();
        roots.retain(|root| *root != system.root && (*root != usr || settings.compiler.is_some()));
        roots
    };
    let mut standard = files::matching(&system.path("opt"), "rocm*");
    standard.extend(cores_in(&system.path("opt/rocm")));
    standard.extend([system.path("opt/rocm"), system.path("usr/local"), usr.clone()]);
    standard.extend(system.hip_sdks.iter().cloned());
    let mut chosen = settings.prefixes.clone();
    match &settings.compiler {
        Some((_, compiler)) => chosen.extend(roots_of(compiler)),
        None => chosen.extend(["hipcc", "amdclang++"].iter().flat_map(|name| roots_of(name.as_ref()))),
    }
    vec![
        (chosen, false),
        (pip_root(system).into_iter().collect(), false),
        (settings.cmake_prefixes.clone(), false),
        (standard, true),
    ]
}

/// AMD's newer packages put each release in a folder of its own.
fn cores_in(root: &Path) -> Vec<PathBuf> {
    files::matching(root, "core-*")
}

/// A compiler sits in `bin`, `llvm/bin` or `lib/llvm/bin`, perhaps behind a link.
fn roots_above(program: &Path) -> Vec<PathBuf> {
    let real = program.canonicalize().unwrap_or_else(|_| program.into());
    real.ancestors().skip(2).take(3).chain(program.ancestors().nth(2)).map(PathBuf::from).collect()
}

fn pip_root(system: &System) -> Option<PathBuf> {
    let output = output_of(&mut Tool::new(system.which("rocm-sdk")?).with_args(["path", "--root"]).command()).ok()?;
    output.lines().map(PathBuf::from).find(|path| path.is_absolute() && path.is_dir())
}

fn describe(
    root: &Path,
    version: Version,
    settings: &RocmSettings,
    platform: &Platform,
    system: &System,
) -> Result<Install> {
    match pinned::name_in(root) {
        Some(name) if name != pinned::name() => return Err(pinned::of_another_release(root)),
        Some(_) if !pinned::serves(&platform.build_machine, &platform.target) => {
            return Err(Error::new(format!("the pinned toolchain cannot build for {}", platform.target)).fix(format!(
                "build for {} or {}, or set ROCM_PATH to a ROCm for that target",
                pinned::LINUX.triple,
                pinned::WINDOWS
            )));
        }
        Some(_) => {
            let prefixes = vec![root.into()];
            return Ok(Install { root: root.into(), version, prefixes, is_system: false, is_pinned: true });
        }
        None => {}
    }
    let mut prefixes: Vec<PathBuf> = settings.root.iter().map(|(_, root)| root.clone()).collect();
    prefixes.push(root.into());
    prefixes.extend(settings.prefixes.iter().cloned());
    // pip spreads ROCm over packages that lie side by side.
    if let (Some(parent), true) =
        (root.parent(), root.file_name().is_some_and(|name| name.to_string_lossy().starts_with("_rocm_sdk")))
    {
        prefixes.extend(files::matching(parent, "_rocm_sdk*"));
    }
    // Nix lists each package there. A prefix with HIP headers of its own is another install.
    prefixes.extend(settings.cmake_prefixes.iter().filter(|prefix| Version::in_prefix(prefix).is_none()).cloned());
    prefixes.dedup();
    let is_system = root.canonicalize().ok() == system.path("usr").canonicalize().ok();
    Ok(Install { root: root.into(), version, prefixes, is_system, is_pinned: false })
}
