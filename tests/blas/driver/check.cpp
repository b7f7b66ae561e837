// Checks the built-in BLAS on device 0: `check GROUP...`. All groups but `huge` are small enough for an emulator.
#include <climits>
#include <map>
#include <string>

#include "cases.h"

namespace {

std::mt19937 generator;
int failures = 0;

template <class Case> void expect(const Case & test) { failures += !check(test, generator); }

int draw(int low, int high) { return low + generator() % (high - low + 1); }

Layout any_layout() { return {draw(0, 9), draw(0, 7), draw(0, 1) == 1}; }

// Padded to whole 16 bytes, which NVIDIA's widest loads need.
Layout aligned_layout(int rows) { return {-rows & 7}; }

struct {
    Tile tile;
    int parts, most_rows, most_columns;
} forced;

void expect_with(Tile tile, int parts, const GemmCase & test, int most_rows = INT_MAX, int most_columns = INT_MAX) {
    forced = {tile, parts, most_rows, most_columns};
    std::printf("tile %d in %d parts, ", int(tile), parts);
    failures += !check(test, generator, [](const Gemm & call, void * stream) {
        const auto choose = [](const Extent & extent, int, bool) {
            Tiling tiling = split(extent, forced.tile, forced.parts);
            tiling.m = std::min(tiling.m, forced.most_rows);
            tiling.n = std::min(tiling.n, forced.most_columns);
            return tiling;
        };
        return gemm(call, stream, workspaces, choose);
    });
}

// Edges, several steps of the pipeline, a partial step, and k whole and split; with any transposition, or with ggml's.
void ragged_products(Type type, Tile tile, bool is_straight) {
    const int bytes = Format::of(type).size;
    const TileSize size = size_of(tile, bytes);
    const int step = size.step_bytes / bytes;
    for (int variant = 0; variant < 8; variant++) {
        const int m = size.rows + draw(1, 40), n = draw(size.columns / 2, size.columns + 8);
        const int parts = variant < 4 ? 1 : draw(2, 3), k = (variant % 4 + parts - 1) * step + draw(8, step - 1);
        GemmCase test{type, draw(0, 1) ? type : Type::f32, is_straight || variant % 2 == 1,
                      !is_straight && variant / 2 % 2 == 1, m, n, k};
        test.batch_count = size.rows * size.columns > 64 * 64 ? 1 : draw(1, 2);
        test.alpha = -1.25f;
        test.beta = draw(0, 1) * 0.75f;
        const bool aligned = draw(0, 1);
        test.a = aligned ? aligned_layout(test.transpose_a ? k : m) : any_layout();
        test.b = aligned ? aligned_layout(test.transpose_b ? n : k) : any_layout();
        test.c = aligned ? aligned_layout(m) : any_layout();
        expect_with(tile, parts, test);
    }
}

// ggml's usual call, whose sums go to C straight from the registers.
void usual_products(Type type, Tile tile) {
    const int bytes = Format::of(type).size;
    const TileSize size = size_of(tile, bytes);
    const int step = size.step_bytes / bytes;
    // With no edge at all, with each number of steps that has code of its own, and with rows at each alignment.
    for (const int k : {5 * step, 8, 2 * step + 8, step + 4, step + 2, step + 1, 11}) {
        expect_with(tile, 1, GemmCase{type, type, true, false, size.rows, size.columns, k});
    }
    // With edges between the runs of rows; and with a last part that is shorter than one load.
    for (const Type output : {type, Type::f32}) {
        const int m = size.rows + 4 * draw(1, size.rows / 4 - 1), n = size.columns + draw(1, size.columns - 1);
        expect_with(tile, 1, GemmCase{type, output, true, false, m, n, step + 24, 2, -1.25f});
    }
    expect_with(tile, 2, GemmCase{type, type, true, false, size.rows, size.columns / 2, step + 3});
}

void products(Type type) {
    const int bytes = Format::of(type).size;
    for (const Tile tile : all_tiles) {
        const bool has_any = has_kernel(tile, bytes, false), has_straight = bytes == 2 && has_kernel(tile, bytes, true);
        if (has_any) {
            ragged_products(type, tile, false);
            expect_with(tile, 1, GemmCase{type, Type::f32, false, false, 132, 70, 72});
        }
        if (has_straight) {
            ragged_products(type, tile, true);
        }
        if (has_straight || (has_any && bytes == 4)) {
            usual_products(type, tile);
        }
    }
    // C in several pieces, cut either way.
    const Layout indirect{3, 1, true};
    expect_with(Tile::small, 1, GemmCase{type, type, true, false, 150, 70, 40, 2, 2, 1, indirect, {}, indirect}, 64);
    expect_with(Tile::small, 2, GemmCase{type, Type::f32, false, true, 70, 150, 140, 2, 2, 1}, INT_MAX, 64);
    // Five tiles across: more than one band.
    const int step = size_of(Tile::small, bytes).step_bytes / bytes;
    expect_with(Tile::small, 1, GemmCase{type, Type::f32, true, false, 36, 300, step});
    // Each number of threads that may share the parts of one sum, with C upright and on its side.
    for (const int parts : {9, 17, 33, 65}) {
        const Tile tile = bytes == 4 ? Tile::narrow : Tile::tall;
        expect_with(tile, parts, GemmCase{type, type, true, false, draw(1, 9), 5, parts * step - 3, 1, 2, 1});
    }
    // The rule's own choice, for a small C with a long k.
    expect(GemmCase{type, Type::f32, true, false, 10, 40, 4000});
    // Leading dimensions of 1, where both directions look contiguous.
    expect(GemmCase{type, type, false, true, 1, 1, 5 * step});
    expect(GemmCase{type, type, true, false, 5, 3, 1});
}

void solves() {
    for (int variant = 0; variant < 16; variant++) {
        // Each side and triangle gets an order that is split once, one split twice, and two that are not.
        const int orders[] = {draw(1, 16), draw(65, 128), draw(129, 140), draw(17, 64)};
        const int order = orders[(variant + variant / 4) % 4];
        expect(SolveCase{bool(variant & 8), bool(variant & 4), bool(variant & 2), bool(variant & 1), order, draw(1, 70),
                         draw(1, 2), -1.5f, any_layout(), any_layout()});
    }
    // ggml's call.
    expect(SolveCase{true, true, false, false, 128, 65, 2, 1, {0, 0, true}, {0, 0, true}});
}

template <class Call, class Change>
void expect_status(const char * what, Status wanted, Status (*function)(const Call &, void *), Call call,
                   Change change) {
    change(call);
    const Status got = function(call, nullptr);
    std::printf("%s: status %d, wanted %d\n", what, int(got), int(wanted));
    failures += got != wanted;
}

#define EXPECT_STATUS(wanted, function, change) \
    expect_status(#function " with " #change, Status::wanted, function, valid_##function, [](auto & call) { change; })

void rules() {
    for (const Type type : {Type::f32, Type::f16, Type::bf16}) {
        expect(GemmCase{type, type, true, false, 20, 9, 70, 2, 0, 0.5f});
        expect(GemmCase{type, type, true, false, 20, 9, 70, 1, 0, 0});
        expect(GemmCase{type, type, false, false, 20, 9, 0, 1, INFINITY, -2});
    }
    expect(SolveCase{true, true, false, false, 70, 5, 2, 0});

    DeviceMemory memory(1024);
    const Matrices matrix{memory.bytes, false, Type::f32, 4, 0};
    const Gemm valid_builtin_gemm{false, false, 4, 4, 4, 1, 0, matrix, matrix, matrix, 1};
    EXPECT_STATUS(invalid_value, builtin_gemm, call.m = -1);
    EXPECT_STATUS(invalid_value, builtin_gemm, call.n = -1);
    EXPECT_STATUS(invalid_value, builtin_gemm, call.k = -1);
    EXPECT_STATUS(invalid_value, builtin_gemm, call.batch_count = -1);
    EXPECT_STATUS(invalid_value, builtin_gemm, call.a.leading_dimension = 3);
    EXPECT_STATUS(invalid_value, builtin_gemm, call.b.leading_dimension = 3);
    EXPECT_STATUS(invalid_value, builtin_gemm, call.c.leading_dimension = 3);
    EXPECT_STATUS(invalid_value, builtin_gemm, call.transpose_b = true; call.n = 5);
    EXPECT_STATUS(invalid_value, builtin_gemm, call.a.data = nullptr);
    EXPECT_STATUS(invalid_value, builtin_gemm, call.c.data = nullptr);
    EXPECT_STATUS(not_supported, builtin_gemm, call.a.type = Type::f16);
    EXPECT_STATUS(not_supported, builtin_gemm, call.c.type = Type::bf16);
    EXPECT_STATUS(success, builtin_gemm, call.n = 0; call.c.data = nullptr);
    EXPECT_STATUS(success, builtin_gemm, call.alpha = 0; call.a.data = call.b.data = nullptr; call.a.indirect = true);

    const TriangularSolve valid_triangular_solve{true, true, false, false, 4, 4, 1, matrix, matrix, 1};
    EXPECT_STATUS(invalid_value, triangular_solve, call.m = -1);
    EXPECT_STATUS(invalid_value, triangular_solve, call.n = 5);
    EXPECT_STATUS(invalid_value, triangular_solve, call.m = 5);
    EXPECT_STATUS(invalid_value, triangular_solve, call.a.data = nullptr);
    EXPECT_STATUS(not_supported, triangular_solve, call.b.type = Type::f16);
    EXPECT_STATUS(success, triangular_solve, call.batch_count = 0; call.b.data = nullptr);
    MUST(GPU(DeviceSynchronize)());
}

// Neither call gives the same result twice, so work that also ran outside the graph would show.
void graphs() {
    expect(GemmCase{Type::f16, Type::f32, true, false, 70, 40, 72, 2, 1, 1, {0, 0, true}, {}, {}, true});
    expect_with(Tile::narrow, 3, GemmCase{Type::f32, Type::f32, true, false, 70, 9, 96, 2, 1, 1, {}, {}, {}, true});
    expect(SolveCase{true, true, false, false, 70, 9, 2, 1, {0, 0, true}, {0, 0, true}, true});
}

// A split product gives the same bits each time, also while another stream splits one.
void repeats() {
    const int m = 24, n = 12, k = 8192;
    struct Lane {
        Batch a{Type::f16, k, m, 1, {}}, b{Type::f16, k, n, 1, {}}, c{Type::f32, m, n, 1, {}};
        GPU(Stream_t) stream;
        Gemm call;
        std::vector<double> alone;
    } lanes[2];
    failures += choose_tiling({m, n, k, 1, 2, true}, compute_units(), true).parts == 1;
    const auto result = [](Lane & lane) {
        MUST(GPU(StreamSynchronize)(lane.stream));
        lane.c.download();
        return lane.c.values();
    };
    for (Lane & lane : lanes) {
        lane.a.randomise(generator);
        lane.b.randomise(generator);
        lane.call = {true, false, m, n, k, 1, 0, lane.a.upload(), lane.b.upload(), lane.c.upload(), 1};
        MUST(GPU(StreamCreateWithFlags)(&lane.stream, GPU(StreamNonBlocking)));
        MUST(GPU(DeviceSynchronize)());
        MUST(builtin_gemm(lane.call, lane.stream));
        lane.alone = result(lane);
    }
    for (int round = 0; round < 4; round++) {
        for (int call = 0; call < 4; call++) {
            MUST(builtin_gemm(lanes[call % 2].call, lanes[call % 2].stream));
        }
        for (Lane & lane : lanes) {
            const bool same = result(lane) == lane.alone;
            std::printf("round %d gives %s\n", round, same ? "the same" : "another result");
            failures += !same;
        }
    }
}

// Past 32-bit indices and past the limits of a grid. Needs 10 GB on the device.
void huge() {
    const auto spread_over = [](int columns) { return Layout{8, 0, false, (int64_t(9) << 28) / columns / 8 * 8}; };
    for (const bool transpose : {false, true}) {
        // With 72 columns a tile's offsets pass 32 bits too; with 4200 only the tile's own address does.
        for (const int size : {72, 4200}) {
            const int m = transpose ? size : 40, k = transpose ? 80 : size;
            expect(GemmCase{Type::f32, Type::f32, transpose, false, m, 40, k, 1, 1, 0, spread_over(size)});
            expect(GemmCase{Type::f16, Type::f16, false, !transpose, 40, m, k, 1, 1, 0, {}, spread_over(size)});
        }
    }
    expect(GemmCase{Type::bf16, Type::bf16, true, false, 40, 300, 40, 1, 1, 1, {}, {}, spread_over(300)});
    expect(GemmCase{Type::f16, Type::f16, true, false, 8, 4, 8, 300, 1, 1, {}, {}, spread_over(1200)});
    expect(SolveCase{true, true, false, false, 200, 9, 1, 1, spread_over(200)});
    expect(SolveCase{true, false, false, false, 200, 9, 1, 1, {}, spread_over(200)});

    expect(GemmCase{Type::f16, Type::f32, true, false, 3, 2, 5, 140000, 1, 1, {0, 0, true}});
    expect(GemmCase{Type::f32, Type::f32, false, false, 4500000, 2, 3, 1, 1, 1});
    expect(GemmCase{Type::f16, Type::f16, false, false, 17, 17000000, 1});
    expect(SolveCase{true, true, false, false, 3, 2, 140000, 1, {0, 0, true}, {0, 0, true}});
    expect(SolveCase{true, true, false, false, 2, 4500000});
}

}

int main(int count, char ** arguments) {
    const std::map<std::string, void (*)()> groups = {
        {"f32", [] { products(Type::f32); }},
        {"f16", [] { products(Type::f16); }},
        {"bf16", [] { products(Type::bf16); }},
        {"solve", solves},
        {"rules", rules},
        {"graph", graphs},
        {"repeat", repeats},
        {"huge", huge},
    };
    if (count < 2 || !std::all_of(arguments + 1, arguments + count, [&](char * name) { return groups.count(name); })) {
        std::fprintf(stderr, "usage: check {f32|f16|bf16|solve|rules|graph|repeat|huge}...\n");
        return 2;
    }
    std::setvbuf(stdout, nullptr, _IONBF, 0);
    for (int i = 1; i < count; i++) {
        std::seed_seq seed(arguments[i], arguments[i] + std::strlen(arguments[i]));
        generator.seed(seed);
        groups.at(arguments[i])();
    }
    std::printf("%d cases failed\n", failures);
    return failures != 0;
}
