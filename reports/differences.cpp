#include "reports/differences.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "generator/launch/contents.h"
#include "generator/launch/elements.h"
#include "generator/launch/output_meaning.h"

namespace warpdiff {
namespace {

constexpr size_t kMostShown = 4;

std::vector<std::string> inputs_of_thread(const Program& program, size_t thread) {
  std::vector<std::string> inputs;
  for (const Variable& input : program.globals) {
    if (input.storage != Storage::kRow || !input.is_const || !input.type.record.empty()) continue;
    const std::vector<Word> values = initial_values(program, input);
    const size_t length = input.type.extents.front();
    for (size_t slot = 0; slot < length; ++slot) {
      inputs.push_back(fmt::format("{}[{}]={}", input.name, slot,
                                   describe_value(input.type.scalar, values[thread * length + slot])));
    }
  }
  return inputs;
}

WrongOutput locate(const Program& program, const Variable& output, size_t index) {
  if (output.storage != Storage::kRow) return {fmt::format("{}[{}]", output.name, index)};
  const size_t length = output.type.extents.front();
  const size_t thread = index / length;
  const uint32_t block_size = program.shape.block_size();
  return {fmt::format("{}[{}] of thread {} in block {}", output.name, index % length, thread % block_size,
                      thread / block_size),
          inputs_of_thread(program, thread)};
}

Differences compare(const Program& program, const Outputs& expected, std::span<const BuildOutputs> builds,
                    bool lists_right_ones) {
  Differences differences;
  for (const BuildOutputs& build : builds) differences.builds.push_back(build.build);
  size_t buffer = 0;
  for (const Variable& output : program.globals) {
    if (!is_output(output)) continue;
    const Scalar type = output.type.scalar;
    const size_t count = expected[buffer].size() / bytes_of(type);
    for (size_t index = 0; index < count; ++index) {
      const auto value_in = [&](const Outputs& outputs) { return element_of(outputs[buffer], type, index); };
      const Word right = value_in(expected);
      const auto is_right = [&](const BuildOutputs& build) { return value_in(build.outputs) == right; };
      const bool differs = !std::ranges::all_of(builds, is_right);
      if (differs) ++differences.differing;
      if ((!differs && !lists_right_ones) || differences.first.size() == kMostShown) continue;
      const Scalar meaning = meaning_of(program, output, index);
      WrongOutput& wrong = differences.first.emplace_back(locate(program, output, index));
      wrong.expected = describe_value(meaning, right);
      for (const BuildOutputs& build : builds) wrong.actual.push_back(describe_value(meaning, value_in(build.outputs)));
    }
    differences.compared += count;
    ++buffer;
  }
  return differences;
}

std::string describe_first(const Differences& differences) {
  std::string text;
  for (const WrongOutput& wrong : differences.first) {
    text += wrong.place + "\n";
    if (!wrong.inputs.empty()) text += fmt::format("  inputs: {}\n", fmt::join(wrong.inputs, " "));
    text += fmt::format("  {:<11} {}\n", "interpreter", wrong.expected);
    for (size_t index = 0; index < wrong.actual.size(); ++index) {
      text += fmt::format("  {:<11} {}{}\n", differences.builds[index], wrong.actual[index],
                          wrong.actual[index] == wrong.expected ? "" : "  wrong");
    }
  }
  return text;
}

}  // namespace

std::string describe_value(Scalar type, Word bits) {
  std::string hex = fmt::format("0x{:0{}x}", bits, 2 * bytes_of(type));
  if (type == Scalar::kF32) return fmt::format("{}({})", hex, std::bit_cast<float>(static_cast<uint32_t>(bits)));
  if (type == Scalar::kF64) return fmt::format("{}({})", hex, std::bit_cast<double>(bits));
  return hex;
}

Differences find_differences(const Program& program, const Outputs& expected, std::span<const BuildOutputs> builds) {
  return compare(program, expected, builds, false);
}

std::string describe_differences(const Differences& differences) {
  if (differences.differing == 0) return "";
  return fmt::format("{}{} of {} outputs differ\n", describe_first(differences), differences.differing,
                     differences.compared);
}

std::string describe_differences(const Program& program, const Outputs& expected,
                                 std::span<const BuildOutputs> builds) {
  return describe_differences(find_differences(program, expected, builds));
}

std::string describe_outputs(const Program& program, const Outputs& expected, std::span<const BuildOutputs> builds) {
  const Differences outputs = compare(program, expected, builds, true);
  return fmt::format("{}{} outputs in all\n", describe_first(outputs), outputs.compared);
}

}  // namespace warpdiff
