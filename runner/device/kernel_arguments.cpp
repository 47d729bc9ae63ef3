#include "runner/device/kernel_arguments.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>

#include "generator/input_error.h"
#include "generator/ir/boundary.h"

namespace warpdiff {
namespace {

using ArgumentRole = ArgumentSpec::Role;
using Extents = std::array<uint32_t, 3>;

constexpr size_t kLargestBuffer = size_t{256} << 20;
constexpr uint32_t kLargestBlock = 1024;

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (size_t end = 0; end != std::string_view::npos; text.remove_prefix(end + 1)) {
    end = text.find(separator);
    parts.push_back(text.substr(0, end));
  }
  return parts;
}

template <typename Number, typename... Base>
std::optional<Number> number_in(std::string_view text, Base... base) {
  Number number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base...);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

size_t parse_count(std::string_view text, size_t largest) {
  const size_t count = number_in<size_t>(text).value_or(0);
  if (count == 0 || count > largest) throw InputError(fmt::format("'{}' is not a number from 1 to {}", text, largest));
  return count;
}

Extents parse_shape(std::string_view text, const Extents& largest) {
  const std::vector<std::string_view> parts = split(text, ',');
  Extents shape = {1, 1, 1};
  if (parts.size() > shape.size()) throw InputError("there are at most three dimensions");
  for (size_t axis = 0; axis < parts.size(); ++axis) shape[axis] = parse_count(parts[axis], largest[axis]);
  return shape;
}

Extents parse_grid(std::string_view text) { return parse_shape(text, {INT32_MAX, UINT16_MAX, UINT16_MAX}); }

Extents parse_block(std::string_view text) {
  const Extents block = parse_shape(text, {kLargestBlock, kLargestBlock, 64});
  if (block[0] * block[1] * block[2] <= kLargestBlock) return block;
  throw InputError(fmt::format("a block has at most {} threads", kLargestBlock));
}

Scalar parse_type(std::string_view name) {
  if (const auto type = find_scalar(name)) return *type;
  std::array<std::string_view, kScalars.size()> names;
  std::ranges::transform(kScalars, names.begin(), &ScalarInfo::name);
  throw InputError(fmt::format("unknown type '{}'; the types are {}", name, fmt::join(names, ", ")));
}

Word parse_value(std::string_view text, Scalar type) {
  if (text.starts_with("0x")) {
    const auto bits = number_in<Word>(text.substr(2), 16);
    if (bits && truncate(*bits, type) == *bits) return *bits;
  } else if (type == Scalar::kF32) {
    if (const auto value = number_in<float>(text)) return std::bit_cast<uint32_t>(*value);
  } else if (type == Scalar::kF64) {
    if (const auto value = number_in<double>(text)) return std::bit_cast<Word>(*value);
  } else if (is_signed(type)) {
    const auto value = number_in<int64_t>(text);
    if (value && sign_extend(*value, bits_of(type)) == *value) return truncate(*value, type);
  } else if (const auto value = number_in<Word>(text); value && truncate(*value, type) == *value) {
    return *value;
  }
  throw InputError(fmt::format("'{}' is not a value of type {}", text, info(type).name));
}

ArgumentRole parse_role(std::span<const std::string_view> fields, bool has_values) {
  if (fields.size() == 1 && has_values) return ArgumentRole::kValue;
  if (fields.size() == 3 && fields[0] == "in") return ArgumentRole::kIn;
  if (fields.size() == 3 && fields[0] == "out") return ArgumentRole::kOut;
  if (fields.size() == 3 && fields[0] == "inout") return ArgumentRole::kInOut;
  if (fields.size() == 4 && fields[0] == "symbol" && !fields[1].empty()) return ArgumentRole::kSymbol;
  throw InputError("expected TYPE=VALUE, in:TYPE:COUNT, out:TYPE:COUNT, inout:TYPE:COUNT or symbol:NAME:TYPE:COUNT");
}

ArgumentSpec parse_argument(std::string_view text) {
  const size_t equals = text.find('=');
  const bool has_values = equals != std::string_view::npos;
  const std::vector<std::string_view> fields = split(text.substr(0, equals), ':');
  ArgumentSpec spec = {.role = parse_role(fields, has_values)};
  spec.type = parse_type(spec.role == ArgumentRole::kValue ? fields[0] : fields[fields.size() - 2]);
  if (spec.role == ArgumentRole::kSymbol) spec.symbol = fields[1];
  if (has_values) {
    for (const std::string_view value : split(text.substr(equals + 1), ','))
      spec.values.push_back(parse_value(value, spec.type));
  }
  spec.count = spec.role == ArgumentRole::kValue ? spec.values.size()
                                                 : parse_count(fields.back(), kLargestBuffer / bytes_of(spec.type));
  if (spec.values.size() > spec.count) throw InputError(fmt::format("more than {} values", spec.count));
  return spec;
}

template <typename Result>
Result parse_flag(std::string_view flag, std::string_view text, Result (*parse)(std::string_view)) {
  try {
    return parse(text);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{} {}: {}", flag, text, error.what()));
  }
}

bool is_parameter(const ArgumentSpec& spec) { return spec.role != ArgumentRole::kSymbol; }
bool is_compared(const ArgumentSpec& spec) {
  return spec.role == ArgumentRole::kOut || spec.role == ArgumentRole::kInOut;
}
bool is_drawn(const ArgumentSpec& spec) { return spec.values.empty() && spec.role != ArgumentRole::kOut; }
size_t size_of(const ArgumentSpec& spec) { return spec.count * bytes_of(spec.type); }

Bytes contents_for(const ArgumentSpec& spec, Rng& rng) {
  if (spec.values.empty() && !is_drawn(spec)) return {};
  Bytes contents(size_of(spec));
  const size_t width = bytes_of(spec.type);
  for (size_t index = 0; index < spec.count; ++index) {
    const Word value = is_drawn(spec) ? boundary_rich(spec.type, rng) : spec.values[index % spec.values.size()];
    std::memcpy(&contents[index * width], &value, width);
  }
  return contents;
}

Argument::Kind kind_of(const ArgumentSpec& spec) {
  if (spec.role == ArgumentRole::kValue) return Argument::Kind::kValue;
  return is_compared(spec) ? Argument::Kind::kOutput : Argument::Kind::kInput;
}

bool is_nan(Word bits, Scalar type) {
  if (type == Scalar::kF32) return std::isnan(std::bit_cast<float>(static_cast<uint32_t>(bits)));
  return type == Scalar::kF64 && std::isnan(std::bit_cast<double>(bits));
}

}  // namespace

KernelCall parse_kernel_call(std::string_view grid, std::string_view block, std::span<const std::string> arguments) {
  KernelCall call;
  if (!grid.empty()) call.grid = parse_flag("--grid", grid, parse_grid);
  if (!block.empty()) call.block = parse_flag("--block", block, parse_block);
  std::vector<ArgumentSpec> given;
  for (const std::string& text : arguments) given.push_back(parse_flag("--arg", text, parse_argument));
  if (std::ranges::any_of(given, is_parameter)) call.arguments.clear();
  call.arguments.insert(call.arguments.end(), given.begin(), given.end());
  if (std::ranges::none_of(call.arguments, is_compared)) {
    throw InputError("--arg: there is nothing to compare; make at least one buffer out: or inout:");
  }
  return call;
}

void check_call(const KernelCall& call, std::span<const size_t> parameter_sizes) {
  std::vector<size_t> sizes;
  for (const ArgumentSpec& spec : call.arguments) {
    if (is_parameter(spec)) sizes.push_back(spec.role == ArgumentRole::kValue ? size_of(spec) : sizeof(void*));
  }
  if (std::ranges::equal(sizes, parameter_sizes)) return;
  throw InputError(fmt::format(
      "the kernel's parameters have ({}) bytes, but the call passes ({}); give one --arg for each parameter, such as "
      "in:u32:4096, out:f32:100 or i32=7",
      fmt::join(parameter_sizes, ", "), fmt::join(sizes, ", ")));
}

std::vector<Launch> launches_of(const KernelCall& call, const std::string& kernel, int input_sets) {
  std::vector<Launch> launches(std::ranges::any_of(call.arguments, is_drawn) ? input_sets : 1);
  for (size_t set = 0; set < launches.size(); ++set) {
    Launch& launch = launches[set];
    launch = {
        .kernel = kernel, .grid = call.grid, .block = call.block, .dynamic_shared_bytes = call.dynamic_shared_bytes};
    Rng rng(set);
    for (const ArgumentSpec& spec : call.arguments) {
      if (is_parameter(spec)) {
        launch.arguments.push_back({.kind = kind_of(spec), .size = size_of(spec), .contents = contents_for(spec, rng)});
      } else {
        launch.symbols.push_back({.symbol = spec.symbol, .contents = contents_for(spec, rng)});
      }
    }
  }
  return launches;
}

std::vector<ElementDifference> differing_elements(const KernelCall& call, const Outputs& first, const Outputs& second) {
  std::vector<ElementDifference> differences;
  size_t output = 0;
  for (size_t argument = 0; argument < call.arguments.size(); ++argument) {
    const ArgumentSpec& spec = call.arguments[argument];
    if (!is_compared(spec)) continue;
    for (size_t index = 0; index < spec.count; ++index) {
      const Word a = element_of(first.at(output), spec.type, index);
      const Word b = element_of(second.at(output), spec.type, index);
      if (a != b && !(is_nan(a, spec.type) && is_nan(b, spec.type)))
        differences.push_back({argument, index, spec.type, a, b});
    }
    ++output;
  }
  return differences;
}

}  // namespace warpdiff
