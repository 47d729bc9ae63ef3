#include "runner/device/kernel_call.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "generator/input_error.h"
#include "generator/launch/elements.h"

namespace warpdiff {
namespace {

using Extents = std::array<uint32_t, 3>;
using ArgumentFill = ArgumentSpec::Fill;

constexpr uint32_t kLargestBlock = 1024;

Extents parse_shape(std::string_view text, const Extents& largest) {
  const std::vector<std::string_view> parts = split_at(text, ',');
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

auto parse_flag(std::string_view flag, std::string_view text, const auto& parse) {
  try {
    return parse(text);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{} {}: {}", flag, text, error.what()));
  }
}

Bytes contents_for(const ArgumentSpec& spec, Rng& rng) {
  if (spec.fill == ArgumentFill::kGiven && spec.contents.empty()) return {};
  Bytes contents(spec.bytes());
  const size_t step = spec.fill == ArgumentFill::kGiven ? spec.contents.size() : spec.type.bytes();
  for (size_t at = 0; at < contents.size(); at += step) {
    if (spec.fill == ArgumentFill::kGiven) {
      std::memcpy(&contents[at], spec.contents.data(), std::min(step, contents.size() - at));
      continue;
    }
    const Word value =
        spec.fill == ArgumentFill::kOrdinary ? spec.type.draw_ordinary(rng) : spec.type.draw_boundary_rich(rng);
    std::memcpy(&contents[at], &value, step);
  }
  return contents;
}

Argument::Kind kind_of(const ArgumentSpec& spec) {
  if (!spec.is_buffer()) return Argument::Kind::kValue;
  return spec.is_compared() ? Argument::Kind::kOutput : Argument::Kind::kInput;
}

// One draw of ordinary values is much like another.
size_t input_sets_for(const KernelCall& call) {
  const auto has = [&](ArgumentFill fill) { return std::ranges::count(call.arguments, fill, &ArgumentSpec::fill) > 0; };
  return has(ArgumentFill::kBoundaryRich) ? 8 : has(ArgumentFill::kOrdinary) ? 2 : 1;
}

}  // namespace

KernelCall parse_kernel_call(std::string_view grid, std::string_view block, std::span<const std::string> arguments,
                             const std::filesystem::path& folder) {
  KernelCall call;
  if (!grid.empty()) call.grid = parse_flag("--grid", grid, parse_grid);
  if (!block.empty()) call.block = parse_flag("--block", block, parse_block);
  for (const std::string& text : arguments)
    call.arguments.push_back(
        parse_flag("--arg", text, [&](std::string_view one) { return parse_argument(one, folder); }));
  return call;
}

std::vector<Launch> launches_of(const KernelCall& call, const std::string& kernel) {
  std::vector<Launch> launches(input_sets_for(call));
  for (size_t set = 0; set < launches.size(); ++set) {
    Launch& launch = launches[set];
    launch = {
        .kernel = kernel, .grid = call.grid, .block = call.block, .dynamic_shared_bytes = call.dynamic_shared_bytes};
    Rng rng(set);
    for (const ArgumentSpec& spec : call.arguments) {
      if (spec.role == ArgumentSpec::Role::kSymbol) {
        launch.symbols.push_back({.symbol = spec.symbol, .contents = contents_for(spec, rng)});
      } else {
        launch.arguments.push_back({kind_of(spec), spec.bytes(), contents_for(spec, rng), spec.is_field});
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
    if (!spec.is_compared()) continue;
    const Bytes& ours = first.at(output);
    const Bytes& theirs = second.at(output++);
    if (ours == theirs) continue;
    for (size_t index = 0; index < spec.count; ++index) {
      const Word a = element_of(ours, spec.type.scalar, index);
      const Word b = element_of(theirs, spec.type.scalar, index);
      if (a != b && !(spec.type.is_nan(a) && spec.type.is_nan(b))) differences.push_back({argument, index, a, b});
    }
  }
  return differences;
}

}  // namespace warpdiff
