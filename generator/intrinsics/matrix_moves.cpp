// 8x8 matrices of 16-bit elements. Lane 4r + c holds elements 2c and 2c + 1 of row r, and lanes 8m to 8m + 7 give the
// addresses of the rows of matrix m.
#include "generator/intrinsics/table.h"

namespace warpdiff::intrinsics {
namespace {

constexpr Lane kMatrixRows = 8;
constexpr uint32_t kMatrixRowBytes = 16;
using SmallMatrix = std::array<uint8_t, size_t{kMatrixRows} * kMatrixRowBytes>;

// Where the lane's element 0 or 1 lies.
size_t offset_in_matrix(Lane lane, Lane element, bool is_transposed) {
  const size_t row = lane / 4;
  const size_t column = lane % 4 * 2 + element;
  return is_transposed ? column * kMatrixRowBytes + row * 2 : row * kMatrixRowBytes + column * 2;
}

SmallMatrix matrix_in_registers(const Invocation& call, Lane first, size_t position, bool is_transposed) {
  SmallMatrix matrix;
  for (Lane lane = 0; lane < kLanesInWarp; ++lane) {
    for (const Lane element : {0, 1}) {
      put_word(matrix, offset_in_matrix(lane, element, is_transposed), 2,
               call.value(position, first + lane) >> (16 * element));
    }
  }
  return matrix;
}

void give_matrix(Invocation& call, Lane first, size_t result, const SmallMatrix& matrix, bool is_transposed) {
  for (Lane lane = 0; lane < kLanesInWarp; ++lane) {
    const auto at = [&](Lane element) { return word_at(matrix, offset_in_matrix(lane, element, is_transposed), 2); };
    call.give(result, first + lane, at(1) << 16 | at(0));
  }
}

// The manual does not say which lane's access a row is, so it counts as one by each lane.
void move_matrices(Invocation& call, Lane first, size_t count, bool is_store, bool is_transposed) {
  call.spend_work(count * kMatrixRows * kLanesInWarp);
  // The other lanes' addresses go unused, but must be sound.
  for (Lane lane = count * kMatrixRows; lane < kLanesInWarp; ++lane) std::ignore = call.region(0, first + lane);
  const Access access = is_store ? Access::kWrite : Access::kRead;
  for (size_t index = 0; index < count; ++index) {
    SmallMatrix matrix = is_store ? matrix_in_registers(call, first, 1 + index, is_transposed) : SmallMatrix{};
    for (Lane row = 0; row < kMatrixRows; ++row) {
      const Region region = call.region(0, first + index * kMatrixRows + row);
      const auto bytes = std::span(matrix).subspan(size_t{row} * kMatrixRowBytes, kMatrixRowBytes);
      for (Lane lane = 0; lane < kLanesInWarp; ++lane) region.require_unraced(call.thread(first + lane), access);
      is_store ? region.write(call.thread(first), access, bytes) : region.read(call.thread(first), access, bytes);
      region.for_each_history([&](interp::History& history) {
        for (Lane lane = 1; lane < kLanesInWarp; ++lane)
          call.cluster.races.record_beside(history, call.thread(first + lane), access);
      });
    }
    if (!is_store) give_matrix(call, first, index, matrix, is_transposed);
  }
}

Row matrix_row(std::string_view name, Role role, int arch) {
  return {.name = name_for(name),
          .label = role == Role::kMatrixLoad    ? "ldmatrix"
                   : role == Role::kMatrixStore ? "stmatrix"
                                                : "movmatrix",
          .role = role,
          .feature = Feature::kMatrixMoves,
          .needs = {.arch = arch},
          .effects = {.convergence = Group::kWarp}};
}

void add_matrix_move(Table& table, bool is_store, size_t count, bool is_transposed) {
  const std::string_view opcode = is_store ? "stmatrix" : "ldmatrix";
  const std::string shape = fmt::format("x{}{}", count, is_transposed ? ".trans" : "");
  Row row = matrix_row(fmt::format("{}.{}", opcode, shape), is_store ? Role::kMatrixStore : Role::kMatrixLoad,
                       is_store ? 90 : 75);
  row.parameters = {is_store ? writing(kShared, kMatrixRowBytes) : reading(kShared, kMatrixRowBytes)};
  is_store ? row.parameters.resize(1 + count) : row.results.assign(count, kU32);
  row.run = [=](Invocation& call) {
    call.for_each_warp([&](Lane first) { move_matrices(call, first, count, is_store, is_transposed); });
  };
  const std::string registers = is_store ? fmt::format("$1..{}", count) : "$r*";
  const std::string list = count == 1 ? '{' + registers + '}' : registers;
  add_asm(table, std::move(row),
          fmt::format("{}.sync.aligned.m8n8.{}.shared.b16 {};", opcode, shape,
                      is_store ? "[$0], " + list : list + ", [$0]"));
}

}  // namespace

void add_matrix_moves(Table& table) {
  for (const bool is_store : {false, true}) {
    for (const bool is_transposed : {false, true}) {
      for (const size_t count : {1, 2, 4}) add_matrix_move(table, is_store, count, is_transposed);
    }
  }
  Row row = matrix_row("movmatrix", Role::kCollective, 75);
  row.results = {kU32};
  row.parameters = {value_of(kU32)};
  row.run = [](Invocation& call) {
    call.for_each_warp(
        [&](Lane first) { give_matrix(call, first, 0, matrix_in_registers(call, first, 0, false), true); });
  };
  add_asm(table, std::move(row), "movmatrix.sync.aligned.m8n8.trans.b16 $r0, $0;");
}

}  // namespace warpdiff::intrinsics
