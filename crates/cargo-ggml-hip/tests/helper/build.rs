use std::{env, process::Command};

fn main() {
    let (out, compiler) = (env::var("OUT_DIR").unwrap(), env::var("CXX_x86_64_unknown_linux_gnu").unwrap());
    // pkg-config names the system's folders in this way.
    let flags = ["-I/usr/include", "-fPIC", "-c", "own.cpp", "-o", &format!("{out}/own.o")];
    assert!(Command::new(compiler).args(flags).status().unwrap().success());
    assert!(Command::new("ar").args(["crs", "libown.a", "own.o"]).current_dir(&out).status().unwrap().success());
    for dir in [&out, env!("CARGO_MANIFEST_DIR"), "/usr/lib/x86_64-linux-gnu", "/usr/lib64"] {
        println!("cargo::rustc-link-search=native={dir}");
    }
    ["static=own", "system", "stdc++", "gomp"].iter().for_each(|name| println!("cargo::rustc-link-lib={name}"));
}
