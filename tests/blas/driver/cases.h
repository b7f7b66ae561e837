// Runs one call and compares it with a reference in f64.
#pragma once

#include <functional>

#include "batch.h"

inline GPU(Stream_t) new_stream() {
    GPU(Stream_t) created;
    MUST(GPU(StreamCreate)(&created));
    return created;
}

// In ggml's mode of capture.
inline GPU(GraphExec_t) capture(GPU(Stream_t) stream, const std::function<Status(void *)> & call) {
    GPU(Graph_t) graph;
    GPU(GraphExec_t) executable;
    MUST(GPU(StreamBeginCapture)(stream, GPU(StreamCaptureModeRelaxed)));
    MUST(call(stream));
    MUST(GPU(StreamEndCapture)(stream, &graph));
    MUST(GPU(GraphInstantiateWithFlags)(&executable, graph, 0));
    return executable;
}

// Runs `call` on a stream of its own and waits for it; with `captured`, as a graph.
inline void run(bool captured, const std::function<Status(void *)> & call) {
    static const GPU(Stream_t) stream = new_stream();
    MUST(captured ? int(GPU(GraphLaunch)(capture(stream, call), stream)) : int(call(stream)));
    MUST(GPU(StreamSynchronize)(stream));
}

// Collects the errors in one result, and ends the case's line of output.
class Verdict {
  public:
    void compare(double got, double wanted, double tolerance, int entry, int row, int column) {
        if (!(std::abs(got - wanted) <= tolerance) && wrong++ == 0) {
            std::printf("entry %d, row %d, column %d is %.9g, not %.9g; ", entry, row, column, got, wanted);
        }
    }

    bool finish(Batch & result) const {
        const bool intact = result.surroundings_intact();
        std::printf("%ld wrong%s\n", wrong, intact ? "" : ", and it wrote outside the result");
        return wrong == 0 && intact;
    }

  private:
    long wrong = 0;
};

// Of the sum of the terms' magnitudes: some 16 roundings in f32. Summing in f16 or TF32 is far outside it.
constexpr double sum_tolerance = 1e-6;

struct GemmCase {
    Type input, output;
    bool transpose_a, transpose_b;
    int m, n, k, batch_count = 1;
    float alpha = 1, beta = 0;
    Layout a = {}, b = {}, c = {};
    bool captured = false;
};

// Never freed, since the runtime may end before a static's destructor runs.
inline Workspaces & workspaces = *new Workspaces;

inline Status builtin_gemm(const Gemm & call, void * stream) { return gemm(call, stream, workspaces); }

inline bool check(const GemmCase & test, std::mt19937 & random,
                  Status (*multiply)(const Gemm &, void *) = builtin_gemm) {
    const int m = test.m, n = test.n, k = test.k, count = test.batch_count;
    Batch a(test.input, test.transpose_a ? k : m, test.transpose_a ? m : k, count, test.a);
    Batch b(test.input, test.transpose_b ? n : k, test.transpose_b ? k : n, count, test.b);
    Batch c(test.output, m, n, count, test.c);
    std::printf("gemm %s -> %s %c%c %d x %d x %d, batch %d, alpha %g, beta %g: ", a.format.name, c.format.name,
                "NT"[test.transpose_a], "NT"[test.transpose_b], m, n, k, count, test.alpha, test.beta);
    // What must not be read stays NaN.
    if (test.alpha != 0) {
        a.randomise(random);
        b.randomise(random);
    }
    if (test.beta != 0) {
        c.randomise(random);
    }
    const std::vector<double> a_values = a.values(), b_values = b.values(), old = c.values();
    const Gemm call{test.transpose_a, test.transpose_b, m, n, k, test.alpha, test.beta,
                    a.upload(),       b.upload(),       c.upload(), count};
    run(test.captured, [&](void * stream) { return multiply(call, stream); });
    c.download();

    Verdict verdict;
    c.each([&](size_t entry, size_t row, size_t column) {
        double wanted = test.beta == 0 ? 0 : test.beta * old[(entry * n + column) * m + row];
        double magnitude = std::abs(wanted);
        for (size_t i = 0; test.alpha != 0 && i < size_t(k); i++) {
            const double term = test.alpha * a_values[entry * m * k + (test.transpose_a ? row * k + i : i * m + row)] *
                                b_values[entry * n * k + (test.transpose_b ? i * n + column : column * k + i)];
            wanted += term;
            magnitude += std::abs(term);
        }
        const double tolerance = sum_tolerance * magnitude + c.format.rounding_error(wanted);
        verdict.compare(c.value(entry, row, column), wanted, tolerance, entry, row, column);
    });
    return verdict.finish(c);
}

struct SolveCase {
    bool right, upper, transpose_a, unit_diagonal;
    int order, systems, batch_count = 1;
    float alpha = 1;
    Layout a = {}, b = {};
    bool captured = false;
};

// Multiplies the solution back: unlike the error in X, the residual does not grow with the condition of A.
inline bool check(const SolveCase & test, std::mt19937 & random) {
    const int order = test.order, m = test.right ? test.systems : order, n = test.right ? order : test.systems;
    Batch a(Type::f32, order, order, test.batch_count, test.a), b(Type::f32, m, n, test.batch_count, test.b);
    std::printf("solve %c%c%c%c %d x %d, batch %d, alpha %g: ", "LR"[test.right], "LU"[test.upper],
                "NT"[test.transpose_a], "NU"[test.unit_diagonal], m, n, test.batch_count, test.alpha);
    const auto stored = [&](int row, int column) {
        return test.alpha != 0 && (row == column ? !test.unit_diagonal : (row < column) == test.upper);
    };
    a.each([&](int entry, int row, int column) {
        if (stored(row, column)) {
            a.format.randomise(a.at(entry, row, column), random);
            // A heavy diagonal keeps the solution finite.
            const float value = a.value(entry, row, column) * (row == column ? 16 : 1 / std::sqrt(order));
            std::memcpy(a.at(entry, row, column), &value, sizeof value);
        }
    });
    if (test.alpha != 0) {
        b.randomise(random);
    }
    const std::vector<double> a_values = a.values(), old = b.values();
    const TriangularSolve call{test.right, test.upper, test.transpose_a, test.unit_diagonal, m, n,
                               test.alpha, a.upload(), b.upload(),       test.batch_count};
    run(test.captured, [&](void * stream) { return triangular_solve(call, stream); });
    b.download();

    const std::vector<double> x = b.values();
    Verdict verdict;
    b.each([&](size_t entry, size_t row, size_t column) {
        const auto op_a = [&](int i, int j) {
            if (test.transpose_a) {
                std::swap(i, j);
            }
            return stored(i, j) ? a_values[(entry * order + j) * order + i] : i == j;
        };
        double product = 0, magnitude = 0;
        for (int i = 0; i < order; i++) {
            const double term = test.right ? x[(entry * n + i) * m + row] * op_a(i, column)
                                           : op_a(row, i) * x[(entry * n + column) * m + i];
            product += term;
            magnitude += std::abs(term);
        }
        const double wanted = test.alpha == 0 ? 0 : test.alpha * old[(entry * n + column) * m + row];
        verdict.compare(product, wanted, std::isfinite(magnitude) ? sum_tolerance * magnitude : 0, entry, row, column);
    });
    return verdict.finish(b);
}
