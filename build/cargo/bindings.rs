//! Generates the Rust declarations of ggml's C API.

use crate::engine::env::Env;
use crate::engine::error::{Error, Result};
use crate::engine::files;
use crate::engine::pipeline::Context;
use crate::engine::plan::Backend;
use crate::engine::settings::{Bindings, Settings};
use crate::engine::sources::packaged_bindings;
use std::panic;
use std::path::Path;

/// Declared in ggml's headers, but defined nowhere.
const UNDEFINED: &[&str] = &["ggml_backend_cuda_allreduce_tensor", "ggml_threadpool_get_n_threads"];

pub fn write(env: &Env, context: &Context, settings: &Settings, backend: Option<&Backend>, ggml: &Path) -> Result<()> {
    let bindings = match settings.bindings {
        Bindings::Generate => generate(env, context, settings, backend, ggml)?,
        Bindings::Packaged => packaged(context, settings)?,
        Bindings::Auto => generate(env, context, settings, backend, ggml)
            .or_else(|error| packaged(context, settings).map_err(|_| error))?,
    };
    files::write(&context.out_dir.join("bindings.rs"), bindings)
}

/// Their layout checks stop the build on a target that they do not fit.
fn packaged(context: &Context, settings: &Settings) -> Result<String> {
    let refuse =
        |why: &str| Error::new(format!("GGML_HIP_BINDINGS=packaged, but {why}")).fix("unset it, and install libclang");
    if !settings.flags.abi.is_empty() || settings.nvidia.is_some() {
        return Err(refuse("they are for HIP with ggml's default ABI"));
    }
    let path = context.crate_dir.join(packaged_bindings(settings.platform.is_msvc()));
    std::fs::read_to_string(path).map_err(|_| refuse("only the published package has them"))
}

fn generate(
    env: &Env,
    context: &Context,
    settings: &Settings,
    backend: Option<&Backend>,
    ggml: &Path,
) -> Result<String> {
    let mut args = vec![format!("-I{}", files::text(&ggml.join("include"))?)];
    args.extend(settings.nvidia.is_none().then(|| "-DGGML_USE_HIP".into()));
    // All that ggml's headers want of the C library is the name FILE, so the target's headers need not be here.
    let stand_in = context.out_dir.join("c-library");
    files::write(&stand_in.join("stdio.h"), "typedef struct FILE FILE;\n")?;
    args.extend(["-ffreestanding".into(), format!("-I{}", files::text(&stand_in)?)]);
    let beside_compiler =
        backend.map(|backend| &backend.rocm.compiler).and_then(|compiler| Some((compiler.libclang_dir()?, compiler)));
    if let (None, Some((dir, compiler))) = (env.text("LIBCLANG_PATH")?, beside_compiler) {
        // SAFETY: no other thread runs at this point. bindgen offers no other way to name the library.
        unsafe { std::env::set_var("LIBCLANG_PATH", dir) };
        // A libclang outside /usr does not find its own stddef.h.
        args.extend(["-isystem".into(), files::text(&compiler.resource_dir.join("include"))?.into()]);
    }
    // As defines in the header, since bindgen makes no constant of one on the command line.
    let defines =
        settings.flags.abi_defines().into_iter().map(|define| format!("#define {}\n", define.replace('=', " ")));
    let wrapper: String = defines.chain([include_str!("../../wrapper.h").into()]).collect();
    let builder = bindgen::builder()
        .header_contents("wrapper.h", &wrapper)
        .clang_args(args)
        .allowlist_item("(ggml|gguf|GGML|GGUF)_.*")
        .blocklist_function(UNDEFINED.join("|"))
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
        Ok(Ok(bindings)) => return Ok(bindings.to_string()),
        Ok(Err(error)) => error.to_string(),
        Err(payload) => payload.downcast_ref::<String>().cloned().unwrap_or_default(),
    };
    Err(Error::new(format!("bindgen cannot read ggml's headers: {cause}"))
        .fix(context.system.distribution().install_libclang())
        .fix("or set LIBCLANG_PATH to the folder that holds libclang.so"))
}
