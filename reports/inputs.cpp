#include "reports/inputs.h"

#include <fmt/format.h>

#include <bit>
#include <cmath>

#include "corpus/record/ordinary.h"
#include "generator/emit/cuda_words.h"
#include "generator/ir/float_bits.h"
#include "generator/ir/layout.h"
#include "generator/launch/contents.h"
#include "generator/launch/output_meaning.h"

namespace warpdiff {
namespace {

constexpr size_t kMostValuesListed = 128;
constexpr size_t kValuesALine = 8;

// The bits follow where they say more.
std::string describe_number(Scalar type, Word bits) {
  if (type == Scalar::kBool) return bits != 0 ? "true" : "false";
  std::string number = is_signed(type) ? std::to_string(to_integer(bits, type)) : std::to_string(bits);
  if (is_float(type)) {
    number = type == Scalar::kF32 ? fmt::format("{}", std::bit_cast<float>(static_cast<uint32_t>(bits)))
                                  : fmt::format("{}", std::bit_cast<double>(bits));
    if (std::isnan(to_real(bits, type))) number = "NaN";
  }
  const bool needs_bits = is_float(type) ? !is_ordinary(type, bits) : !is_near_zero(type, bits);
  return needs_bits ? fmt::format("{} (0x{:0{}x})", number, bits, 2 * bytes_of(type)) : number;
}

std::string values_of(const Program& program, const Variable& input) {
  const std::vector<Word> values = initial_values(program, input);
  if (std::ranges::count(values, Word{0}) == std::ssize(values) && values.size() > 1) return "all 0";
  if (values.size() > kMostValuesListed) return "too many values for here; the reproducer lists them";
  const std::vector<Leaf> leaves = leaves_of(program, input.type);
  std::string text;
  for (size_t index = 0; index < values.size(); ++index) {
    if (index > 0) text += index % kValuesALine == 0 ? ",\n    " : ", ";
    text += describe_number(leaves[index % leaves.size()].type, values[index]);
  }
  return input.type.is_scalar() ? text : '{' + text + '}';
}

}  // namespace

std::string describe_inputs(const Program& program) {
  const Launch launch = launch_of(program);
  const auto [x, y, z] = program.shape.block;
  std::vector<std::string> parameters;
  std::string text;
  for (const Variable& input : program.globals) {
    if (!is_kernel_parameter(input.storage) && input.storage != Storage::kHostConstant) continue;
    if (is_kernel_parameter(input.storage)) parameters.push_back(cuda_name(input.name));
    Type whole = input.type;
    if (input.storage == Storage::kRow) whole.extents.front() *= program.shape.threads();
    text += fmt::format("{} {}{} = {}\n", cuda_type(program, whole, {}), cuda_name(input.name), cuda_extents(whole),
                        values_of(program, input));
  }
  return text + fmt::format("k<<<{}, {}{}>>>({})\n", program.shape.blocks,
                            y * z == 1 ? std::to_string(x) : fmt::format("dim3({}, {}, {})", x, y, z),
                            launch.dynamic_shared_bytes > 0 ? fmt::format(", {}", launch.dynamic_shared_bytes) : "",
                            fmt::join(parameters, ", "));
}

Differences in_own_types(Differences differences, const Program& program) {
  const auto variable_in = [&](const std::string& text) {
    return find_named(program.globals, text.substr(0, text.find('[')));
  };
  const auto number_after = [](const std::string& text, size_t start) {
    return std::strtoull(text.c_str() + start, nullptr, 0);
  };
  for (WrongOutput& wrong : differences.first) {
    const Variable* output = variable_in(wrong.place);
    if (output == nullptr || !is_output(*output) || !wrong.expected.starts_with("0x")) continue;
    const Scalar type = meaning_of(program, *output, number_after(wrong.place, wrong.place.find('[') + 1));
    wrong.expected = describe_number(type, number_after(wrong.expected, 0));
    for (std::string& value : wrong.actual) value = describe_number(type, number_after(value, 0));
    for (std::string& text : wrong.inputs) {
      const Variable* input = variable_in(text);
      const size_t value = text.find('=') + 1;
      if (input != nullptr)
        text.replace(value, std::string::npos, describe_number(input->type.scalar, number_after(text, value)));
    }
  }
  return differences;
}

}  // namespace warpdiff
