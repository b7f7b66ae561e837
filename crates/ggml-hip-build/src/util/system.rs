//! The machine that builds. Its standard folders are reached through `root`, which tests point at a fake tree.

use crate::util::env::Env;
use crate::util::files;
use std::fs;
use std::path::{Path, PathBuf};

#[derive(Debug, Clone)]
pub struct System {
    pub root: PathBuf,
    pub search_path: Vec<PathBuf>,
    pub is_windows: bool,
    /// On Windows: the installs of AMD's HIP SDK, with that of `HIP_PATH` last.
    pub hip_sdks: Vec<PathBuf>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Distribution {
    Debian,
    Ubuntu,
    Fedora,
    Arch,
    Nix,
    Windows,
    Other,
}

impl System {
    pub fn real(env: &Env) -> System {
        let search_path = std::env::split_paths(env.unwatched("PATH").unwrap_or_default());
        let search_path = search_path.filter(|dir| dir.is_absolute()).collect();
        let installed = env.unwatched("PROGRAMFILES").map(|dir| files::matching(dir.as_ref(), "AMD/ROCm/*"));
        let hip_sdks = installed.into_iter().flatten().chain(env.unwatched("HIP_PATH").map(PathBuf::from));
        let is_windows = env.is_on_windows;
        System { root: "/".into(), search_path, is_windows, hip_sdks: hip_sdks.filter(|_| is_windows).collect() }
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.root.join(relative)
    }

    /// Finds a program as a shell would.
    pub fn which(&self, program: impl AsRef<Path>) -> Option<PathBuf> {
        let program = program.as_ref();
        let extensions: &[&str] = if self.is_windows { &["exe", "bat", ""] } else { &[""] };
        let at = |path: &Path| {
            extensions.iter().map(|extension| path.with_added_extension(extension)).find(|path| is_executable(path))
        };
        if program.is_absolute() { at(program) } else { self.search_path.iter().find_map(|dir| at(&dir.join(program))) }
    }

    pub fn distribution(&self) -> Distribution {
        if self.is_windows {
            return Distribution::Windows;
        }
        let release = fs::read_to_string(self.path("etc/os-release")).unwrap_or_default();
        let field = |key| release.lines().find_map(|line| line.strip_prefix(key)).unwrap_or_default();
        let ids = [field("ID="), field("ID_LIKE=")].into_iter().flat_map(|ids| ids.split(['"', '\'', ' ']));
        let mut known = ids.filter_map(|id| match id {
            "debian" => Some(Distribution::Debian),
            "ubuntu" => Some(Distribution::Ubuntu),
            "fedora" | "rhel" => Some(Distribution::Fedora),
            "arch" => Some(Distribution::Arch),
            "nixos" => Some(Distribution::Nix),
            _ => None,
        });
        known.next().unwrap_or(Distribution::Other)
    }

    /// Bytes that can be used without swapping or reaching a container's limit.
    pub fn free_memory(&self) -> Option<u64> {
        let read = |path: PathBuf| fs::read_to_string(path).unwrap_or_default();
        let field = |text: &str, key: &str| -> Option<u64> {
            text.lines().find_map(|line| line.strip_prefix(key))?.split_whitespace().next()?.parse().ok()
        };
        let machine = field(&read(self.path("proc/meminfo")), "MemAvailable:").map(|kib| kib * 1024);
        let membership = read(self.path("proc/self/cgroup"));
        let group = membership.lines().find_map(|line| line.strip_prefix("0::/")).unwrap_or_default();
        let groups = Path::new(group).ancestors().filter_map(|group| {
            let dir = self.path("sys/fs/cgroup").join(group);
            // The page cache counts against the limit too, but gives way.
            let used = field(&read(dir.join("memory.stat")), "anon ").unwrap_or(0);
            Some(field(&read(dir.join("memory.max")), "")?.saturating_sub(used))
        });
        groups.chain(machine).min()
    }
}

impl Distribution {
    pub fn install_rocm(self) -> &'static str {
        match self {
            Distribution::Debian => {
                "sudo apt install hipcc libhipblas-dev librocblas-dev (from testing: Debian 13 and older have ROCm 5)"
            }
            Distribution::Ubuntu => {
                "sudo apt install hipcc libhipblas-dev librocblas-dev (where that is ROCm 5, add AMD's repository \
                 and install amdrocm-core-sdk, or rocm-hip-sdk in older releases)"
            }
            Distribution::Fedora => "sudo dnf install hipcc rocm-hip-devel hipblas-devel rocblas-devel",
            Distribution::Arch => "sudo pacman -S rocm-hip-sdk",
            Distribution::Nix => {
                "nix-shell -p rocmPackages.clr rocmPackages.hipblas rocmPackages.hipblas-common rocmPackages.rocblas, \
                 and list their store paths in GGML_HIP_PREFIXES"
            }
            Distribution::Windows => "install AMD's HIP SDK 6.1 or later, and open a new terminal to get its HIP_PATH",
            Distribution::Other => {
                "install ROCm 6.1 or later: AMD's package amdrocm-core-sdk (rocm-hip-sdk in older releases), or with \
                 pip rocm[devel,libraries,device-gfxNNNN] from AMD's index"
            }
        }
    }

    pub fn install_cxx(self) -> &'static str {
        match self {
            Distribution::Debian | Distribution::Ubuntu => "sudo apt install g++",
            Distribution::Fedora => "sudo dnf install gcc-c++",
            Distribution::Arch => "sudo pacman -S gcc",
            Distribution::Nix => "nix-shell -p gcc",
            Distribution::Windows => "install Visual Studio's C++ build tools, and AMD's HIP SDK or LLVM",
            Distribution::Other => "install GCC's C++ compiler",
        }
    }

    pub fn install_libclang(self) -> &'static str {
        match self {
            Distribution::Debian | Distribution::Ubuntu => "sudo apt install libclang-dev",
            Distribution::Fedora => "sudo dnf install clang-devel",
            Distribution::Arch => "sudo pacman -S clang",
            Distribution::Nix => "nix-shell -p rustPlatform.bindgenHook",
            Distribution::Windows => "winget install LLVM.LLVM",
            Distribution::Other => "install libclang",
        }
    }
}

pub fn is_executable(path: &Path) -> bool {
    let Ok(metadata) = fs::metadata(path) else { return false };
    #[cfg(unix)]
    if std::os::unix::fs::PermissionsExt::mode(&metadata.permissions()) & 0o111 == 0 {
        return false;
    }
    metadata.is_file()
}

/// The numbers in a name, for ordering `llvm-9` before `llvm-21`.
pub fn numbers_in(path: &Path) -> Vec<u64> {
    path.to_string_lossy().split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse().ok()).collect()
}
