#include "generator/launch/contents.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <map>
#include <tuple>

#include "generator/ir/boundary.h"
#include "generator/ir/layout.h"
#include "generator/ir/usage.h"

namespace warpdiff {
namespace {

static_assert(std::endian::native == std::endian::little, "scalars are packed for the GPU as the host holds them");

constexpr uint32_t kRowsInWarp = 32;
constexpr uint64_t kUniformOneIn = 16;
constexpr int kRelatedPercent = 12;
constexpr size_t kFarthestRelative = 8;
constexpr uint32_t kOneNearIn = 16;
constexpr size_t kMostColumnsKept = 256;

Word negated(Word value, Scalar type) { return is_float(type) ? value ^ (Word{1} << (bits_of(type) - 1)) : 0 - value; }

// The values at one position of every row.
class Column {
 public:
  Column(uint64_t seed, Scalar type, size_t position)
      : seed_(seed),
        type_(type),
        position_(position),
        key_(combine(combine(seed, static_cast<Word>(type)), position)) {}

  [[nodiscard]] Word at(uint32_t row) const {
    // Some branches go wrong only when a whole warp takes them.
    const bool uniform = scramble(~key_ + row / kRowsInWarp) % kUniformOneIn == 0;
    if (uniform) row -= row % kRowsInWarp;
    Rng rng(key_ + row);
    if (position_ > 0 && rng.percent(kRelatedPercent)) return truncate(relative(row, rng), type_);
    return boundary_rich(type_, rng);
  }

 private:
  // Independent values are hardly ever equal. Only earlier positions exist whatever the row's length.
  [[nodiscard]] Word relative(uint32_t row, Rng& rng) const {
    const size_t distance = 1 + rng.below(std::min(position_, kFarthestRelative));
    const Word other = Column(seed_, type_, position_ - distance).at(row);
    switch (rng.below(6)) {
      case 0: return other + 1;
      case 1: return other - 1;
      case 2: return negated(other, type_);
      default: return other;
    }
  }

  uint64_t seed_;
  Scalar type_;
  size_t position_;
  uint64_t key_;
};

// Drawing inputs costs a quarter of interpreting, and the same few columns are asked for again and again.
const std::vector<Word>& first_rows(uint32_t rows, uint64_t seed, Scalar type, size_t position) {
  thread_local std::map<std::tuple<uint64_t, Scalar, size_t>, std::vector<Word>> kept;
  if (kept.size() > kMostColumnsKept) kept.clear();
  std::vector<Word>& values = kept[{seed, type, position}];
  const Column column(seed, type, position);
  while (values.size() < rows) values.push_back(column.at(values.size()));
  return values;
}

// Of the rows' values at one position, replaces one in each run of kOneNearIn.
void put_near_values(const Variable& variable, size_t position, size_t row_length, std::vector<Word>& values) {
  Rng rng(combine(*variable.fill.seed, position));
  for (size_t first_row = 0;; first_row += kOneNearIn) {
    const size_t index = (first_row + rng.below(kOneNearIn)) * row_length + position;
    if (index >= values.size()) return;
    const Word centre = rng.pick(variable.fill.near);
    values[index] = truncate(centre + rng.between(-1, 1), variable.type.scalar);
  }
}

uint32_t row_count(const Program& program, const Variable& variable) {
  return variable.storage == Storage::kRow ? program.shape.threads() : 1;
}

Bytes packed_contents(const Program& program, const Variable& variable) {
  return pack(program, variable, initial_values(program, variable));
}

Argument argument_for(const Program& program, const Variable& parameter) {
  Argument argument = {.size = size_of(program, parameter.type) * row_count(program, parameter)};
  const bool by_value = parameter.storage == Storage::kArgument;
  if (!by_value) argument.kind = is_output(parameter) ? Argument::Kind::kOutput : Argument::Kind::kInput;
  if (by_value || parameter.fill != Fill{}) argument.contents = packed_contents(program, parameter);
  return argument;
}

}  // namespace

std::vector<Word> initial_values(const Program& program, const Variable& variable) {
  const std::vector<Leaf> leaves = leaves_of(program, variable.type);
  const uint32_t rows = row_count(program, variable);
  std::vector<Word> values = variable.fill.values;
  values.resize(leaves.size() * rows);
  if (!variable.fill.seed) return values;
  for (size_t position = 0; position < leaves.size(); ++position) {
    if (rows == 1) {
      values[position] = Column(*variable.fill.seed, leaves[position].type, position).at(0);
    } else {
      const std::vector<Word>& column = first_rows(rows, *variable.fill.seed, leaves[position].type, position);
      for (uint32_t row = 0; row < rows; ++row) values[row * leaves.size() + position] = column[row];
    }
    if (!variable.fill.near.empty()) put_near_values(variable, position, leaves.size(), values);
  }
  return values;
}

Bytes pack(const Program& program, const Variable& variable, std::span<const Word> values) {
  const std::vector<Leaf> leaves = leaves_of(program, variable.type);
  const size_t row_bytes = size_of(program, variable.type);
  const size_t size = row_bytes * row_count(program, variable);
  // Each value is written as a whole word. Its zero extension lands on padding, on later leaves or on this slack.
  Bytes bytes(size + sizeof(Word));
  const Word* value = values.data();
  for (size_t row_start = 0; row_start < size; row_start += row_bytes) {
    for (const Leaf& leaf : leaves) std::memcpy(&bytes[row_start + leaf.offset], value++, sizeof(Word));
  }
  bytes.resize(size);
  return bytes;
}

Launch launch_of(const Program& program, ModuleSlot slot) {
  Launch launch = {.kernel = symbol_name(program.kernel.name, slot),
                   .grid = {program.shape.blocks, 1, 1},
                   .block = program.shape.block};
  for (const Variable& global : program.globals) {
    if (is_kernel_parameter(global.storage)) {
      launch.arguments.push_back(argument_for(program, global));
    } else if (global.storage == Storage::kHostConstant) {
      launch.symbols.push_back({symbol_name(global.name, slot), packed_contents(program, global)});
    } else if (global.storage == Storage::kDynamicShared) {
      launch.dynamic_shared_bytes = static_cast<uint32_t>(size_of(program, global.type));
    }
  }
  if (has_children(program)) launch.symbols.push_back({std::string(kLaunchErrorSymbol), Bytes(sizeof(int32_t))});
  return launch;
}

}  // namespace warpdiff
