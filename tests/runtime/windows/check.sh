#!/bin/sh
# Builds our CPU-side code for Windows with MinGW, and runs it under Wine against fake DLLs.
# Usage: tests/runtime/windows/check.sh FOLDER_WITH_ROCM_6_HEADERS
# Needs Debian's g++-mingw-w64-x86-64-posix and wine, and `cargo xtask vendor`.
set -eu
headers=$(realpath "${1:?name the folder that holds hip/ and hipblas/}")
crate=$(realpath "$(dirname "$0")/../../..")
fake=$crate/tests/runtime/fake
work=$(mktemp -d)
export WINEPREFIX="${WINEPREFIX:-$work/wine}" WINEDEBUG=-all LC_ALL=C.UTF-8
trap 'wineserver -w; rm -rf "$work"' EXIT
cd "$work"

# Only ROCm's own folders, since the rest of /usr/include would hide MinGW's.
mkdir include && ln -s "$headers"/hip* include/
cxx() {
    x86_64-w64-mingw32-g++-posix -std=gnu++17 -Og -static -D__HIP_PLATFORM_AMD__ -DHIPBLAS_STATIC_DEFINE \
        -isystem include -I"$fake/include" -I"$crate/vendor/ggml/include" -isystem "$crate/vendor/ggml/src" "$@"
}
dll() {
    name=$1 && shift
    cxx -shared -DFAKE_NAME="\"$name\"" '-Daligned_alloc(alignment,size)=malloc(size)' "$fake/trace.cpp" "$@" \
        -Wl,--allow-multiple-definition,--export-all-symbols -o "$name"
}
dll amdhip64_6.dll "$fake/hsa.cpp" "$fake/hip.cpp" "$fake/unused.cpp"
dll amdhip64_7.dll -Dfake_library_name=only_in_hip_7
dll amd_comgr_2.dll
dll rocblas.dll "$fake/rocblas.cpp" amdhip64_6.dll -Wl,-u,hipMalloc
dll libhipblas.dll "$fake/hipblas.cpp" amdhip64_6.dll rocblas.dll -Wl,-u,rocblas_get_version_string
dll rocblas-7.dll "$fake/rocblas.cpp" "$fake/hsa.cpp" "$fake/hip.cpp" amdhip64_7.dll -Wl,-u,only_in_hip_7

for part in runtime loader; do printf '#include "%s"\n' "$crate/crates/ggml-hip-build/native/$part"/*.cpp > $part.cpp; done
cxx -Wall -Wextra -Werror -c runtime.cpp loader.cpp "$crate/tests/runtime/windows/program.cpp"
cxx -Wall -Wextra -Werror -c runtime.cpp -DGGML_HIP_RUNTIME_LOADING=0 -o linked.o
cxx -Wall -Wextra -Werror -c "$crate/crates/ggml-hip-build/native/none/report.cpp"
x86_64-w64-mingw32-gcc-posix -Wall -Werror -mssse3 -c "$crate/crates/ggml-hip-build/native/cpu/required.c"
x86_64-w64-mingw32-gcc-posix -Wall -Werror -c "$crate/crates/ggml-hip-build/native/cpu/check.c" "$crate/crates/ggml-hip-build/native/cpu/host.c"
echo 'extern "C" int run(); int main() { return run(); }' > main.cpp
common="program.o required.o check.o"
cxx main.cpp $common runtime.o loader.o -o loading.exe
cxx main.cpp $common linked.o amdhip64_6.dll libhipblas.dll -o linked.exe
cxx -shared $common runtime.o loader.o -o module.dll
cxx main.cpp module.dll -o host.exe

export FAKE_GPUS=gfx1103 FAKE_ROCBLAS_CHIPS=gfx1103 FAKE_VERSION=60400000 FAKE_TRACE=1
unset HIP_PATH ROCM_PATH GGML_HIP_LIBRARY_PATH GGML_HIP_BLAS
put() { folder=$1 && shift && mkdir -p "$folder" && cp "$@" "$folder"; }
kernels() {
    mkdir -p "$1/rocblas/library"
    for file in TensileLibrary.dat TensileLibrary_gfx1103.co; do echo x > "$1/rocblas/library/$file"; done
}
# run TITLE PROGRAM [NAME=VALUE...], in a working directory that holds every DLL.
run() {
    echo "$1" && program=$2 && shift 2
    env "$@" wine "$program" > log 2>&1 || { cat log; echo "FAILED: the program's exit status"; exit 1; }
}
has() { grep -qF -- "$1" log || { cat log; echo "FAILED: expected: $1"; exit 1; }; }
lacks() { ! grep -qF -- "$1" log || { cat log; echo "FAILED: did not expect: $1"; exit 1; }; }
here="Z:$(echo "$work" | tr / '\\')"
put app loading.exe

run "none from the working directory" app/loading.exe 'GGML_HIP_LIBRARY_PATH=.;;\' WINEPATH=. HIP_PATH=..
has "amdhip64_6.dll was not found in" && lacks "trace: loaded"

put "SDK 6/bin" amdhip64_6.dll amd_comgr_2.dll rocblas.dll libhipblas.dll
run "HIP_PATH with a space; rocBLAS has no kernels" app/loading.exe "HIP_PATH=$here\\SDK 6\\"
has 'SDK 6\bin\amdhip64_6.dll' && has "loaded amd_comgr_2.dll" && has "fake: builtin" && lacks "loaded rocblas"
has "HIP ends with all its modules unregistered"

kernels "SDK 6/bin"
run "the setting; rocBLAS's files beside its DLL" app/loading.exe "GGML_HIP_LIBRARY_PATH=C:\\none;\"Z:$work/SDK 6\""
has "fake: rocblas/Sgemm"

cp -r "SDK 6" 日本
run "a folder that rocBLAS cannot spell" app/loading.exe "HIP_PATH=$here\\日本"
has '日本\bin\amdhip64_6.dll' && has "outside the system's code page" && has "fake: builtin"

put "SDK 7/bin" amdhip64_7.dll && cp rocblas-7.dll "SDK 7/bin/rocblas.dll" && kernels "SDK 7/bin"
run "only HIP 7" app/loading.exe "HIP_PATH=$here\\SDK 7"
has "amdhip64_7.dll is refused: it is HIP 7" && lacks "trace: loaded"
run "HIP 7 under the name of 6" app/loading.exe "HIP_PATH=$here\\SDK 6" FAKE_VERSION=70100000
has "it reports HIP 7.1" && lacks "fake: "

put beside loading.exe amdhip64_6.dll
run "beside the executable; a rocBLAS for HIP 7" beside/loading.exe "HIP_PATH=$here\\SDK 7"
has 'beside\amdhip64_6.dll' && has "it needs HIP 7" && has "fake: builtin"

put cut loading.exe && head -c 2000 amdhip64_6.dll > cut/amdhip64_6.dll
run "a DLL that is cut short" cut/loading.exe
has "cannot be loaded: it is unreadable, cut short"

put needy loading.exe && dll needy/amdhip64_6.dll amdhip64_7.dll -Wl,-u,only_in_hip_7
run "what the runtime needs is not taken from the working directory" needy/loading.exe
has "it needs amdhip64_7.dll, which was not found" && lacks "trace: loaded"

put host host.exe && put module module.dll amdhip64_6.dll && rm module.dll
run "in a DLL, which ends after the runtime" host/host.exe "WINEPATH=$here\\module"
has "fake: builtin" && lacks "a module is unregistered"

put "SDK 6/bin" linked.exe
run "ordinary linking" "SDK 6/bin/linked.exe"
has 'SDK 6\bin\amdhip64_6.dll' && has "fake: rocblas/Sgemm"
run "an override" "SDK 6/bin/linked.exe" HSA_OVERRIDE_GFX_VERSION=11.0.3
has "problem: HSA_OVERRIDE_GFX_VERSION=11.0.3 does nothing on Windows"
echo "all passed"
