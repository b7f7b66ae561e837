// Stands in for comgr, AMD's code object manager, under HIP 6.4. The real one brings all of LLVM along, and HIP needs it
// for three things only: to find code in a bundle, to read a kernel's metadata, and to compile its own copy kernels.
// Those lie ready in a folder beside this library. The interface is comgr 3's, where each handle is one pointer wide.
#include "copy_kernels.h"

#include <cstdint>
#include <cstring>
#include <fstream>
#include <memory>
#include <sstream>
#include <string_view>
#include <vector>

#include <dlfcn.h>
#include <elf.h>

namespace {

enum Status { success, failure, invalid_argument };
enum DataKind { source = 1, bitcode = 6, relocatable = 7, executable = 8 };
enum Step { add_headers = 1, link_bitcode = 3, generate_code = 4, link_executable = 7, compile_with_libraries = 12 };
enum NodeKind { null_node, string_node, map_node, list_node };

struct Content {
    int kind;
    std::string bytes;
};
using Data = std::shared_ptr<Content>;
using DataSet = std::vector<Data>;

struct Action {
    std::string isa;
    std::vector<std::string> options;
};

// A map's items are its keys and values in turn. Every scalar is a string.
struct Value {
    NodeKind kind = string_node;
    std::string text = {};
    std::vector<Value> items = {};

    const Value * find(std::string_view key) const {
        for (size_t index = 0; kind == map_node && index < items.size(); index += 2) {
            if (items[index].text == key) {
                return &items[index + 1];
            }
        }
        return nullptr;
    }
};

// Each node keeps its whole document alive.
using Node = std::shared_ptr<const Value>;

// Reads little- and big-endian numbers, and remembers if it ever ran past the end.
struct Reader {
    std::string_view rest;
    bool is_whole = true;

    std::string_view take(size_t size) {
        is_whole &= size <= rest.size();
        const std::string_view taken = rest.substr(0, size);
        rest.remove_prefix(taken.size());
        return taken;
    }

    template <typename Plain> Plain plain() {
        Plain value = {};
        take(sizeof value).copy(reinterpret_cast<char *>(&value), sizeof value);
        return value;
    }

    uint64_t big_endian(size_t size) {
        uint64_t number = 0;
        for (unsigned char byte : take(size)) {
            number = number << 8 | byte;
        }
        return number;
    }

    // The part of MessagePack that LLVM writes into a code object.
    Value message() {
        const unsigned tag = big_endian(1);
        const auto text = [&](size_t size) { return Value{string_node, std::string(take(size))}; };
        const auto collection = [&](NodeKind kind, size_t count) {
            Value all = {kind};
            for (count *= kind == map_node ? 2 : 1; count > 0 && is_whole; count--) {
                all.items.push_back(message());
            }
            return all;
        };
        if (tag < 0x80) return {string_node, std::to_string(tag)};
        if (tag < 0xa0) return collection(tag < 0x90 ? map_node : list_node, tag & 0xf);
        if (tag < 0xc0) return text(tag & 0x1f);
        if (tag == 0xc2 || tag == 0xc3) return {string_node, tag == 0xc3 ? "1" : "0"};
        if (tag >= 0xcc && tag <= 0xcf) return {string_node, std::to_string(big_endian(1 << (tag - 0xcc)))};
        if (tag >= 0xd9 && tag <= 0xdb) return text(big_endian(1 << (tag - 0xd9)));
        if (tag >= 0xdc && tag <= 0xdf) return collection(tag < 0xde ? list_node : map_node, big_endian(2 << (tag & 1)));
        is_whole = false;
        return {};
    }
};

// Null if the code object has none.
Node metadata_of(std::string_view elf) {
    constexpr uint32_t amdgpu_metadata = 32;
    const auto at = [&](uint64_t offset) { return Reader{elf.substr(std::min(offset, elf.size()))}; };
    const auto header = at(0).plain<Elf64_Ehdr>();
    for (size_t index = 0; index < header.e_phnum; index++) {
        const auto segment = at(header.e_phoff + index * sizeof(Elf64_Phdr)).plain<Elf64_Phdr>();
        Reader notes = {at(segment.p_offset).take(segment.p_type == PT_NOTE ? segment.p_filesz : 0)};
        while (!notes.rest.empty()) {
            const auto note = notes.plain<Elf64_Nhdr>();
            notes.take((note.n_namesz + 3) & ~3);
            Reader content = {notes.take((note.n_descsz + 3) & ~3)};
            if (note.n_type == amdgpu_metadata) {
                const Node document = std::make_shared<Value>(content.message());
                return content.is_whole && document->kind == map_node ? document : nullptr;
            }
        }
    }
    return nullptr;
}

// "amdgcn-amd-amdhsa--gfx90a:xnack-" has the chip gfx90a.
std::string chip_in(std::string_view isa) {
    isa.remove_prefix(std::min(isa.find("gfx"), isa.size()));
    return std::string(isa.substr(0, isa.find(':')));
}

// The copy kernels that these options ask for, or empty.
std::string ready_kernels(const Action & action, const std::string & source_text) {
    const auto has = [&](std::string_view part) {
        for (const std::string & option : action.options) {
            if (option.find(part) != option.npos) {
                return true;
            }
        }
        return false;
    };
    const ggml_hip::CopyMode mode = {
        has("-mwavefrontsize64"), has("-mcumode"), has("-amdgpu-kernarg-preload-count"), has("__IMAGE_SUPPORT__")};
    Dl_info self;
    if (source_text.find("__amd_rocclr_copyBuffer") == source_text.npos || !dladdr((void *) chip_in, &self)) {
        return "";
    }
    const std::string own_file = self.dli_fname, folder = own_file.substr(0, own_file.rfind('/') + 1);
    std::ostringstream bytes;
    bytes << std::ifstream(folder + ggml_hip::copy_kernels_file(chip_in(action.isa), mode), std::ios::binary).rdbuf();
    return bytes.str();
}

// Without a buffer it tells the size. With one, it fills as much as the caller says.
Status give(std::string_view bytes, size_t * size, char * buffer) {
    if (buffer) {
        bytes.copy(buffer, *size);
    } else {
        *size = bytes.size();
    }
    return success;
}

Status give_string(const std::string & text, size_t * size, char * buffer) {
    return give({text.c_str(), text.size() + 1}, size, buffer);
}

Status give_node(const Node & parent, const Value * child, Node ** handle) {
    return child ? *handle = new Node(parent, child), success : failure;
}

template <typename Object> Status destroy(Object * object) {
    delete object;
    return success;
}

}

#pragma GCC visibility push(default)
extern "C" {

void amd_comgr_get_version(size_t * major, size_t * minor) {
    *major = 3;
    *minor = 0;
}

Status amd_comgr_create_data(int kind, Data ** data) {
    *data = new Data(new Content{kind, ""});
    return success;
}

Status amd_comgr_set_data(Data * data, size_t size, const char * bytes) {
    (*data)->bytes.assign(bytes, size);
    return success;
}

Status amd_comgr_get_data(Data * data, size_t * size, char * bytes) { return give((*data)->bytes, size, bytes); }
Status amd_comgr_set_data_name(Data *, const char *) { return success; }
Status amd_comgr_release_data(Data * data) { return destroy(data); }

Status amd_comgr_create_data_set(DataSet ** set) { return *set = new DataSet, success; }
Status amd_comgr_data_set_add(DataSet * set, Data * data) { return set->push_back(*data), success; }
Status amd_comgr_destroy_data_set(DataSet * set) { return destroy(set); }

Status amd_comgr_action_data_count(DataSet * set, int kind, size_t * count) {
    *count = 0;
    for (const Data & data : *set) {
        *count += data->kind == kind;
    }
    return success;
}

Status amd_comgr_action_data_get_data(DataSet * set, int kind, size_t index, Data ** found) {
    for (const Data & data : *set) {
        if (data->kind == kind && index-- == 0) {
            return *found = new Data(data), success;
        }
    }
    return invalid_argument;
}

Status amd_comgr_create_action_info(Action ** action) { return *action = new Action, success; }
Status amd_comgr_action_info_set_isa_name(Action * action, const char * isa) { return action->isa = isa, success; }
Status amd_comgr_action_info_set_language(Action *, int) { return success; }
Status amd_comgr_action_info_set_logging(Action *, bool) { return success; }
Status amd_comgr_destroy_action_info(Action * action) { return destroy(action); }

Status amd_comgr_action_info_set_option_list(Action * action, const char ** options, size_t count) {
    return action->options.assign(options, options + count), success;
}

// HIP only carries each step's result to the next, so the first gives the finished code and the others hand it on.
Status amd_comgr_do_action(Step step, Action * action, DataSet * inputs, DataSet * results) {
    if (inputs->size() != 1) {
        return failure;
    }
    Content result = *inputs->front();
    switch (step) {
        case add_headers:
        case link_bitcode: break;
        case compile_with_libraries: result = {bitcode, ready_kernels(*action, result.bytes)}; break;
        case generate_code: result.kind = relocatable; break;
        case link_executable: result.kind = executable; break;
        default: return failure;
    }
    *results = {std::make_shared<Content>(result)};
    return result.bytes.empty() ? failure : success;
}

struct Query {
    const char * isa;
    size_t size;
    uint64_t offset;
};

Status amd_comgr_lookup_code_object(Data * bundle, Query * queries, size_t query_count) {
    Reader reader = {(*bundle)->bytes};
    if (reader.take(24) != "__CLANG_OFFLOAD_BUNDLE__") {
        return invalid_argument;
    }
    for (uint64_t count = reader.plain<uint64_t>(); count > 0 && reader.is_whole; count--) {
        const uint64_t offset = reader.plain<uint64_t>(), size = reader.plain<uint64_t>();
        std::string_view id = reader.take(reader.plain<uint64_t>());
        id.remove_prefix(id.find('-') + 1);
        // Code for a bare chip runs with any of its features.
        for (Query * query = queries; query != queries + query_count; query++) {
            const std::string_view wanted = query->isa;
            if (id == wanted || (query->size == 0 && id == wanted.substr(0, wanted.find(':')))) {
                *query = {query->isa, size, offset};
            }
        }
    }
    return reader.is_whole ? success : failure;
}

Status amd_comgr_get_data_metadata(Data * code, Node ** node) {
    const Node document = metadata_of((*code)->bytes);
    return give_node(document, document.get(), node);
}

Status amd_comgr_get_data_isa_name(Data * code, size_t * size, char * name) {
    const Node document = metadata_of((*code)->bytes);
    const Value * target = document ? document->find("amdhsa.target") : nullptr;
    return target ? give_string(target->text, size, name) : failure;
}

// HIP asks only how many registers a kernel can address.
Status amd_comgr_get_isa_metadata(const char * isa, Node ** node) {
    const char * scalars = ggml_hip::is_rdna(chip_in(isa)) ? "106" : "102";
    const auto text = [](const char * text) { return Value{string_node, text}; };
    const Node document = std::make_shared<Value>(
        Value{map_node, "", {text("AddressableNumSGPRs"), text(scalars), text("AddressableNumVGPRs"), text("256")}});
    return give_node(document, document.get(), node);
}

Status amd_comgr_get_metadata_kind(Node * node, NodeKind * kind) { return *kind = (*node)->kind, success; }
Status amd_comgr_metadata_lookup(Node * map, const char * key, Node ** value) { return give_node(*map, (*map)->find(key), value); }
Status amd_comgr_destroy_metadata(Node * node) { return destroy(node); }

Status amd_comgr_get_metadata_string(Node * node, size_t * size, char * text) {
    return (*node)->kind == string_node ? give_string((*node)->text, size, text) : invalid_argument;
}

Status amd_comgr_get_metadata_list_size(Node * list, size_t * size) {
    *size = (*list)->items.size();
    return (*list)->kind == list_node ? success : invalid_argument;
}

Status amd_comgr_index_list_metadata(Node * list, size_t index, Node ** item) {
    const bool is_there = (*list)->kind == list_node && index < (*list)->items.size();
    return give_node(*list, is_there ? &(*list)->items[index] : nullptr, item);
}

// As in comgr, what the visitor returns does not end the walk.
Status amd_comgr_iterate_map_metadata(Node * map, Status (*visit)(Node *, Node *, void *), void * context) {
    for (size_t index = 0; (*map)->kind == map_node && index < (*map)->items.size(); index += 2) {
        Node key(*map, &(*map)->items[index]), value(*map, &(*map)->items[index + 1]);
        visit(&key, &value, context);
    }
    return (*map)->kind == map_node ? success : invalid_argument;
}

// HIP refuses a comgr that lacks one of these. It calls them for hipRTC, for modules, and for names in its log.
#define FAILS(name) Status amd_comgr_##name() { return failure; }
FAILS(status_string) FAILS(get_isa_count) FAILS(get_isa_name) FAILS(get_data_kind) FAILS(get_data_name)
FAILS(data_set_remove) FAILS(get_metadata_map_size) FAILS(iterate_symbols) FAILS(symbol_lookup) FAILS(symbol_get_info)
FAILS(demangle_symbol_name) FAILS(populate_mangled_names) FAILS(get_mangled_name) FAILS(populate_name_expression_map)
FAILS(map_name_expression_to_symbol_name) FAILS(action_info_get_isa_name) FAILS(action_info_get_language)
FAILS(action_info_get_option_list_count) FAILS(action_info_get_option_list_item) FAILS(action_info_get_logging)
FAILS(action_info_set_working_directory_path) FAILS(action_info_get_working_directory_path)
FAILS(action_info_set_device_lib_linking)

}
#pragma GCC visibility pop
