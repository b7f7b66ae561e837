// Asks a comgr what HIP asks of it, and prints the answers.
//   LIBRARY compile ISA SOURCE RESULT OPTION...   makes the copy kernels, in HIP's steps and with its options
//   LIBRARY describe ISA CODE_OBJECT              prints what HIP reads of a chip and of a code object
#include <amd_comgr/amd_comgr.h>

#include <cstdlib>
#include <fstream>
#include <iostream>
#include <sstream>
#include <vector>

#include <dlfcn.h>

static void * library;

#define CALL(name, ...) \
    if (reinterpret_cast<decltype(&amd_comgr_##name)>(dlsym(library, "amd_comgr_" #name))(__VA_ARGS__)) { \
        std::cerr << #name " failed\n"; \
        std::exit(1); \
    }

using Options = std::vector<const char *>;

static amd_comgr_data_t data_of(amd_comgr_data_kind_t kind, const char * file) {
    std::ostringstream bytes;
    bytes << std::ifstream(file).rdbuf();
    amd_comgr_data_t data;
    CALL(create_data, kind, &data)
    CALL(set_data, data, bytes.str().size(), bytes.str().data())
    CALL(set_data_name, data, "CompileSource")
    return data;
}

static amd_comgr_data_set_t act(amd_comgr_action_kind_t kind, const char * isa, Options options, amd_comgr_data_set_t inputs) {
    amd_comgr_action_info_t action;
    amd_comgr_data_set_t results;
    CALL(create_action_info, &action)
    CALL(action_info_set_isa_name, action, isa)
    CALL(action_info_set_language, action, AMD_COMGR_LANGUAGE_OPENCL_1_2)
    CALL(action_info_set_option_list, action, options.data(), options.size())
    CALL(create_data_set, &results)
    CALL(do_action, kind, action, inputs, results)
    return results;
}

static void compile(const char * isa, const char * source, const char * result, const Options & mode) {
    Options front_end = {"-O3", "-cl-kernel-arg-info", "-D__OPENCL_VERSION__=200", "-mllvm", "-amdgpu-prelink"};
    Options back_end = {"-O3", "-cl-kernel-arg-info", "-mllvm", "-amdgpu-internalize-symbols"};
    for (Options * options : {&front_end, &back_end}) {
        options->insert(options->end(), mode.begin(), mode.end());
        options->push_back("-mcode-object-version=5");
    }
    amd_comgr_data_set_t set;
    CALL(create_data_set, &set)
    CALL(data_set_add, set, data_of(AMD_COMGR_DATA_KIND_SOURCE, source))
    set = act(AMD_COMGR_ACTION_ADD_PRECOMPILED_HEADERS, isa, front_end, set);
    set = act(AMD_COMGR_ACTION_COMPILE_SOURCE_WITH_DEVICE_LIBS_TO_BC, isa, front_end, set);
    set = act(AMD_COMGR_ACTION_LINK_BC_TO_BC, isa, {"code_object_v5"}, set);
    set = act(AMD_COMGR_ACTION_CODEGEN_BC_TO_RELOCATABLE, isa, back_end, set);
    set = act(AMD_COMGR_ACTION_LINK_RELOCATABLE_TO_EXECUTABLE, isa, {}, set);
    amd_comgr_data_t code;
    size_t size;
    CALL(action_data_get_data, set, AMD_COMGR_DATA_KIND_EXECUTABLE, 0, &code)
    CALL(get_data, code, &size, nullptr)
    std::string bytes(size, '\0');
    CALL(get_data, code, &size, bytes.data())
    std::ofstream(result) << bytes;
}

static void print(amd_comgr_metadata_node_t node) {
    amd_comgr_metadata_kind_t kind;
    size_t size;
    CALL(get_metadata_kind, node, &kind)
    if (kind == AMD_COMGR_METADATA_KIND_MAP) {
        const auto print_both = [](amd_comgr_metadata_node_t key, amd_comgr_metadata_node_t value, void *) {
            return print(key), print(value), AMD_COMGR_STATUS_SUCCESS;
        };
        CALL(iterate_map_metadata, node, print_both, nullptr)
    } else if (kind == AMD_COMGR_METADATA_KIND_LIST) {
        CALL(get_metadata_list_size, node, &size)
        for (size_t index = 0; index < size; index++) {
            amd_comgr_metadata_node_t item;
            CALL(index_list_metadata, node, index, &item)
            print(item);
        }
    } else {
        CALL(get_metadata_string, node, &size, nullptr)
        std::string text(size, '\0');
        CALL(get_metadata_string, node, &size, text.data())
        std::cout << text.c_str();
    }
    std::cout << " /" << kind << "\n";
}

static void describe(const char * isa, const char * file) {
    amd_comgr_metadata_node_t node, value;
    CALL(get_isa_metadata, isa, &node)
    for (const char * key : {"AddressableNumSGPRs", "AddressableNumVGPRs"}) {
        CALL(metadata_lookup, node, key, &value)
        print(value);
    }
    const amd_comgr_data_t code = data_of(AMD_COMGR_DATA_KIND_EXECUTABLE, file);
    size_t size;
    CALL(get_data_isa_name, code, &size, nullptr)
    std::string name(size, '\0');
    CALL(get_data_isa_name, code, &size, name.data())
    std::cout << name.c_str() << "\n";
    CALL(get_data_metadata, code, &node)
    print(node);
}

int main(int count, char ** words) {
    if (!(library = dlopen(words[1], RTLD_NOW))) {
        return std::cerr << dlerror(), 1;
    }
    const std::string isa = std::string("amdgcn-amd-amdhsa--") + words[3];
    if (words[2] == std::string("compile")) {
        compile(isa.c_str(), words[4], words[5], Options(words + 6, words + count));
    } else {
        describe(isa.c_str(), words[4]);
    }
}
