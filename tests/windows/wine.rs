//! A Windows machine under Wine: its GPU in Device Manager, and its driver's DLLs.

use crate::kit::{KIT, TOOLCHAIN, compile, link, scratch, source};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use support::distribution::run;
use xtask::engine::env::Env;
use xtask::engine::files;

const PCI: &str = r"HKEY_LOCAL_MACHINE\System\CurrentControlSet\Enum\PCI";
const DISPLAYS: &str = "{4d36e968-e325-11ce-bfc1-08002be10318}";

/// A name, PCI's number for its vendor, and who made its driver.
pub type Gpu = [&'static str; 3];
pub const RADEON: Gpu = ["AMD Radeon 780M", "1002", "Advanced Micro Devices, Inc."];
pub const DRIVER_VERSION: &str = "32.0.1.2";

static PREFIX: LazyLock<PathBuf> = LazyLock::new(|| {
    let prefix = KIT.join("prefix");
    // The server must not start under an emulator. It ends by itself, some seconds after its last program.
    in_prefix(&files::create_dir(&prefix).unwrap(), &[], "wineserver").arg("-p20").status().unwrap();
    in_prefix(&prefix, &[], "wine64").arg("wineboot").status().unwrap();
    prefix
});

fn in_prefix(prefix: &Path, runner: &[String], program: &str) -> Command {
    let (usr, mut command) = (KIT.join("wine/usr"), Command::new("env"));
    command.args(runner).arg(usr.join("lib/wine").join(program)).env("WINEPREFIX", prefix).env("WINEDEBUG", "-all");
    command.env("LD_LIBRARY_PATH", usr.join("lib/x86_64-linux-gnu")).env("LC_ALL", "C.UTF-8");
    // A server that inherits a pipe would keep it open.
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    let env = Env::of_process();
    let ours =
        env.names().filter(|name| ["GGML_", "HIP_", "ROCM_", "HSA_", "DISPLAY"].iter().any(|it| name.starts_with(it)));
    ours.fold(&mut command, Command::env_remove);
    command
}

/// That of this machine's GPU, or else the one that `--runner` is taken to present.
pub fn gpu_chip() -> String {
    support::gpu_chip().unwrap_or("gfx1103".into())
}

/// As Windows spells it.
pub fn path(file: &Path) -> String {
    format!("Z:{}", file.display()).replace('/', "\\")
}

pub struct Machine {
    runner: Vec<String>,
    pub variables: Vec<(&'static str, String)>,
}

impl Machine {
    /// Its driver has installed these DLLs.
    pub fn new([name, vendor, provider]: Gpu, dlls: &[PathBuf]) -> Machine {
        let system = PREFIX.join("drive_c/windows/system32");
        files::matching(&system, "amd*").iter().for_each(|old| std::fs::remove_file(old).unwrap());
        dlls.iter().for_each(|dll| files::copy(dll, &system.join(dll.file_name().unwrap())).unwrap());
        let id = format!(r"PCI\VEN_{vendor}&DEV_15BF&CC_0300");
        let ids = Vec::from_iter(id.bytes().chain([0, 0]).map(|byte| format!("{byte:02x}"))).join(",");
        let keys = format!(
            r#"REGEDIT4
[{PCI}\GPU\0]
"ClassGUID"="{DISPLAYS}"
"DeviceDesc"="{name}"
"Driver"="{DISPLAYS}\\0009"
"HardwareID"=hex(7):{ids}
[{PCI}\GPU\0\Control]
"Linked"=dword:00000001
[HKEY_LOCAL_MACHINE\System\CurrentControlSet\Control\Class\{DISPLAYS}\0009]
"ProviderName"="{provider}"
"DriverVersion"="{DRIVER_VERSION}"
"#
        );
        files::write(&PREFIX.join("drive_c/gpu.reg"), keys).unwrap();
        assert!(in_prefix(&PREFIX, &[], "wine64").args(["reg", "import", r"C:\gpu.reg"]).status().unwrap().success());
        let fake = [("FAKE_GPUS", "gfx1103"), ("FAKE_ROCBLAS_CHIPS", "gfx1103"), ("FAKE_VERSION", "60400000")];
        Machine { runner: Vec::new(), variables: fake.map(|(name, value)| (name, value.into())).into() }
    }

    /// Its HIP hands every call to that of Linux, which has the GPU of `--runner`.
    pub fn with_real_hip() -> Machine {
        let (dir, runtime) = (scratch("bridge"), TOOLCHAIN.runtime_dir());
        let dll = dir.join("amdhip64_6.dll");
        let object = compile(&source("bridge.c"), dir.join("bridge.o"), &[]);
        link(&dll, [object.to_str().unwrap(), "/dll", "ntdll.lib"]);
        // Wine gives a half for Linux only to a DLL that calls itself one of its own.
        let mut content = files::read(&dll).unwrap();
        content[0x40..][..17].copy_from_slice(b"Wine builtin DLL\0");
        files::write(&dll, content).unwrap();
        let mut cc = Command::new("cc");
        cc.args(["-shared", "-fPIC", "-o"]).arg(dll.with_extension("so")).arg(source("bridge.c"));
        run(cc.arg(format!("-DRUNTIME={runtime:?}")));
        let runner = Env::of_process().words("GGML_HIP_TEST_RUNNER").unwrap();
        Machine { runner, ..Machine::new(RADEON, &[dll]) }.set("WINEDLLPATH", dir.display())
    }

    pub fn set(mut self, name: &'static str, value: impl ToString) -> Machine {
        self.variables.push((name, value.to_string()));
        self
    }

    pub fn command(&self, program: &Path) -> Command {
        // It may have ended during a long build.
        in_prefix(&PREFIX, &[], "wineserver").arg("-p20").status().unwrap();
        let mut command = in_prefix(&PREFIX, &self.runner, "wine64");
        command.arg(program).envs(self.variables.iter().cloned());
        command
    }

    /// All that the program prints. It must succeed.
    pub fn run(&self, program: &Path, arguments: &[&str]) -> String {
        output(self.command(program).args(arguments))
    }
}

pub fn output(command: &mut Command) -> String {
    let log = tempfile::NamedTempFile::new().unwrap();
    let file = || log.as_file().try_clone().unwrap();
    let status = command.stdout(file()).stderr(file()).status().unwrap();
    let text = String::from_utf8_lossy(&files::read(log.path()).unwrap()).replace('\r', "");
    assert!(status.success(), "{command:?} failed ({status}):\n{text}");
    text
}

#[track_caller]
pub fn expect(output: &str, present: &[&str], absent: &[&str]) {
    present.iter().for_each(|part| support::assert_has(output, part));
    absent.iter().for_each(|part| assert!(!output.contains(part), "did not expect {part:?} in:\n{output}"));
}
