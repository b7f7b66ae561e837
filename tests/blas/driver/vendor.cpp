// The built-in GEMM beside the vendor's (hipBLAS, or cuBLAS under nvcc). Built by hand: see docs/contributing/blas.md.
//
//   vendor agree                    both must pass the same cases, so they agree with each other
//   vendor time TYPE M N K [OPS]    median TFLOP/s of each; OPS is TN (the default), NN, NT or TT
//   vendor once TYPE M N K [OPS]    one call of each, for a profiler
//   vendor table TYPE FILE          our speed over the vendor's, for each line "M N K BATCH NAME" of a file
#include <array>
#include <fstream>
#include <sstream>
#include <string>

#include "cases.h"

#ifdef __NVCC__
#include <cublas_v2.h>
#define VENDOR(name) cublas##name
#define VENDOR_VALUE(name) CUBLAS_##name
#define VENDOR_TYPE(type) (type == Type::f32 ? CUDA_R_32F : type == Type::f16 ? CUDA_R_16F : CUDA_R_16BF)
#else
#define HIPBLAS_V2
#include <hipblas/hipblas.h>
#define VENDOR(name) hipblas##name
#define VENDOR_VALUE(name) HIPBLAS_##name
#define VENDOR_TYPE(type) (type == Type::f32 ? HIP_R_32F : type == Type::f16 ? HIP_R_16F : HIP_R_16BF)
#endif

namespace {

// Like ours it sums in f32, and this compute type rules out TF32.
Status vendor_gemm(const Gemm & call, void * stream) {
    static const auto handle = [] {
        VENDOR(Handle_t) created;
        MUST(VENDOR(Create)(&created));
        return created;
    }();
    const auto operation = [](bool transpose) { return transpose ? VENDOR_VALUE(OP_T) : VENDOR_VALUE(OP_N); };
    const auto op_a = operation(call.transpose_a), op_b = operation(call.transpose_b);
    const Matrices &a = call.a, &b = call.b, &c = call.c;
    MUST(VENDOR(SetStream)(handle, static_cast<GPU(Stream_t)>(stream)));
#ifdef __NVCC__
    // As ggml does. Without a workspace, cuBLAS would allocate inside a graph.
    static const DeviceMemory & workspace = *new DeviceMemory(32 << 20);
    MUST(cublasSetWorkspace(handle, workspace.bytes, 32 << 20));
#endif
    if (call.batch_count == 1) {
        MUST(VENDOR(GemmEx)(handle, op_a, op_b, call.m, call.n, call.k, &call.alpha, a.data, VENDOR_TYPE(a.type),
                            a.leading_dimension, b.data, VENDOR_TYPE(b.type), b.leading_dimension, &call.beta,
                            const_cast<void *>(c.data), VENDOR_TYPE(c.type), c.leading_dimension,
                            VENDOR_VALUE(COMPUTE_32F), VENDOR_VALUE(GEMM_DEFAULT)));
    } else {
        MUST(VENDOR(GemmStridedBatchedEx)(
            handle, op_a, op_b, call.m, call.n, call.k, &call.alpha, a.data, VENDOR_TYPE(a.type), a.leading_dimension,
            a.stride, b.data, VENDOR_TYPE(b.type), b.leading_dimension, b.stride, &call.beta,
            const_cast<void *>(c.data), VENDOR_TYPE(c.type), c.leading_dimension, c.stride, call.batch_count,
            VENDOR_VALUE(COMPUTE_32F), VENDOR_VALUE(GEMM_DEFAULT)));
    }
    return Status::success;
}

int agree() {
    int failures = 0;
    for (const Type type : {Type::f32, Type::f16, Type::bf16}) {
        const GemmCase cases[] = {
            {type, type, true, false, 203, 101, 77},
            {type, Type::f32, false, false, 67, 45, 53, 1, -0.5f, 1.5f, {3}, {1}, {2}},
            {type, Type::f32, false, true, 71, 5, 131, 1, 1, 1},
        };
        for (const GemmCase & test : cases) {
            for (const auto multiply : {builtin_gemm, vendor_gemm}) {
                std::mt19937 random;
                std::printf(multiply == builtin_gemm ? "built-in " : "vendor   ");
                failures += !check(test, random, multiply);
            }
        }
    }
    return failures != 0;
}

using Multiply = Status (*)(const Gemm &, void *);

constexpr Multiply sides[] = {builtin_gemm, vendor_gemm};

// The median TFLOP/s of each side. They take turns, since a GPU that reaches its power limit soon lowers its clock.
// Launched one by one, small products measure the library's CPU side, which a graph leaves out.
std::array<double, 2> speeds_of(const Gemm & call, bool as_graph) {
    constexpr int warm_up_rounds = 3, rounds = 15, calls_in_round = 20;
    static const GPU(Stream_t) stream = new_stream();
    const auto calls_of = [&](int side) {
        return [&call, side](void *) {
            for (int i = 0; i < calls_in_round; i++) {
                MUST(sides[side](call, stream));
            }
            return Status::success;
        };
    };
    GPU(GraphExec_t) graphs[2];
    for (const int side : {0, 1}) {
        calls_of(side)(stream);
        graphs[side] = as_graph ? capture(stream, calls_of(side)) : nullptr;
    }
    GPU(Event_t) start, stop;
    MUST(GPU(EventCreate)(&start));
    MUST(GPU(EventCreate)(&stop));
    std::vector<double> speeds[2];
    for (int round = -warm_up_rounds; round < rounds; round++) {
        for (const int side : {0, 1}) {
            MUST(GPU(EventRecord)(start, stream));
            MUST(as_graph ? int(GPU(GraphLaunch)(graphs[side], stream)) : int(calls_of(side)(stream)));
            MUST(GPU(EventRecord)(stop, stream));
            MUST(GPU(EventSynchronize)(stop));
            float milliseconds;
            MUST(GPU(EventElapsedTime)(&milliseconds, start, stop));
            if (round >= 0) {
                speeds[side].push_back(2e-9 * call.m * call.n * call.k * call.batch_count * calls_in_round / milliseconds);
            }
        }
    }
    for (auto & of_side : speeds) {
        std::sort(of_side.begin(), of_side.end());
    }
    return {speeds[0][rounds / 2], speeds[1][rounds / 2]};
}

// A call on random numbers.
struct Operands {
    Batch a, b, c;
    Gemm call;

    Operands(Type type, int m, int n, int k, int count, bool transpose_a, bool transpose_b)
        : a(type, transpose_a ? k : m, transpose_a ? m : k, count, {}),
          b(type, transpose_b ? n : k, transpose_b ? k : n, count, {}), c(type, m, n, count, {}) {
        std::mt19937 random;
        a.randomise(random);
        b.randomise(random);
        call = {transpose_a, transpose_b, m, n, k, 1, 0, a.upload(), b.upload(), c.upload(), count};
    }
};

int measure(bool once, Type type, int m, int n, int k, const std::string & operations) {
    const Operands operands(type, m, n, k, 1, operations.at(0) == 'T', operations.at(1) == 'T');
    std::printf("%s %s %d x %d x %d", operands.a.format.name, operations.c_str(), m, n, k);
    if (once) {
        for (const Multiply multiply : sides) {
            MUST(multiply(operands.call, nullptr));
            MUST(GPU(DeviceSynchronize)());
        }
    } else {
        const auto [ours, vendors] = speeds_of(operands.call, false);
        std::printf("  built-in %.4g  vendor %.4g", ours, vendors);
    }
    std::printf("\n");
    return 0;
}

double geometric_mean(const std::vector<double> & values) {
    double logarithms = 0;
    for (const double value : values) {
        logarithms += std::log(value);
    }
    return std::exp(logarithms / values.size());
}

int table(Type type, const std::string & path) {
    std::ifstream file(path);
    std::vector<double> all[2], large[2];
    std::printf("%-58s %8s %8s\n", "m x n x k, batch", "calls", "graph");
    for (std::string line, name; std::getline(file, line);) {
        int m, n, k, count;
        if (!(std::istringstream(line) >> m >> n >> k >> count >> name)) {
            continue;
        }
        const Operands operands(type, m, n, k, count, true, false);
        std::printf("%-33s %6d %5d %5d %5d", name.c_str(), m, n, k, count);
        for (const bool as_graph : {false, true}) {
            const auto [ours, vendors] = speeds_of(operands.call, as_graph);
            const double ratio = ours / vendors;
            all[as_graph].push_back(ratio);
            if (std::min({m, n, k}) >= 256 && double(m) * n * k * count > 3e9) {
                large[as_graph].push_back(ratio);
            }
            std::printf(" %8.2f", ratio);
        }
        std::printf("\n");
    }
    if (all[0].empty()) {
        std::fprintf(stderr, "%s cannot be read, or has no line \"M N K BATCH NAME\"\n", path.c_str());
        return 2;
    }
    const auto summarise = [](const char * name, const std::vector<double> (&ratios)[2], auto summary) {
        if (!ratios[0].empty()) {
            std::printf("%-58s %8.3f %8.3f\n", name, summary(ratios[0]), summary(ratios[1]));
        }
    };
    summarise("geometric mean", all, geometric_mean);
    summarise("of the large ones", large, geometric_mean);
    summarise("worst", all, [](const auto & ratios) { return *std::min_element(ratios.begin(), ratios.end()); });
    return 0;
}

}

int main(int count, char ** arguments) {
    const std::vector<std::string> words(arguments + 1, arguments + count);
    if (words.size() == 1 && words[0] == "agree") {
        return agree();
    }
    for (const Type type : {Type::f32, Type::f16, Type::bf16}) {
        if (words.size() < 3 || words[1] != Format::of(type).name) {
            continue;
        }
        if (words.size() == 3 && words[0] == "table") {
            return table(type, words[2]);
        }
        if ((words.size() == 5 || words.size() == 6) && (words[0] == "time" || words[0] == "once")) {
            return measure(words[0] == "once", type, std::stoi(words[2]), std::stoi(words[3]), std::stoi(words[4]),
                           words.size() == 6 ? words[5] : "TN");
        }
    }
    std::fprintf(stderr, "usage: vendor agree | vendor {time|once} TYPE M N K [TN|NN|NT|TT] | vendor table TYPE FILE\n"
                         "TYPE is f32, f16 or bf16\n");
    return 2;
}
