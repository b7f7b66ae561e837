//! Commands for messages, in the system's own shell: sh, or PowerShell.

#[cfg(hip_backend)]
pub fn unset(name: &str) -> String {
    if cfg!(windows) { format!("`Remove-Item Env:{name}`") } else { format!("`unset {name}`") }
}

#[cfg(not(hip_backend))]
pub const BUILD_FOR_THIS_MACHINE: &str = if cfg!(windows) {
    "`$env:GGML_HIP_ARCHS='native'; cargo build --release`"
} else {
    "`GGML_HIP_ARCHS=native cargo build --release`"
};
