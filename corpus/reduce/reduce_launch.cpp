#include <algorithm>

#include "corpus/reduce/plain_values.h"
#include "corpus/reduce/reduce.h"
#include "corpus/reduce/window.h"
#include "generator/ir/layout.h"
#include "generator/launch/contents.h"

namespace warpdiff {
namespace {

constexpr uint32_t kWindowsOfBlocks = 8;
constexpr uint32_t kMostWindowsOfThreads = 16;
constexpr auto kThreadCounts = std::to_array<uint32_t>({128, 32, 8, 2, 1});
constexpr size_t kFewValues = 64;
constexpr size_t kMostValuesSimplified = 12;

class LaunchReduction {
 public:
  LaunchReduction(Program failing, const StillFails& still_fails, const ReductionLimits& limits)
      : best_(std::move(failing)), still_fails_(still_fails), limits_(limits) {}

  Program run() && {
    // A crash, or a value that is always wrong, needs no search.
    if (best_.shape.threads() > 1) take_first_failing({window_of(best_, 0, {})});
    while (best_.shape.blocks > best_.shape.cluster && (keep_some_blocks(kWindowsOfBlocks) || keep_some_blocks(2))) {
    }
    for (const uint32_t count : kThreadCounts) keep_threads(count);
    write_out_fills(best_, kFewValues);
    if (best_.shape.threads() == 1) turn_rows_into_buffers();
    simplify_values();
    return std::move(best_);
  }

 private:
  // The indices of the programs that fail. It stops after the first batch that has any if one is enough.
  std::vector<size_t> failing_among(const std::vector<Program>& programs, bool one_is_enough) {
    std::vector<size_t> failing;
    for (size_t next = 0; next < programs.size() && !limits_.should_stop() && (failing.empty() || !one_is_enough);) {
      std::vector<size_t> indices;
      std::vector<Specimen> batch;
      for (; next < programs.size() && batch.size() < std::max<size_t>(limits_.largest_batch, 1); ++next) {
        if (std::optional<Specimen> specimen = specimen_of(programs[next])) {
          indices.push_back(next);
          batch.push_back(std::move(*specimen));
        }
      }
      if (batch.empty()) break;
      const std::vector<bool> fails = still_fails_(batch);
      for (size_t index = 0; index < batch.size(); ++index) {
        if (fails.at(index)) failing.push_back(indices[index]);
      }
    }
    return failing;
  }

  bool take_first_failing(std::vector<Program> programs) {
    const std::vector<size_t> failing = failing_among(programs, true);
    if (!failing.empty()) best_ = std::move(programs[failing.front()]);
    return !failing.empty();
  }

  // Windows of that shape that cover the launch between them, as far as `most` of them can.
  bool keep_a_window(Shape shape, uint32_t most) {
    const uint32_t last_start = best_.shape.threads() - shape.threads();
    std::vector<Program> windows;
    for (uint32_t start = 0; start < best_.shape.threads() && windows.size() < most; start += shape.threads()) {
      windows.push_back(window_of(best_, std::min(start, last_start), shape));
    }
    return take_first_failing(std::move(windows));
  }

  bool keep_some_blocks(uint32_t windows) {
    Shape fewer = best_.shape;
    fewer.blocks = round_up((fewer.blocks + windows - 1) / windows, fewer.cluster);
    return keep_a_window(fewer, windows);
  }

  void keep_threads(uint32_t count) {
    const uint32_t cluster = best_.shape.cluster;
    if (count < best_.shape.block_size()) keep_a_window({cluster, {count, 1, 1}, cluster}, kMostWindowsOfThreads);
  }

  // The kernel then needs no thread index.
  void turn_rows_into_buffers() {
    Program plain = best_;
    for (Variable& row : plain.globals) {
      if (row.storage != Storage::kRow) continue;
      if (row.fill.seed) row.fill = {.values = initial_values(best_, row)};
      row.storage = Storage::kBuffer;
      row.is_restrict = row.is_restrict && row.is_const;
    }
    if (plain != best_) take_first_failing({std::move(plain)});
  }

  struct Change {
    size_t global;
    size_t position;
    Word value;
  };

  // For each of the first few input values, to 0 and then to 1.
  [[nodiscard]] std::vector<Change> simpler_values() const {
    std::vector<Change> changes;
    for (size_t index = 0; index < best_.globals.size(); ++index) {
      const Variable& global = best_.globals[index];
      const std::vector<Word>& values = global.fill.values;
      if (!is_kernel_parameter(global.storage) || values.size() > kMostValuesSimplified) continue;
      const std::vector<Leaf> leaves = leaves_of(best_, global.type);
      for (size_t position = 0; position < values.size() && changes.size() < 2 * kMostValuesSimplified; ++position) {
        const Word one = constant_one(leaves[position % leaves.size()].type).bits;
        if (values[position] != 0) changes.push_back({index, position, 0});
        if (values[position] != 0 && values[position] != one) changes.push_back({index, position, one});
      }
    }
    return changes;
  }

  static void apply(const Change& change, Program& program) {
    program.globals[change.global].fill.values[change.position] = change.value;
  }

  // Tries each change alone, then as many as possible of those that worked together.
  void simplify_values() {
    const std::vector<Change> changes = simpler_values();
    std::vector<Program> alone(changes.size(), best_);
    for (size_t index = 0; index < changes.size(); ++index) apply(changes[index], alone[index]);

    std::vector<Program> together;  // The most changed first.
    Program changed = best_;
    for (const size_t index : failing_among(alone, false)) {
      const Change& change = changes[index];
      if (changed.globals[change.global].fill.values[change.position] == 0) continue;
      apply(change, changed);
      together.insert(together.begin(), changed);
    }
    if (together.empty()) return;
    best_ = std::move(together.back());
    together.pop_back();
    take_first_failing(std::move(together));
  }

  Program best_;
  const StillFails& still_fails_;
  const ReductionLimits& limits_;
};

}  // namespace

Program reduce_launch(Program failing, const StillFails& still_fails, const ReductionLimits& limits) {
  return LaunchReduction(std::move(failing), still_fails, limits).run();
}

}  // namespace warpdiff
