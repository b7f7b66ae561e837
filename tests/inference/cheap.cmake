# Included by CMake after each project() of llama.cpp and whisper.cpp. It only shortens their builds.
include_guard(GLOBAL)

add_compile_options(-O0 -g0 -w)
set(GGML_CCACHE OFF)

# llama-cpp-2 cannot switch these off: a library that the test programs do not call, and a CPU backend for each CPU.
set(LLAMA_BUILD_COMMON OFF)
set(GGML_CPU_ALL_VARIANTS OFF)

function(precompile_headers_of_llama)
    if(TARGET llama)
        target_precompile_headers(llama PRIVATE
            <algorithm> <cmath> <functional> <map> <memory> <set> <sstream> <string> <unordered_map> <vector>)
    endif()
endfunction()
cmake_language(DEFER CALL precompile_headers_of_llama)
