#include "corpus/reduce/window.h"

#include "generator/launch/contents.h"

namespace warpdiff {

Program window_of(const Program& program, uint32_t first_row, Shape shape) {
  Program window = program;
  window.shape = shape;
  for (Variable& row : window.globals) {
    const bool stays_seeded = first_row == 0 && row.fill.values.empty();
    if (row.storage != Storage::kRow || row.fill == Fill{} || stays_seeded) continue;
    const std::vector<Word> values = initial_values(program, row);
    const auto width = static_cast<ptrdiff_t>(values.size() / program.shape.threads());
    const auto first = values.begin() + first_row * width;
    row.fill = {.values = {first, first + shape.threads() * width}};
  }
  return window;
}

void write_out_fills(Program& program, size_t most_values) {
  for (Variable& global : program.globals) {
    if (!global.fill.seed) continue;
    std::vector<Word> values = initial_values(program, global);
    if (values.size() <= most_values) global.fill = {.values = std::move(values)};
  }
}

}  // namespace warpdiff
