cmake_minimum_required(VERSION 3.18)
project(scale C)

# As llama.cpp uses a system ggml.
find_package(ggml ${WANTED_VERSION} REQUIRED)
add_library(ggml ALIAS ggml::ggml)

add_executable(scale scale.c)
target_link_libraries(scale ggml)
