//! Finds the GPUs of the linked backend, or of a module.

use ggml_hip_sys::devices::{ProblemKind, Report, Reporter};
use ggml_hip_sys::wrapper::{backend::Backend, text};
use ggml_hip_sys::*;
use serde::{Deserialize, Serialize};
use std::ffi::{CString, c_char, c_void};
use std::fmt;
use std::io::{self, Write};
use std::path::Path;
use std::rc::Rc;
use std::sync::{Mutex, OnceLock};

static LOG: Mutex<String> = Mutex::new(String::new());
/// Set by `find`, unless the backend is a module that cannot report.
static REPORTER: OnceLock<Reporter> = OnceLock::new();

pub struct Gpu {
    /// Null for the CPU.
    device: ggml_backend_dev_t,
    pub name: String,
    pub description: String,
    /// The same in every process, unlike the name. Usually the PCI address.
    pub id: String,
}

impl Gpu {
    pub fn open(&self) -> Result<Rc<Backend>, String> {
        if self.device.is_null() {
            return Ok(Backend::cpu(cpu_threads()));
        }
        // SAFETY: the device is from the registry, and nothing is ever unloaded.
        unsafe { Backend::open(self.device) }.ok_or_else(|| format!("ggml cannot start {}", self.name))
    }
}

#[derive(Serialize, Deserialize)]
pub struct Problem {
    pub cause: String,
    pub fix: Option<String>,
    /// Whether it is only that `GGML_HIP_BLAS` demands a rocBLAS which cannot serve.
    pub lacks_rocblas: bool,
}

impl Problem {
    pub fn without_fix(cause: String) -> Problem {
        Problem { cause, fix: None, lacks_rocblas: false }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match &self.fix {
            Some(fix) => write!(formatter, "{}. {fix}.", self.cause),
            None => formatter.write_str(&self.cause),
        }
    }
}

pub struct Found {
    pub gpus: Vec<Gpu>,
    /// Why there are not more.
    pub problems: Vec<Problem>,
}

/// One for each core, as llama.cpp takes by default.
pub fn cpu_threads() -> usize {
    num_cpus::get_physical().min(num_cpus::get())
}

/// The CPU, as the one device to work on.
pub fn cpu() -> Found {
    // SAFETY: the CPU's registry is static, and has one device, whose description is a C string.
    let model = unsafe { text(ggml_backend_dev_description(Backend::cpu_device())) };
    let description = format!("{}, {} threads", model.trim(), cpu_threads());
    let cpu = Gpu { device: std::ptr::null_mut(), name: "CPU".into(), description, id: "CPU".into() };
    Found { gpus: vec![cpu], problems: Vec::new() }
}

/// # Safety
/// No other thread uses ggml, whose log and registry have no lock, and `module` holds code that may be run.
pub unsafe fn find(module: Option<&Path>) -> Result<Found, String> {
    // SAFETY: nobody logs meanwhile, and the callback is a function that any thread may call.
    unsafe { ggml_log_set(Some(record), std::ptr::null_mut()) };
    let Some(module) = module else {
        let report = wrapper::start();
        REPORTER.get_or_init(Reporter::linked);
        // SAFETY: the indices are below the count.
        let devices = unsafe { (0..ggml_backend_dev_count()).map(|index| ggml_backend_dev_get(index)).collect() };
        return Ok(Found { gpus: gpus_among(devices), problems: problems_in(&report) });
    };
    let registry = load(module)?;
    // SAFETY: the registry is loaded, and the indices are below its count.
    let devices = unsafe {
        (0..ggml_backend_reg_dev_count(registry)).map(|index| ggml_backend_reg_dev_get(registry, index)).collect()
    };
    let gpus = gpus_among(devices);
    // SAFETY: the registry gives out functions by their names, and nothing is ever unloaded.
    let reporter = unsafe { Reporter::of_module(|name| ggml_backend_reg_get_proc_address(registry, name.as_ptr())) };
    let problems = match reporter.map(|reporter| REPORTER.get_or_init(|| reporter).report()) {
        Some(report) if report.problems.iter().all(|it| it.kind != ProblemKind::NoBackend) => problems_in(&report),
        // Upstream's modules and NVIDIA's have no device guard. Their log is passed on, unread, for people to judge.
        _ if gpus.is_empty() => log().lines().map(|line| Problem::without_fix(line.into())).collect(),
        _ => Vec::new(),
    };
    Ok(Found { gpus, problems })
}

fn problems_in(report: &Report) -> Vec<Problem> {
    let restate = |subject: &str, problem: &devices::Problem| Problem {
        cause: format!("{subject}{}", problem.cause),
        fix: Some(problem.fix.clone()),
        lacks_rocblas: problem.kind == ProblemKind::RocblasUnavailable,
    };
    let of_devices =
        report.devices.iter().filter_map(|gpu| Some(restate(&format!("{} is left out: ", gpu.name), gpu.problem()?)));
    of_devices.chain(report.problems.iter().map(|problem| restate("", problem))).collect()
}

fn load(module: &Path) -> Result<ggml_backend_reg_t, String> {
    // The system would look for a bare name among its libraries.
    let path = std::path::absolute(module).map_err(|error| error.to_string())?;
    let path = CString::new(path.into_os_string().into_encoded_bytes()).map_err(|error| error.to_string())?;
    // SAFETY: it only starts the linked backends, whose messages are not the module's.
    unsafe { ggml_backend_reg_count() };
    LOG.lock().unwrap().clear();
    // SAFETY: the path is a C string, and the user vouches for the code in it.
    let registry = unsafe { ggml_backend_load(path.as_ptr()) };
    if registry.is_null() {
        return Err(format!(
            "ggml cannot load {}: {}\nA module must be built for ggml {}. One that links ggml's shared \
             libraries needs this program built with the feature `shared`",
            module.display(),
            log().trim(),
            wrapper::start().build.ggml
        ));
    }
    #[cfg(all(target_os = "linux", not(on_host)))]
    // SAFETY: it returns a static registry.
    if registry == unsafe { ggml_backend_cuda_reg() } {
        put_first(module)?;
    }
    Ok(registry)
}

/// Upstream's modules call their own functions by names that ggml's shared libraries here define too, and so end up
/// in the linked backend. This starts the worker anew with the module ahead of those, unless it already is.
#[cfg(all(target_os = "linux", not(on_host)))]
fn put_first(module: &Path) -> Result<(), String> {
    use std::env;
    use std::os::unix::process::CommandExt;

    let path = module.canonicalize().map_err(|error| error.to_string())?;
    let Some(path) = path.to_str().filter(|path| !path.contains([' ', ':'])) else {
        return Err(format!("{} must be preloaded. Move it to a path without spaces or colons", path.display()));
    };
    let preloaded = env::var("LD_PRELOAD").unwrap_or_default();
    if preloaded.split([' ', ':']).any(|file| file == path) {
        return Ok(());
    }
    let mut command = std::process::Command::new(env::current_exe().map_err(|error| error.to_string())?);
    Err(command.args(env::args_os().skip(1)).env("LD_PRELOAD", format!("{preloaded} {path}")).exec().to_string())
}

fn gpus_among(devices: Vec<ggml_backend_dev_t>) -> Vec<Gpu> {
    // SAFETY: the devices are the registry's. Zeros are valid properties, and ggml fills in C strings.
    let describe = |device| unsafe {
        let mut properties: ggml_backend_dev_props = std::mem::zeroed();
        ggml_backend_dev_get_props(device, &mut properties);
        let [name, description] = [properties.name, properties.description].map(|it| text(it));
        #[cfg(not(on_host))]
        let id = text(properties.device_id);
        // An old ggml has no such field.
        #[cfg(on_host)]
        let id = {
            let place = name.strip_prefix("ROCm").and_then(|number| number.parse().ok());
            place.and_then(|it| Some(devices::report().usable().nth(it)?.pci_bus_id.clone())).unwrap_or_default()
        };
        let id = if id.is_empty() { name.clone() } else { id };
        let is_gpu = [GGML_BACKEND_DEVICE_TYPE_GPU, GGML_BACKEND_DEVICE_TYPE_IGPU].contains(&properties.type_);
        is_gpu.then_some(Gpu { device, name, description, id })
    };
    devices.into_iter().filter_map(describe).collect()
}

/// The BLAS that the GPU uses now, if its backend tells. ggml ends a GPU's name with its number, as in `ROCm0`.
pub fn announced_blas(gpu: &str) -> Option<String> {
    REPORTER.get()?.blas_name(gpu.trim_start_matches(char::is_alphabetic).parse().ok()?)
}

fn log() -> String {
    LOG.lock().unwrap().clone()
}

unsafe extern "C" fn record(level: ggml_log_level, message: *const c_char, _: *mut c_void) {
    if level != GGML_LOG_LEVEL_DEBUG {
        // SAFETY: ggml passes a C string.
        let message = unsafe { text(message) };
        // What precedes an abort must already be out of this process.
        let _ = io::stderr().write_all(message.as_bytes());
        LOG.lock().unwrap().push_str(&message);
    }
}
