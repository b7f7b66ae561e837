//! Runs a tree's own code for choosing kernels on the fake HIP runtime, and finds which of them a build prunes.

use crate::code_objects::CodeObject;
use crate::engine::data::Kind;
use crate::engine::error::{Error, IoContext, Result};
use crate::engine::files;
use crate::engine::job::{EMPTY, Graph, Job};
use crate::engine::pipeline::Pipeline;
use crate::engine::pruning::PRUNE_DIR;
use crate::engine::tool::output_of;
use crate::kernels::is_stub;
use crate::subset::source_of;
use ggml_hip_build::{Config, Tree};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;

/// One of each family. ggml tells the generations of CDNA apart too.
pub const CHIPS: [&str; 8] = ["gfx906", "gfx90a", "gfx942", "gfx1010", "gfx1030", "gfx1100", "gfx1151", "gfx1200"];

pub type Names = BTreeSet<String>;

/// The CPU side of a backend, without device code.
pub struct Dispatch<'a> {
    pub build: Pipeline<'a>,
    /// The jobs of both sides.
    plan: Graph<Kind>,
    /// The symbols and kernels that the CPU side of each source names.
    pub names: BTreeMap<String, Names>,
}

pub fn config(dir: &Path, kernels: &str, chips: &[&str]) -> Config {
    crate::config(dir).chips(&chips.join(",")).kernels(kernels).set("GGML_HIP_BLAS", "builtin").clone()
}

impl<'a> Dispatch<'a> {
    /// Leaves `libggml-hip.a` and `libggml-base.a` in the build's folder.
    pub fn new(config: &'a Config, tree: &'a Tree) -> Result<Dispatch<'a>> {
        let mut build = Pipeline::prepare(config, tree)?;
        let (plan, dir) = (build.plan.graph.clone(), build.workspace.dir.clone());
        build.plan.archives.retain(|archive| ["ggml-hip", "ggml-base"].contains(&archive.name));
        build.plan.graph =
            plan.only(|job| build.plan.archives.iter().any(|archive| archive.objects.contains(&job.output)));
        build.runner().run(&build.plan.graph)?;
        let mut names = BTreeMap::<_, Names>::new();
        for job in plan.jobs.iter().filter(|job| job.kind == Kind::HipCpuSide) {
            names.entry(source_of(&plan, job).into()).or_default().extend(names_in(&dir.join(&job.output))?);
        }
        let bundles = build.plan.archives.iter_mut().flat_map(|archive| &mut archive.device_code);
        bundles.for_each(|(_, bundle)| *bundle = "stand-in.bundle".into());
        files::write(&dir.join("stand-in.bundle"), bundle_without_code(&build.toolchain.gpu.targets()))?;
        build.compile()?;

        link_with_fake_runtime(&build)?;
        Ok(Dispatch { build, plan, names })
    }

    /// Returns the kernels that were launched, and ggml's log. An abort is an error.
    pub fn launch_every_shape(&self, chip: &str) -> Result<(Names, String)> {
        self.launches_of(&mut Command::new(self.build.workspace.dir.join("shapes")), chip)
    }

    /// The same for any program. It gets only the variables that the command sets.
    pub fn launches_of(&self, command: &mut Command, chip: &str) -> Result<(Names, String)> {
        let root = self.build.workspace.dir.join(chip);
        for file in ["dev/kfd", "dev/dri/renderD128", "launches"] {
            files::write(&root.join(file), "")?;
        }
        let own =
            Vec::from_iter(command.get_envs().filter_map(|(name, value)| Some((name.to_owned(), value?.to_owned()))));
        command.env_clear().envs(own).env("LD_PRELOAD", self.build.workspace.dir.join("libfake.so"));
        command.envs([("GGML_NO_BACKTRACE", "1"), ("FAKE_GPUS", chip), ("FAKE_VERSION", "70100000")]);
        let output = command.env("FAKE_ROOT", root.join("")).env("FAKE_LAUNCHES", root.join("launches")).output();
        let output = output.doing("run", command.get_program().as_ref())?;
        let stderr = String::from_utf8_lossy(&output.stderr);
        let log =
            Vec::from_iter(stderr.lines().filter(|line| !line.starts_with("fake: ") && !line.contains("CUDA graph")))
                .join("\n");
        if !output.status.success() {
            return Err(Error::new(format!("on {chip}, ggml ended with {}:\n{log}", output.status)));
        }
        Ok((String::from_utf8_lossy(&files::read(&root.join("launches"))?).lines().map(String::from).collect(), log))
    }

    /// The backend as a file that another program's ggml can load.
    pub fn module(&self) -> PathBuf {
        self.build.workspace.dir.join("module.so")
    }

    /// Those of the kernels that are pruned on this chip, by their source.
    pub fn pruned(&self, chip: &str, kernels: &Names) -> Result<BTreeMap<String, Names>> {
        let is_wanted = |job: &Job<Kind>| {
            job.kind.target().is_some_and(|target| target.chip.name == chip)
                && !self.names[source_of(&self.plan, job)].is_disjoint(kernels)
        };
        let mut stubs = stubs(&self.build, &self.plan, is_wanted)?;
        stubs.values_mut().for_each(|names| names.retain(|name| kernels.contains(name)));
        Ok(stubs.into_iter().filter(|(_, names)| !names.is_empty()).collect())
    }
}

/// Makes the program `shapes` and the module in the work folder.
fn link_with_fake_runtime(build: &Pipeline) -> Result<()> {
    let (rocm, dir) = (build.toolchain.gpu.rocm().expect("the chips are AMD's"), &build.workspace.dir);
    let compiler = |output: &str| {
        let mut command = build.toolchain.cpu.cxx.command();
        command.current_dir(crate::checkout()).args(["-std=gnu++17", "-O0", "-o"]).arg(dir.join(output));
        command
    };
    let mut fake = compiler("libfake.so");
    fake.args([
        "-shared",
        "-fPIC",
        "-D__HIP_PLATFORM_AMD__",
        "-Itests/runtime/fake/include",
        "-Wl,--allow-multiple-definition",
    ]);
    fake.args(rocm.include_dirs.iter().map(|dir| format!("-isystem{}", dir.display())));
    output_of(fake.args(["hsa", "hip", "files", "unused"].map(|name| format!("tests/runtime/fake/{name}.cpp"))))?;
    let mut module = compiler("module.so");
    module.args(["-shared", "-fPIC", "-Wl,-Bsymbolic", "tests/runtime/module.cpp", "-L"]).arg(build.lib_dir());
    output_of(module.args(["-lggml-hip", "-lggml-base"]))?;
    let mut shapes = compiler("shapes");
    shapes.arg("xtask/src/dispatch/shapes.cpp").arg("-I").arg(build.include_dir()).arg("-L").arg(build.lib_dir());
    output_of(shapes.args(["-lggml-hip", "-lggml-base"]).arg(dir.join("libfake.so")).args(["-ldl", "-pthread"]))
        .map(drop)
}

/// Compiles the pruning headers of these jobs without their files. The kernels in the result are those that they empty.
pub fn stubs(
    build: &Pipeline,
    plan: &Graph<Kind>,
    is_wanted: impl Fn(&Job<Kind>) -> bool,
) -> Result<BTreeMap<String, Names>> {
    // The second unit of a split file has the same stubs as the first.
    let is_pruned =
        |job: &Job<Kind>| job.args.iter().any(|word| word.starts_with(PRUNE_DIR)) && !job.name.contains("-rest.");
    let whole = plan.only(|job| job.kind.target().is_some() && is_pruned(job) && is_wanted(job));
    let mut headers = whole.clone();
    for job in headers.jobs.iter_mut().filter(|job| job.kind.target().is_some()) {
        (*job.args.last_mut().expect("it is the source"), job.inputs) = (EMPTY.into(), vec![EMPTY.into()]);
    }
    build.runner().run(&headers)?;
    let read = |job: &Job<Kind>| {
        let object = CodeObject { target: String::new(), elf: files::read(&build.workspace.dir.join(&job.output))? };
        let stubs = object.kernels().into_iter().filter(|(_, code)| is_stub(code));
        Ok((source_of(&whole, job).into(), stubs.map(|(name, _)| name).collect()))
    };
    whole.jobs.iter().filter(|job| job.kind.target().is_some()).map(read).collect()
}

/// The mangled names in an object: those of its symbols, and those under which it registers its kernels.
pub fn names_in(object: &Path) -> Result<Names> {
    // A string table keeps a function's name only as the end of its section's.
    let name_in = |text: &str| Some(text[text.find("_Z")?..].to_string());
    Ok(String::from_utf8_lossy(&files::read(object)?).split('\0').filter_map(name_in).collect())
}

/// A bundle whose code for each target is only its name, which is all that the fake runtime reads.
fn bundle_without_code(targets: &[String]) -> Vec<u8> {
    let number = |value: usize| (value as u64).to_le_bytes();
    let mut bundle = [&b"__CLANG_OFFLOAD_BUNDLE__"[..], &number(targets.len())].concat();
    for id in targets.iter().map(|target| format!("hipv4-amdgcn-amd-amdhsa--{target}")) {
        bundle.extend([bundle.len() + 24, id.len(), id.len()].map(number).concat());
        bundle.extend(id.bytes());
    }
    bundle
}
