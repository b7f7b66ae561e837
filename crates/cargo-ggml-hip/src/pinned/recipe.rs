//! Which packages make up the toolchain, and what it keeps of each. After a change, raise the engine's `REVISION`.

/// HIP and all that it needs but glibc, as the packages have them. Set-up makes the runtime of it, and deletes it.
pub const RUNTIME_SOURCES: &str = "runtime-sources";
/// The most that the folder may take on the disk, also while it is set up.
pub const DISK_BYTES: u64 = 700_000_000;

/// Where a package comes from.
#[derive(Clone, Copy)]
pub enum Origin {
    /// conda-forge, with the versions that `cargo xtask pins` may take.
    Conda(&'static str),
    Debian,
}

/// Each pattern must match something in its package.
#[derive(Clone, Copy)]
pub enum Keep {
    /// The plain file that matches, under this name.
    File(&'static str, &'static str),
    /// The files and links in a folder that match, with the same names in another.
    Tree { from: &'static str, pattern: &'static str, to: &'static str },
    /// The plain file that matches goes to `RUNTIME_SOURCES` under its soname, with the licence that matches.
    Runtime { pattern: &'static str, soname: &'static str, licence: &'static str },
}

pub struct Package {
    pub name: &'static str,
    pub origin: Origin,
    pub keep: &'static [Keep],
}

use Keep::{File, Runtime, Tree};
use Origin::{Conda, Debian};

/// Debian's bitcode is made for one major version of LLVM.
const LLVM: Origin = Conda("21.*");
const GCC: Origin = Conda("14.*");
const ANY: Origin = Conda("*");

const CONDA_SYSROOT: &str = "x86_64-conda-linux-gnu/sysroot";
const SYSROOT: &str = crate::engine::rocm::pinned::LINUX.sysroot;
const GCC_LICENCE: &str = "share/licenses/*/RUNTIME.LIBRARY.EXCEPTION";
const CONDA_LICENCE: &str = "info/licenses/*";
const DEBIAN_LICENCE: &str = "usr/share/doc/*/copyright";

const fn in_place(folder: &'static str, pattern: &'static str) -> Keep {
    Tree { from: folder, pattern, to: folder }
}

const fn in_sysroot(pattern: &'static str) -> Keep {
    Tree { from: CONDA_SYSROOT, pattern, to: SYSROOT }
}

const fn runtime(pattern: &'static str, soname: &'static str, licence: &'static str) -> Keep {
    Runtime { pattern, soname, licence }
}

#[rustfmt::skip]
pub const PACKAGES: &[Package] = &[
    // The compiler, and the libraries that it runs on.
    Package { name: "clang-21", origin: LLVM, keep: &[File("bin/clang-21", "bin/clang"), in_place("lib/clang", "**/*")] },
    Package { name: "clang-tools", origin: LLVM, keep: &[File("bin/clang-offload-bundler-*", "bin/clang-offload-bundler")] },
    Package { name: "lld", origin: LLVM, keep: &[File("bin/lld", "bin/lld")] },
    Package { name: "libclang13", origin: LLVM, keep: &[in_place("lib", "libclang.so.*")] },
    Package { name: "libclang-cpp21.1", origin: LLVM, keep: &[in_place("lib", "libclang-cpp.so.*")] },
    Package { name: "libllvm21", origin: LLVM, keep: &[in_place("lib", "libLLVM.so.*")] },
    Package { name: "libxml2-16", origin: ANY, keep: &[in_place("lib", "libxml2.so.*")] },
    Package { name: "libiconv", origin: ANY, keep: &[in_place("lib", "libiconv.so.*")] },
    Package { name: "icu", origin: ANY, keep: &[in_place("lib", "libicuuc.so.*"), in_place("lib", "libicudata.so.*")] },

    // What programs are compiled and linked against. Without its shared library, the C++ one is linked statically.
    Package { name: "sysroot_linux-64", origin: Conda("2.28"), keep: &[
        in_sysroot("lib"), in_sysroot("lib64/*"), in_sysroot("usr/lib"), in_sysroot("usr/include/**/*"),
        in_sysroot("usr/lib64/*.o"), in_sysroot("usr/lib64/*.so"), in_sysroot("usr/lib64/*_nonshared.a"),
    ] },
    Package { name: "kernel-headers_linux-64", origin: ANY, keep: &[in_sysroot("usr/include/**/*")] },
    Package { name: "libgcc-devel_linux-64", origin: GCC, keep: &[in_place("lib/gcc", "*/*/*.[oa]")] },
    Package { name: "libstdcxx-devel_linux-64", origin: GCC, keep: &[
        in_place("lib/gcc", "*/*/*.a"), in_place("lib/gcc", "*/*/include/**/*"),
    ] },
    Package { name: "libamdhip64-dev", origin: Debian, keep: &[Tree { from: "usr/include", pattern: "hip/**/*", to: "include" }] },
    Package { name: "rocm-device-libs-21", origin: Debian, keep: &[
        Tree { from: "usr/lib/llvm-21/lib/clang", pattern: "*/amdgcn/bitcode/*", to: "lib/clang" },
    ] },

    // HIP's runtime. The compiler runs on the last four too.
    Package { name: "libamdhip64-6", origin: Debian, keep: &[runtime("usr/lib/*/libamdhip64.so.6*", "libamdhip64.so.6", DEBIAN_LICENCE)] },
    Package { name: "libhsa-runtime64-1", origin: Debian, keep: &[
        runtime("usr/lib/*/libhsa-runtime64.so.1*", "libhsa-runtime64.so.1", DEBIAN_LICENCE),
    ] },
    Package { name: "libdrm", origin: ANY, keep: &[
        runtime("lib/libdrm.so.2*", "libdrm.so.2", CONDA_LICENCE),
        runtime("lib/libdrm_amdgpu.so.1*", "libdrm_amdgpu.so.1", CONDA_LICENCE),
        runtime("share/libdrm/amdgpu.ids", "amdgpu.ids", CONDA_LICENCE),
    ] },
    Package { name: "elfutils", origin: ANY, keep: &[runtime("lib/libelf-*.so", "libelf.so.1", CONDA_LICENCE)] },
    Package { name: "libnuma", origin: ANY, keep: &[runtime("lib/libnuma.so.1*", "libnuma.so.1", CONDA_LICENCE)] },
    Package { name: "libstdcxx", origin: ANY, keep: &[
        runtime("lib/libstdc++.so.6*", "libstdc++.so.6", GCC_LICENCE), in_place("lib", "libstdc++.so.*"),
    ] },
    Package { name: "libgcc", origin: ANY, keep: &[
        runtime("lib/libgcc_s.so.1", "libgcc_s.so.1", GCC_LICENCE), in_place("lib", "libgcc_s.so.*"),
    ] },
    Package { name: "libzlib", origin: ANY, keep: &[runtime("lib/libz.so.1*", "libz.so.1", CONDA_LICENCE), in_place("lib", "libz.so.*")] },
    Package { name: "zstd", origin: ANY, keep: &[
        runtime("lib/libzstd.so.1*", "libzstd.so.1", CONDA_LICENCE), in_place("lib", "libzstd.so.*"),
    ] },
];

/// clang and lld behave as the name says by which they are started. Each is a link, and the file that it leads to.
/// The bundler does not start without an `llvm-objcopy`, but runs that only for `-fgpu-rdc`, which builds refuse.
pub const LINKS: [(&str, &str); 3] = [("bin/clang++", "clang"), ("bin/ld.lld", "lld"), ("bin/llvm-objcopy", "lld")];

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pinned::pins::Pin;
    use std::collections::BTreeSet;

    #[test]
    fn the_pins_are_those_of_the_recipe() {
        let pinned = BTreeSet::from_iter(Pin::all().into_iter().map(|pin| pin.name));
        assert_eq!(pinned, PACKAGES.iter().map(|package| package.name.into()).collect(), "run `cargo xtask pins`");
    }
}
