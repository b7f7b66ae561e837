//! A fake machine, and what a program did on it.

use crate::libraries::{self, Library};
use ggml_hip_sys::chips::{CHIPS, Chip};
use ggml_hip_sys::{LINKS_ROCBLAS, RUNTIME_LOADING, TARGETS};
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::{env, fs};
use tempfile::TempDir;

/// Makes the test program run one of `scenarios.rs` instead of the tests.
pub const SCENARIO: &str = "RUNTIME_TEST_SCENARIO";

/// One part of rocBLAS's kernels that is tuned for the chip, and one that all chips share.
const TUNED_PART: &str = "TensileLibrary_Type_SS_Contraction_l_Alik_Bljk_Cijk_Dijk";
const SHARED_PART: &str = "TensileLibrary_Type_HH_Contraction_l_Alik_Bljk_Cijk_Dijk_fallback";

pub fn needs_backend() -> Option<&'static str> {
    if TARGETS.is_empty() {
        Some("the crate was built without the HIP backend")
    } else if !cfg!(target_os = "linux") {
        Some("the fake runtime is preloaded, which needs Linux")
    } else {
        None
    }
}

pub fn needs_rocblas() -> Option<&'static str> {
    needs_backend().or((!LINKS_ROCBLAS).then_some("the crate was built without rocBLAS"))
}

/// A target that the crate has code for.
pub fn built() -> &'static str {
    TARGETS[0]
}

pub fn built_chip() -> &'static Chip {
    Chip::find(built()).unwrap()
}

/// A chip that the crate has no code for, and that cannot run the code of [`built`].
pub fn foreign() -> &'static str {
    let is_built = |chip: &Chip| TARGETS.iter().any(|target| Chip::find(target) == Some(chip));
    let found = CHIPS.iter().rev().find(|chip| !is_built(chip) && chip.version().0 != built_chip().version().0);
    found.expect("some chip is not built").name
}

/// The value of `HSA_OVERRIDE_GFX_VERSION` for a chip.
pub fn version(target: &str) -> String {
    let (major, minor, stepping) = Chip::find(target).unwrap().version();
    format!("{major}.{minor}.{stepping}")
}

/// What the fake runtime reports.
pub fn hip_version() -> (u32, u32) {
    if RUNTIME_LOADING { (libraries::hip_major(), 5) } else { (7, 1) }
}

pub struct Machine {
    root: TempDir,
    variables: BTreeMap<&'static str, OsString>,
    /// Where copies of the programs are run from.
    programs: Option<PathBuf>,
}

impl Machine {
    /// A healthy Linux machine with these GPUs, ROCm in `/opt/rocm`, and a rocBLAS without any kernels.
    pub fn new(gpus: &[&str]) -> Machine {
        // Beside the programs, so that they can be linked into it.
        let root = TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let machine = Machine { root, variables: BTreeMap::new(), programs: None };
        fs::create_dir(machine.path("work")).unwrap();
        machine.write("dev/kfd", "");
        machine.write("dev/dri/renderD128", "");
        let nodes = "sys/devices/virtual/kfd/kfd/topology/nodes";
        machine.write(&format!("{nodes}/0/properties"), "gfx_target_version 0\nlocation_id 0\ndomain 0\n");
        for (gpu, target) in gpus.iter().enumerate() {
            let (major, minor, stepping) = Chip::find(target).unwrap().version();
            let (version, location) = (major * 10000 + minor * 100 + stepping, (0xc0 + gpu) << 8);
            let properties = format!("hive_id {}\ngfx_target_version {version}\nlocation_id {location}\n", u64::MAX);
            machine.write(&format!("{nodes}/{}/properties", gpu + 1), properties + "domain 0\n");
        }
        let (root, (major, minor)) = (machine.path(""), hip_version());
        machine
            .with_libraries()
            .set("FAKE_ROOT", root)
            .set("FAKE_GPUS", gpus.join(","))
            .set("FAKE_VERSION", format!("{major}{minor:02}00000"))
    }

    /// It has an AMD GPU, so that ROCm is loaded, but HIP lists none.
    pub fn with_unlisted_gpu() -> Machine {
        Machine::new(&[]).with_pci_device("0x1002", "0x030000")
    }

    fn with_libraries(self) -> Machine {
        use libraries::*;
        const FOLDER: &str = "opt/rocm/lib";
        if !RUNTIME_LOADING {
            // rocBLAS's kernels are looked for beside the library.
            let library = self.path(FOLDER).join(&EVERYTHING.name);
            return self.install(FOLDER, &[&EVERYTHING]).set("LD_PRELOAD", library);
        }
        let machine = self.install(FOLDER, &[&HSA, &HIP]).set("LD_PRELOAD", &FILES.file).set("FAKE_MOVES_ROCM", "1");
        if LINKS_ROCBLAS { machine.install(FOLDER, &[&ROCBLAS, &HIPBLAS]) } else { machine }
    }

    pub fn install(self, folder: &str, libraries: &[&Library]) -> Machine {
        fs::create_dir_all(self.path(folder)).unwrap();
        for library in libraries {
            fs::copy(&library.file, self.path(folder).join(&library.name)).unwrap();
        }
        self
    }

    pub fn with_programs_in(self, folder: &str) -> Machine {
        fs::create_dir_all(self.path(folder)).unwrap();
        Machine { programs: Some(self.path(folder)), ..self }
    }

    /// It has no driver.
    pub fn with_pci_device(self, vendor: &str, class: &str) -> Machine {
        let folder = format!("sys/bus/pci/devices/{vendor}-{class}");
        self.write(&format!("{folder}/vendor"), format!("{vendor}\n"));
        self.write(&format!("{folder}/class"), format!("{class}\n"));
        self
    }

    pub fn set(mut self, name: &'static str, value: impl AsRef<OsStr>) -> Machine {
        self.variables.insert(name, value.as_ref().into());
        self
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.root.path().join(relative)
    }

    pub fn write(&self, relative: &str, content: impl AsRef<[u8]>) {
        let file = self.path(relative);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, content).unwrap();
    }

    pub fn without(self, relative: &str) -> Machine {
        let path = self.path(relative);
        if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }.unwrap();
        self
    }

    /// Writes rocBLAS's files for [`built_chip`], and returns their paths: the index first.
    pub fn write_rocblas_files(&self, folder: &str) -> Vec<String> {
        self.write_rocblas_files_as(folder, built_chip().name, "dat")
    }

    pub fn write_rocblas_files_as(&self, folder: &str, chip: &str, format: &str) -> Vec<String> {
        let tuned = format!("{TUNED_PART}_{chip}");
        // The third part is for a type that ggml does not use, and has no files.
        let parts = [&tuned, SHARED_PART, "TensileLibrary_Type_ZZ_Contraction_fallback"];
        let mut index = vec![0x93];
        for part in parts {
            index.extend([0xd9, part.len() as u8]);
            index.extend(part.bytes());
        }
        if format == "yaml" {
            index = parts.map(|part| format!("- library: {{type: Placeholder, value: {part}}}\n")).concat().into();
        }
        let names = [
            format!("TensileLibrary_lazy_{chip}.{format}"),
            format!("{tuned}.{format}"),
            format!("{tuned}.co"),
            format!("{SHARED_PART}.{format}"),
            format!("{SHARED_PART}_{chip}.hsaco"),
        ];
        let files = names.map(|name| format!("{folder}/{name}"));
        files.iter().for_each(|file| self.write(file, &index));
        files.into()
    }

    /// Lets the fake rocBLAS take [`built_chip`] without aborting.
    pub fn rocblas_works(self) -> Machine {
        self.set("FAKE_ROCBLAS_CHIPS", built_chip().name)
    }

    pub fn with_rocblas(self) -> Machine {
        self.write_rocblas_files("opt/rocm/lib/rocblas/library");
        self.rocblas_works()
    }

    /// Runs one of `scenarios.rs`, which must succeed.
    pub fn run(&self, scenario: &str) -> Run {
        let run = self.try_run(scenario);
        assert!(run.status.success(), "{scenario}: {}\n{}\n{}", run.status, run.stdout, run.stderr);
        run
    }

    pub fn try_run(&self, scenario: &str) -> Run {
        Run::of(self.command(&env::current_exe().unwrap()).env(SCENARIO, scenario))
    }

    pub fn doctor(&self, arguments: &[&str]) -> Run {
        self.ggml_hip("doctor", arguments)
    }

    pub fn ggml_hip(&self, subcommand: &str, arguments: &[&str]) -> Run {
        Run::of(self.command(ggml_hip_program()).arg(subcommand).args(arguments))
    }

    /// The command runs in the machine's folder `work`, and inherits no variables.
    fn command(&self, program: &Path) -> Command {
        let copy = self.programs.as_ref().map(|folder| folder.join(program.file_name().unwrap()));
        if let Some(copy) = copy.as_ref().filter(|copy| !copy.exists()) {
            fs::hard_link(program, copy).or_else(|_| fs::copy(program, copy).map(drop)).unwrap();
        }
        let mut command = Command::new(copy.as_deref().unwrap_or(program));
        command.current_dir(self.path("work")).env_clear().env("GGML_NO_BACKTRACE", "1").envs(&self.variables);
        command
    }
}

fn ggml_hip_program() -> &'static Path {
    option_env!("CARGO_BIN_EXE_ggml-hip").map(Path::new).expect("the feature `cli` is on")
}

pub fn doctor_command() -> Command {
    let mut command = Command::new(ggml_hip_program());
    command.env_clear().arg("doctor");
    command
}

pub struct Run {
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
}

/// One use of a GPU.
#[derive(Debug)]
pub struct Event<'a> {
    pub what: &'a str,
    pub gpu: usize,
    pub stream: &'a str,
}

impl Run {
    pub fn of(command: &mut Command) -> Run {
        // Cargo's folders, which hold any shared ggml, follow the test's own.
        let own = command.get_envs().find(|(name, _)| *name == "LD_LIBRARY_PATH").and_then(|(_, value)| value);
        let lists: Vec<_> = own.map(OsString::from).into_iter().chain(env::var_os("LD_LIBRARY_PATH")).collect();
        command.env("LD_LIBRARY_PATH", lists.join(OsStr::new(":")));
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Run { status: output.status, stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}\n{}\n{}", self.stdout, self.stderr))
    }

    pub fn events(&self) -> impl Iterator<Item = Event<'_>> {
        self.stderr.lines().filter_map(|line| {
            let mut words = line.strip_prefix("fake: ")?.split(' ');
            Some(Event { what: words.next()?, gpu: words.next()?.parse().ok()?, stream: words.next()? })
        })
    }

    /// The GPUs with an event that starts with `what`, in the machine's order.
    pub fn gpus_with(&self, what: &str) -> Vec<usize> {
        let gpus: BTreeSet<_> = self.events().filter(|e| e.what.starts_with(what)).map(|e| e.gpu).collect();
        gpus.into_iter().collect()
    }

    /// The one line of ggml's log that contains `part`.
    #[track_caller]
    pub fn only_line(&self, part: &str) -> &str {
        let lines: Vec<_> = self.stderr.lines().filter(|line| line.contains(part)).collect();
        assert_eq!(lines.len(), 1, "expected one line with {part:?} in:\n{}", self.stderr);
        lines[0]
    }
}
