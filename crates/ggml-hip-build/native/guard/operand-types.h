// The types that ggml's kernels can take. Its supports_op offers others too, which then abort or are misread.
#pragma once

#include "ggml-hip-tree.h"
#include "ggml.h"

#include <algorithm>
#include <initializer_list>
#include <string_view>
#include <unordered_map>

// A signature has a letter for the result, and then one for each operand. The last letter stands for all that follow.
//   f: f32     n: f16     h: f32 or f16     b: f32, f16 or bf16     i: i32     l: i64
//   =: as the first operand     .: any that supports_op offers
// Operations go by name, since each tree has other ones.
static std::string_view signature_of(const ggml_tensor * op) {
    static const auto * const signatures = [] {
        auto * all = new std::unordered_map<std::string_view, std::string_view>;
        const auto add = [&](std::string_view signature, std::initializer_list<std::string_view> operations) {
            for (std::string_view operation : operations) {
                all->emplace(operation, signature);
            }
        };
        add("f", {"ACC", "ARANGE", "CONV_TRANSPOSE_1D", "CROSS_ENTROPY_LOSS", "CROSS_ENTROPY_LOSS_BACK", "CUMSUM",
                  "DIAG_MASK_INF", "GATED_DELTA_NET", "GATED_LINEAR_ATTN", "GROUP_NORM", "L2_NORM", "MEAN", "NORM",
                  "OPT_STEP_ADAMW", "OPT_STEP_SGD", "PAD", "PAD_REFLECT_1D", "POOL_1D", "POOL_2D", "REPEAT_BACK",
                  "RMS_NORM", "RMS_NORM_BACK", "ROLL", "RWKV_WKV6", "RWKV_WKV7", "SILU_BACK", "SOFT_MAX_BACK",
                  "SOLVE_TRI", "SSM_CONV", "SUM", "SUM_ROWS", "SWIGLU_OAI", "TIMESTEP_EMBEDDING", "UPSCALE"});
        add("=h=", {"CLAMP", "DIAG", "FILL", "LEAKY_RELU", "REPEAT", "SWIGLU_CLAMP"});
        add(GGML_TREE_HAS_BF16_XIELU ? "=b=" : "=h=", {"XIELU"});
        add(GGML_TREE_HAS_BF16_SCALE ? "=b" : "f", {"SCALE"});
        add(GGML_TREE_HAS_ANY_CONCAT ? "=.=" : "f", {"CONCAT"});
        add(GGML_TREE_HAS_F16_DEPTHWISE ? "fhf" : "f", {"CONV_2D_DW"});
        add(GGML_TREE_HAS_BF16_UNARY ? "=b=" : "=h=", {"COS", "GLU", "LOG", "SIN", "SQR", "SQRT", "TRI", "UNARY"});
        add("=.", {"CONT", "DUP"});
        add("=hif", {"ROPE", "ROPE_BACK"});
        add("if", {"ARGMAX", "ARGSORT", "TOP_K"});
        add("h.f", {"IM2COL", "IM2COL_3D"});
        add("fhf", {"CONV_2D"});
        add(GGML_TREE_HAS_F32_TRANSPOSED_CONVOLUTION ? "fhf" : "fnf", {"CONV_TRANSPOSE_2D"});
        add("fffi", {"ADD_ID"});
        add("li", {"COUNT_EQUAL"});
        add("ff.fn", {"LIGHTNING_INDEXER"});
        add("ff..nf", {"FLASH_ATTN_EXT"});
        add("ffi.", {"GET_ROWS_BACK"});
        add("f.b", {"MUL_MAT"});
        add("f.fi", {"MUL_MAT_ID"});
        add("ffhf", {"SOFT_MAX"});
        add("fffffffi", {"SSM_SCAN"});
        return all;
    }();
    // The first name is that of the function, such as XIELU, and the second that of its kind, such as UNARY.
    for (const char * name : {ggml_op_desc(op), ggml_op_name(op->op)}) {
        if (const auto found = signatures->find(name); found != signatures->end()) {
            return found->second;
        }
    }
    return ".";
}

static bool letter_allows(char letter, ggml_type type, const ggml_tensor * op) {
    switch (letter) {
        case 'f': return type == GGML_TYPE_F32;
        case 'n': return type == GGML_TYPE_F16;
        case 'h': return type == GGML_TYPE_F32 || type == GGML_TYPE_F16;
        case 'b': return type == GGML_TYPE_F32 || type == GGML_TYPE_F16 || type == GGML_TYPE_BF16;
        case 'i': return type == GGML_TYPE_I32;
        case 'l': return type == GGML_TYPE_I64;
        case '=': return type == op->src[0]->type;
        default: return true;
    }
}

static bool fits_signature(const ggml_tensor * op, std::string_view signature) {
    for (size_t place = 0; place <= GGML_MAX_SRC; place++) {
        const ggml_tensor * tensor = place == 0 ? op : op->src[place - 1];
        if (tensor && !letter_allows(signature[std::min(place, signature.size() - 1)], tensor->type, op)) {
            return false;
        }
    }
    return true;
}

static bool kernels_take_types(const ggml_tensor * op) {
    const auto fits = [&](std::string_view signature) { return fits_signature(op, signature); };
    switch (op->op) {
        case GGML_OP_ADD:
        case GGML_OP_ADD1:
        case GGML_OP_SUB:
        case GGML_OP_MUL:
        case GGML_OP_DIV:
            return fits("=hf") || fits("=h=") || fits("fnf") || (GGML_TREE_HAS_BF16_BINARY && (fits("=bf") || fits("=b=")));
        case GGML_OP_GET_ROWS:
            return fits("b.i") || fits("iii");
        default:
            return fits(signature_of(op));
    }
}
