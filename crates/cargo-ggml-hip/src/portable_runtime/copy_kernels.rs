//! HIP's own kernels for copying and filling, compiled ahead as its comgr would compile them at each start.
//! The engine's `copy_kernels.h` reads the names that this module writes.

use crate::elf;
use crate::engine::error::{Error, IoContext, Result};
use crate::engine::files;
use crate::engine::tool::{Tool, output_of};
use ggml_hip_devices::chips::Chip;
use std::path::Path;
use std::sync::Mutex;

pub const DIR: &str = "copy-kernels";

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mode {
    pub chip: &'static Chip,
    pub wave64: bool,
    pub cu_mode: bool,
    pub preloads_arguments: bool,
    pub has_images: bool,
}

impl Mode {
    /// Each that HIP can ask for, by its variables or by what the layer below it says of images.
    pub fn all_of(chip: &'static Chip) -> Vec<Mode> {
        let usual = Mode::usual(chip, false);
        let mut modes = Vec::from_iter((0..16).map(|bits| Mode {
            chip,
            wave64: bits & 1 != 0,
            cu_mode: bits & 2 != 0,
            preloads_arguments: bits & 4 != 0,
            has_images: bits & 8 != 0,
        }));
        let can_preload = chip.name == "gfx90a" || chip.version() >= (9, 4, 0) && !usual.is_rdna();
        modes.retain(|mode| {
            (mode.is_rdna() || mode.wave64 && mode.cu_mode) && (can_preload || !mode.preloads_arguments)
        });
        modes
    }

    /// What HIP asks for while none of its variables is set.
    pub fn usual(chip: &'static Chip, has_images: bool) -> Mode {
        let (major, minor, _) = chip.version();
        Mode { chip, wave64: major < 10, cu_mode: major < 10, preloads_arguments: (major, minor) == (9, 4), has_images }
    }

    fn is_rdna(self) -> bool {
        self.chip.version().0 >= 10
    }

    pub fn file(self) -> String {
        let marks = [
            (self.is_rdna() && self.wave64, "-wave64"),
            (self.is_rdna() && self.cu_mode, "-cu"),
            (self.preloads_arguments, "-preload"),
            (self.has_images, "-images"),
        ];
        let marks = String::from_iter(marks.iter().filter(|mark| mark.0).map(|mark| mark.1));
        format!("{DIR}/{}{marks}.co", self.chip.name)
    }

    /// What HIP passes for both steps.
    pub fn flags(self) -> Vec<&'static str> {
        let mut flags = vec!["-O3", "-cl-kernel-arg-info", "-mcode-object-version=5"];
        flags.extend(self.wave64.then_some("-mwavefrontsize64"));
        flags.extend(self.cu_mode.then_some("-mcumode"));
        flags.extend(self.preloads_arguments.then_some(["-mllvm", "-amdgpu-kernarg-preload-count=8"]).iter().flatten());
        flags
    }
}

/// The OpenCL that HIP holds as strings in its library.
pub struct Sources {
    buffers: String,
    images: String,
    with_global_sync: String,
    without_global_sync: String,
}

impl Sources {
    pub fn of(hip: &[u8]) -> Result<Sources> {
        let strings =
            Vec::from_iter(elf::constants(hip)?.split(|byte| *byte == 0).filter_map(|it| str::from_utf8(it).ok()));
        let part = |kernel: &str, has_global_sync: bool| {
            let start = format!("__kernel void __amd_rocclr_{kernel}(");
            let mut strings = strings.iter().copied().filter(|it| it.contains(&start));
            let found = strings.find(|it| it.contains("__amd_rocclr_gwsInit") == has_global_sync).map(String::from);
            found.ok_or_else(|| Error::new(format!("this HIP does not hold the source of {kernel} as HIP 6.4 does")))
        };
        Ok(Sources {
            buffers: part("copyBuffer", false)?,
            images: part("copyImage", false)?,
            with_global_sync: part("initHeap", true)?,
            without_global_sync: part("initHeap", false)?,
        })
    }

    pub fn for_mode(&self, mode: Mode) -> String {
        let (major, minor, _) = mode.chip.version();
        let rest =
            if major <= 10 && (major, minor) != (9, 4) { &self.with_global_sync } else { &self.without_global_sync };
        [self.buffers.as_str(), if mode.has_images { &self.images } else { "" }, rest].concat()
    }
}

pub struct Compiler<'a> {
    pub clang: &'a Path,
    /// The folder with `ockl.bc`.
    pub bitcode: &'a Path,
}

impl Compiler<'_> {
    /// Writes each mode's file into `dir`, on all cores.
    pub fn write(&self, sources: &Sources, modes: &[Mode], dir: &Path) -> Result<()> {
        let waiting = Mutex::new(modes.iter());
        let next = || waiting.lock().expect("taking one does not panic").next();
        let work = || {
            std::iter::from_fn(next)
                .try_for_each(|mode| files::write(&dir.join(mode.file()), self.compile(sources, *mode)?))
        };
        std::thread::scope(|scope| {
            let cores = std::thread::available_parallelism().map_or(1, usize::from);
            let workers = Vec::from_iter((0..cores).map(|_| scope.spawn(work)));
            workers.into_iter().try_for_each(|worker| worker.join().expect("compiling does not panic"))
        })
    }

    fn compile(&self, sources: &Sources, mode: Mode) -> Result<Vec<u8>> {
        let scratch = tempfile::tempdir().doing("write to", &std::env::temp_dir())?;
        // The code object holds this name, which is the one that HIP gives.
        files::write(&scratch.path().join("CompileSource"), sources.for_mode(mode))?;
        let run = |arguments: &[&str]| {
            let mut clang = Tool::new(self.clang).command();
            clang.args(["--no-default-config", "--target=amdgcn-amd-amdhsa", "-fno-ident"]);
            output_of(
                clang.arg(format!("-mcpu={}", mode.chip.name)).args(mode.flags()).args(arguments).current_dir(&scratch),
            )
        };
        let libraries = format!("--rocm-device-lib-path={}", files::text(self.bitcode)?);
        let mut front_end = vec!["-x", "cl", "-std=cl1.2", "-D__OPENCL_VERSION__=200", "-mllvm", "-amdgpu-prelink"];
        front_end.extend(mode.has_images.then_some("-D__IMAGE_SUPPORT__=1"));
        // comgr's bitcode loses the order of each value's uses between the steps, and the code depends on it.
        front_end.extend([
            &libraries,
            "-Xclang",
            "-mlink-builtin-bitcode-postopt",
            "-Xclang",
            "-no-emit-llvm-uselists",
        ]);
        run(&[&front_end[..], &["-c", "-emit-llvm", "CompileSource", "-o", "kernels.bc"]].concat())?;
        run(&["-nogpulib", "-mllvm", "-amdgpu-internalize-symbols", "kernels.bc", "-o", "kernels.co"])?;
        files::read(&scratch.path().join("kernels.co"))
    }
}
