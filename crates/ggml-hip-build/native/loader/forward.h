// Defines a function of a library that is loaded late. Its type comes from the library's header.
#pragma once

#include "../runtime/system.h"

#include <cstddef>
#include <tuple>
#include <type_traits>

namespace ggml_hip {

template <typename Pointer> struct Signature;

template <typename R, typename... Parameters> struct Signature<R (*)(Parameters...)> {
    using Result = R;
    template <size_t index> using Parameter = std::tuple_element_t<index, std::tuple<Parameters...>>;
};

}

// Headers rename some functions with macros, and the symbol has the new name.
#define GGML_HIP_SYMBOL(name) GGML_HIP_SPELL(name)
#define GGML_HIP_SPELL(name) #name

#define GGML_HIP_LIST_0(X, S)
#define GGML_HIP_LIST_1(X, S) X(S, 0)
#define GGML_HIP_LIST_2(X, S) GGML_HIP_LIST_1(X, S), X(S, 1)
#define GGML_HIP_LIST_3(X, S) GGML_HIP_LIST_2(X, S), X(S, 2)
#define GGML_HIP_LIST_4(X, S) GGML_HIP_LIST_3(X, S), X(S, 3)
#define GGML_HIP_LIST_5(X, S) GGML_HIP_LIST_4(X, S), X(S, 4)
#define GGML_HIP_LIST_6(X, S) GGML_HIP_LIST_5(X, S), X(S, 5)
#define GGML_HIP_LIST_7(X, S) GGML_HIP_LIST_6(X, S), X(S, 6)
#define GGML_HIP_LIST_8(X, S) GGML_HIP_LIST_7(X, S), X(S, 7)
#define GGML_HIP_PARAMETER(Pointer, index) Signature<Pointer>::Parameter<index> argument_##index
#define GGML_HIP_ARGUMENT(Pointer, index) argument_##index

// `functions` points to a `Table` with a member for each function. Where it is null, the result is `fallback`.
// A program or plug-in must not offer these functions to rocBLAS, or to any other user of the real library.
// The header's declaration fixes the visibility, so the definition has another name in C++ and the same in assembly.
#define GGML_HIP_FORWARD(Table, functions, fallback, name, count) \
    GGML_HIP_HIDDEN Signature<decltype(Table::name)>::Result forward_##name( \
        GGML_HIP_LIST_##count(GGML_HIP_PARAMETER, decltype(Table::name))) __asm__(GGML_HIP_SYMBOL(name)); \
    Signature<decltype(Table::name)>::Result forward_##name( \
        GGML_HIP_LIST_##count(GGML_HIP_PARAMETER, decltype(Table::name))) { \
        const Table * table = functions; \
        return table ? table->name(GGML_HIP_LIST_##count(GGML_HIP_ARGUMENT, )) : fallback; \
    }

// For a function that is given `library` and `table`, and returns the first name that is missing.
#define GGML_HIP_BIND(name, ...) \
    table.name = library.function<std::remove_pointer_t<decltype(table.name)>>(GGML_HIP_SYMBOL(name)); \
    if (!table.name) { \
        return GGML_HIP_SYMBOL(name); \
    }
