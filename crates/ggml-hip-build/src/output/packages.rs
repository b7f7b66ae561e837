//! The CMake package and the pkg-config file of a prefix. Both find the prefix from their own place.

use crate::config::flags::UserFlags;
use crate::output::modules::{Module, Naming};

/// Upstream's targets, each with the cache variable that holds its file.
const TARGETS: &[(&str, &str)] = &[
    ("ggml-base", "GGML_BASE_LIBRARY"),
    ("ggml-cpu", "GGML_CPU_LIBRARY"),
    ("ggml-hip", "GGML_HIP_LIBRARY"),
    ("ggml", "GGML_LIBRARY"),
];

/// Each file's place in the prefix, and its text.
pub fn all(modules: &[Module], naming: Naming, flags: &UserFlags) -> [(&'static str, String); 3] {
    [
        ("lib/cmake/ggml/ggml-config.cmake", cmake_config(modules, naming, flags)),
        ("lib/cmake/ggml/ggml-config-version.cmake", cmake_version(naming.version)),
        ("lib/pkgconfig/ggml.pc", pkg_config(modules, naming, flags)),
    ]
}

fn cmake_config(modules: &[Module], naming: Naming, flags: &UserFlags) -> String {
    let defines = flags.abi_defines().join(";");
    let mut text = String::from(
        "get_filename_component(_ggml_prefix \"${CMAKE_CURRENT_LIST_DIR}/../../..\" ABSOLUTE)\n\
         set(GGML_INCLUDE_DIR \"${_ggml_prefix}/include\")\n\
         set(GGML_LIB_DIR \"${_ggml_prefix}/lib\")\n\
         set(GGML_SHARED_LIB ON)\n",
    );
    for (target, variable) in TARGETS {
        let module = modules.iter().find(|module| module.archives.contains(target)).expect("a prefix has all parts");
        let needs: Vec<String> = module.needs.iter().map(|needed| format!("ggml::{}", needed.name)).collect();
        let file = module.file(naming);
        let location = match naming.platform.is_windows() {
            true => format!("IMPORTED_LOCATION \"${{_ggml_prefix}}/bin/{file}\" IMPORTED_IMPLIB \"${{{variable}}}\""),
            false => format!("IMPORTED_LOCATION \"${{{variable}}}\" IMPORTED_SONAME {}", module.soname(naming)),
        };
        text += &format!(
            "\nset({variable} \"${{GGML_LIB_DIR}}/{linked}\" CACHE FILEPATH \"The library of ggml::{target}\" FORCE)\n\
             if(NOT TARGET ggml::{target})\n  \
             add_library(ggml::{target} SHARED IMPORTED)\n  \
             set_target_properties(ggml::{target} PROPERTIES\n    \
             {location}\n    \
             INTERFACE_INCLUDE_DIRECTORIES \"${{GGML_INCLUDE_DIR}}\"\n    \
             INTERFACE_COMPILE_DEFINITIONS \"{defines}\"\n    \
             INTERFACE_LINK_LIBRARIES \"{needs}\")\n\
             endif()\n",
            linked = module.linked_file(naming),
            needs = needs.join(";"),
        );
    }
    text + "\nunset(_ggml_prefix)\n"
}

/// ggml's ABI changes with its minor version, so a request for another is refused.
fn cmake_version(version: &str) -> String {
    let series = version.rsplit_once('.').map_or(version, |(series, _)| series);
    format!(
        "set(PACKAGE_VERSION {version})\n\
         if(\"${{PACKAGE_FIND_VERSION_MAJOR}}.${{PACKAGE_FIND_VERSION_MINOR}}\" STREQUAL \"{series}\"\n   \
         AND NOT PACKAGE_FIND_VERSION VERSION_GREATER PACKAGE_VERSION)\n  \
         set(PACKAGE_VERSION_COMPATIBLE TRUE)\n  \
         if(PACKAGE_FIND_VERSION VERSION_EQUAL PACKAGE_VERSION)\n    \
         set(PACKAGE_VERSION_EXACT TRUE)\n  \
         endif()\n\
         endif()\n"
    )
}

fn pkg_config(modules: &[Module], naming: Naming, flags: &UserFlags) -> String {
    let libraries: String = modules.iter().rev().map(|module| format!(" -l{}", module.name)).collect();
    let defines: String = flags.abi.iter().map(|flag| format!(" {flag}")).collect();
    format!(
        "prefix=${{pcfiledir}}/../..\nlibdir=${{prefix}}/lib\nincludedir=${{prefix}}/include\n\n\
         Name: ggml\nDescription: The ggml tensor library, built by ggml-hip-sys\nVersion: {}\n\
         Cflags: -I${{includedir}}{defines}\nLibs: -L${{libdir}}{libraries}\n",
        naming.version
    )
}
