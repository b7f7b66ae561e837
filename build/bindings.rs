//! Generates the Rust declarations of ggml's C API.

use ggml_hip_build::{Config, Description, Error, Result, Tree};
use std::path::Path;
use std::{env, panic};

/// Declared in ggml's headers, but defined nowhere.
const UNDEFINED: &[&str] = &["ggml_backend_cuda_allreduce_tensor", "ggml_threadpool_get_n_threads"];

/// Whether bindgen runs, or the bindings that come with the package are used.
#[derive(Clone, Copy)]
pub enum Source {
    Auto,
    Generate,
    Packaged,
}

impl Source {
    pub fn read(config: &Config) -> Result<Source> {
        let choices = [("auto", Source::Auto), ("generate", Source::Generate), ("packaged", Source::Packaged)];
        Ok(config.choice("GGML_HIP_BINDINGS", &choices)?.unwrap_or(Source::Auto))
    }
}

pub fn text(source: Source, tree: &Tree, built: &Description) -> Result<String> {
    match source {
        Source::Generate => generate(tree, built),
        Source::Packaged => packaged(tree, built),
        Source::Auto => generate(tree, built).or_else(|error| packaged(tree, built).map_err(|_| error)),
    }
}

/// Their layout checks stop the build on a target that they do not fit.
fn packaged(tree: &Tree, built: &Description) -> Result<String> {
    let refuse =
        |why: &str| Error::new(format!("GGML_HIP_BINDINGS=packaged, but {why}")).fix("unset it, and install libclang");
    if !built.abi_defines.is_empty() || built.is_for_nvidia {
        return Err(refuse("they are for HIP with ggml's default ABI"));
    }
    // MSVC gives C's enums another type.
    let flavour = if env::var("CARGO_CFG_TARGET_ENV").is_ok_and(|name| name == "msvc") { "msvc" } else { "gnu" };
    std::fs::read_to_string(format!("vendor/bindings/{}-{flavour}.rs", tree.version()))
        .map_err(|_| refuse("only the published package has them"))
}

fn generate(tree: &Tree, built: &Description) -> Result<String> {
    let mut args = Vec::from_iter((!built.is_for_nvidia).then(|| "-DGGML_USE_HIP".into()));
    let is_named = env::var("LIBCLANG_PATH").is_ok_and(|path| !path.trim().is_empty());
    if let Some((library_dir, include_dir)) = built.libclang.as_ref().filter(|_| !is_named) {
        // SAFETY: no other thread runs at this point. bindgen offers no other way to name the library.
        unsafe { env::set_var("LIBCLANG_PATH", library_dir) };
        // A libclang outside /usr does not find its own stddef.h.
        args.extend(["-isystem".into(), include_dir.display().to_string()]);
    }
    bind(&tree.include_dir(), args, &built.abi_defines, &[]).map_err(|error| {
        error
            .fix(built.how_to_install_libclang)
            .fix("or set LIBCLANG_PATH to the folder that holds libclang.so")
            .fix("or build with `cargo ggml-hip --rocm 6 build`, whose private ROCm has one")
    })
}

pub fn of_app(include_dir: &Path, defines: &[String], left_out: &[&str]) -> Result<String> {
    bind(include_dir, Vec::new(), defines, left_out)
        .map_err(|error| error.fix("install libclang, or set LIBCLANG_PATH"))
}

fn bind(include_dir: &Path, mut args: Vec<String>, defines: &[String], left_out: &[&str]) -> Result<String> {
    args.push(format!("-I{}", include_dir.display()));
    // All that ggml's headers want of the C library is the name FILE, so the target's headers need not be here.
    let stand_in = crate::write("stdio.h", "typedef struct FILE FILE;\n")?;
    args.extend(["-ffreestanding".into(), format!("-I{}", stand_in.display())]);
    println!("cargo::rerun-if-env-changed=LIBCLANG_PATH");
    // They are defined in the header, since bindgen makes no constant of one on the command line.
    let defines = defines.iter().map(|define| format!("#define {}\n", define.replace('=', " ")));
    let wrapper: String = defines.chain([include_str!("../wrapper.h").into()]).collect();
    let builder = bindgen::builder()
        .header_contents("wrapper.h", &wrapper)
        .clang_args(args)
        .clang_arg("-fparse-all-comments")
        .parse_callbacks(Box::new(Comments))
        .allowlist_item("(ggml|gguf|GGML|GGUF|RPC_PROTO)_.*")
        .blocklist_function([UNDEFINED, left_out].concat().join("|"))
        .blocklist_type("FILE")
        .prepend_enum_name(false)
        .generate_cstr(true)
        .derive_partialeq(false)
        .formatter(bindgen::Formatter::None);

    // bindgen panics when it finds no libclang.
    let hook = panic::take_hook();
    panic::set_hook(Box::new(|_| {}));
    let generated = panic::catch_unwind(panic::AssertUnwindSafe(|| builder.generate()));
    panic::set_hook(hook);
    let cause = match generated {
        Ok(Ok(bindings)) => return Ok(with_rpc_optional(&bindings.to_string())),
        Ok(Err(error)) => error.to_string(),
        Err(payload) => payload.downcast_ref::<String>().cloned().unwrap_or_default(),
    };
    Err(Error::new(format!("bindgen cannot read ggml's headers: {cause}")))
}

/// One text serves every choice of features, so that it can be packaged.
fn with_rpc_optional(bindings: &str) -> String {
    bindings
        .replace("pub fn ggml_backend_rpc_", "#[cfg(feature = \"rpc\")] pub fn ggml_backend_rpc_")
        .replace("pub fn ggml_backend_is_rpc", "#[cfg(feature = \"rpc\")] pub fn ggml_backend_is_rpc")
}

#[derive(Debug)]
struct Comments;

impl bindgen::callbacks::ParseCallbacks for Comments {
    /// ggml's comments are plain text, in which rustdoc would find links, HTML and tests.
    fn process_comment(&self, comment: &str) -> Option<String> {
        let text = comment.trim_matches('\n');
        if text.contains('\n') || text.contains("://") {
            return Some(format!("````text\n{text}\n````"));
        }
        let escape = |c: char| c.is_ascii_punctuation().then_some('\\').into_iter().chain([c]);
        Some(text.trim().chars().flat_map(escape).collect())
    }
}
