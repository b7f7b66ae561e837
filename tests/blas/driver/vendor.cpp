// The built-in GEMM beside the vendor's (hipBLAS, or cuBLAS under nvcc). Built by hand: see docs/blas.md.
//
//   vendor agree                    both must pass the same cases, so they agree with each other
//   vendor time TYPE M N K [OPS]    median TFLOP/s of each; OPS is TN (the default), NN, NT or TT
//   vendor once TYPE M N K [OPS]    one call of each, for a profiler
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

// For one matrix. Like ours it sums in f32, and this compute type rules out TF32.
Status vendor_gemm(const Gemm & call, void * stream) {
    static const auto handle = [] {
        VENDOR(Handle_t) created;
        MUST(VENDOR(Create)(&created));
        return created;
    }();
    const auto operation = [](bool transpose) { return transpose ? VENDOR_VALUE(OP_T) : VENDOR_VALUE(OP_N); };
    MUST(VENDOR(SetStream)(handle, static_cast<GPU(Stream_t)>(stream)));
    MUST(VENDOR(GemmEx)(handle, operation(call.transpose_a), operation(call.transpose_b), call.m, call.n, call.k,
                        &call.alpha, call.a.data, VENDOR_TYPE(call.a.type), call.a.leading_dimension, call.b.data,
                        VENDOR_TYPE(call.b.type), call.b.leading_dimension, &call.beta, const_cast<void *>(call.c.data),
                        VENDOR_TYPE(call.c.type), call.c.leading_dimension, VENDOR_VALUE(COMPUTE_32F),
                        VENDOR_VALUE(GEMM_DEFAULT)));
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
            for (const auto multiply : {gemm, vendor_gemm}) {
                std::mt19937 random;
                std::printf(multiply == gemm ? "built-in " : "vendor   ");
                failures += !check(test, random, multiply);
            }
        }
    }
    return failures != 0;
}

void report_speed(const char * name, Status (*multiply)(const Gemm &, void *), const Gemm & call) {
    constexpr int warm_up_rounds = 3, rounds = 15, calls_in_round = 20;
    GPU(Event_t) start, stop;
    MUST(GPU(EventCreate)(&start));
    MUST(GPU(EventCreate)(&stop));
    std::vector<double> speeds;
    for (int round = -warm_up_rounds; round < rounds; round++) {
        MUST(GPU(EventRecord)(start, nullptr));
        for (int i = 0; i < calls_in_round; i++) {
            MUST(multiply(call, nullptr));
        }
        MUST(GPU(EventRecord)(stop, nullptr));
        MUST(GPU(EventSynchronize)(stop));
        float milliseconds;
        MUST(GPU(EventElapsedTime)(&milliseconds, start, stop));
        if (round >= 0) {
            speeds.push_back(2e-9 * call.m * call.n * call.k * calls_in_round / milliseconds);
        }
    }
    std::sort(speeds.begin(), speeds.end());
    std::printf("  %s %.4g (%.4g to %.4g)", name, speeds[rounds / 2], speeds.front(), speeds.back());
}

int measure(bool once, Type type, int m, int n, int k, const std::string & operations) {
    const bool transpose_a = operations.at(0) == 'T', transpose_b = operations.at(1) == 'T';
    Batch a(type, transpose_a ? k : m, transpose_a ? m : k, 1, {});
    Batch b(type, transpose_b ? n : k, transpose_b ? k : n, 1, {});
    Batch c(type, m, n, 1, {});
    std::mt19937 random;
    a.randomise(random);
    b.randomise(random);
    const Gemm call{transpose_a, transpose_b, m, n, k, 1, 0, a.upload(), b.upload(), c.upload(), 1};
    std::printf("%s %s %d x %d x %d", a.format.name, operations.c_str(), m, n, k);
    if (once) {
        MUST(gemm(call, nullptr));
        MUST(GPU(DeviceSynchronize)());
        MUST(vendor_gemm(call, nullptr));
        MUST(GPU(DeviceSynchronize)());
    } else {
        report_speed("built-in", gemm, call);
        report_speed("vendor", vendor_gemm, call);
    }
    std::printf("\n");
    return 0;
}

}

int main(int count, char ** arguments) {
    const std::vector<std::string> words(arguments + 1, arguments + count);
    if (words.size() == 1 && words[0] == "agree") {
        return agree();
    }
    if ((words.size() == 5 || words.size() == 6) && (words[0] == "time" || words[0] == "once")) {
        for (const Type type : {Type::f32, Type::f16, Type::bf16}) {
            if (words[1] == Format::of(type).name) {
                return measure(words[0] == "once", type, std::stoi(words[2]), std::stoi(words[3]), std::stoi(words[4]),
                               words.size() == 6 ? words[5] : "TN");
            }
        }
    }
    std::fprintf(stderr, "usage: vendor agree | vendor {time|once} {f32|f16|bf16} M N K [TN|NN|NT|TT]\n");
    return 2;
}
