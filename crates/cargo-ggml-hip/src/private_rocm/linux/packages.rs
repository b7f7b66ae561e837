//! Which Debian packages make up the root.

use std::collections::BTreeSet;

use super::Needs;

/// The package whose version is that of the ROCm. hipcc's may be ahead of it.
pub const HIP: &str = "libamdhip64-dev";

/// Packages that are added together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Group {
    Compilers,
    Rocblas,
    TestTools,
    /// Stands in for a Rust that lives in the build machine's `/usr`, which the root covers.
    Rust,
}

pub type Groups = BTreeSet<Group>;

impl Group {
    pub const ALL: [Group; 4] = [Group::Compilers, Group::Rocblas, Group::TestTools, Group::Rust];

    /// Its name in messages and in the record on disk.
    pub fn name(self) -> &'static str {
        match self {
            Group::Compilers => "compilers",
            Group::Rocblas => "rocBLAS",
            Group::TestTools => "test tools",
            Group::Rust => "Rust",
        }
    }

    /// Arguments for `apt-get install`, where hipcc drives clang `clang_major`.
    pub fn packages(self, clang_major: u32) -> Vec<String> {
        let libclang = format!("libclang-{clang_major}-dev");
        let lld = format!("lld-{clang_major}");
        let names: &[&str] = match self {
            // No package declares a dependency on the essential ones (the shell, coreutils).
            Group::Compilers => &["?essential", "mawk", "hipcc", "g++", &libclang, &lld, "git", "ca-certificates"],
            Group::Rocblas => &["libhipblas-dev", "librocblas-dev"],
            Group::TestTools => &["cmake", "make", "ninja-build", "pkgconf", "ccache", "sccache"],
            Group::Rust => &["cargo", "rustc", "rustfmt", "rust-clippy"],
        };
        names.iter().map(|name| name.to_string()).collect()
    }
}

pub fn rocm_major(packages: &[Package]) -> Option<u32> {
    let version = packages.iter().find(|package| package.name() == HIP)?.field("Version");
    version.split_once(':').map_or(version, |(_epoch, rest)| rest).split('.').next()?.parse().ok()
}

pub fn groups_for(needs: Needs, needs_rust: bool) -> Groups {
    let wanted = |group: &Group| match group {
        Group::Compilers => true,
        Group::Rocblas => needs.rocblas,
        Group::TestTools => needs.test_tools,
        Group::Rust => needs_rust,
    };
    Group::ALL.into_iter().filter(wanted).collect()
}

/// One paragraph of a Debian package index.
#[derive(Clone, Debug)]
pub struct Package {
    paragraph: String,
}

impl Package {
    pub fn parse_all(index: &str) -> Vec<Package> {
        let paragraphs = index.split("\n\n").map(str::trim).filter(|paragraph| !paragraph.is_empty());
        paragraphs.map(|paragraph| Package { paragraph: paragraph.to_owned() }).collect()
    }

    pub fn field(&self, name: &str) -> &str {
        self.paragraph.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": ")).unwrap_or("")
    }

    pub fn name(&self) -> &str {
        self.field("Package")
    }

    pub fn download_bytes(&self) -> u64 {
        self.field("Size").parse().unwrap_or(0)
    }

    pub fn unpacked_bytes(&self) -> u64 {
        self.field("Installed-Size").parse().unwrap_or(0) * 1024
    }

    /// The name under which apt stores the download.
    pub fn archive_name(&self) -> String {
        format!("{}_{}_{}.deb", self.name(), self.field("Version").replace(':', "%3a"), self.field("Architecture"))
    }

    /// The paragraph by which apt knows that the package is installed.
    pub fn status_paragraph(&self) -> String {
        format!("{}\nStatus: install ok installed\n\n", self.paragraph)
    }

    /// N, if the package depends on `clang-N`.
    pub fn clang_dependency(&self) -> Option<u32> {
        self.field("Depends").split([',', '|', ' ', ':']).find_map(|word| word.strip_prefix("clang-")?.parse().ok())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const INDEX: &str = "Package: hipcc\nVersion: 7.0.2+dfsg-3\nInstalled-Size: 288\nArchitecture: amd64\n\
        Depends: libc6 (>= 2.38), clang-tools-20, libclang-rt-19-dev, clang-23 (>= 1:23), lld-23\nSize: 9000\n\n\
        Package: g++\nVersion: 4:16.1.0-3\nArchitecture: amd64\nDescription: compiler\n Size: 5\n\n";

    #[test]
    fn libclang_follows_the_clang_of_hipcc() {
        let packages = Package::parse_all(INDEX);
        assert_eq!(packages[0].clang_dependency(), Some(23));
        assert_eq!(packages[1].clang_dependency(), None);
        assert!(Group::Compilers.packages(23).contains(&"libclang-23-dev".to_owned()));
    }

    #[test]
    fn the_version_of_rocm_is_the_runtimes_and_not_hipccs() {
        assert_eq!(rocm_major(&Package::parse_all(INDEX)), None);
        for (version, major) in [("6.4.3-5", 6), ("7.2.4-1~exp2", 7), ("1:10.0.1-1", 10)] {
            let packages = Package::parse_all(&format!("{INDEX}Package: {HIP}\nVersion: {version}\n"));
            assert_eq!(rocm_major(&packages), Some(major));
        }
    }

    #[test]
    fn reads_sizes_and_archive_names() {
        let packages = Package::parse_all(INDEX);
        assert_eq!((packages[0].download_bytes(), packages[0].unpacked_bytes()), (9000, 288 * 1024));
        assert_eq!(packages[1].download_bytes(), 0);
        assert_eq!(packages[1].archive_name(), "g++_4%3a16.1.0-3_amd64.deb");
    }

    #[test]
    fn rocblas_comes_only_when_needed() {
        let groups = groups_for(Needs { test_tools: true, ..Needs::default() }, false);
        assert_eq!(groups, Groups::from([Group::Compilers, Group::TestTools]));
    }
}
