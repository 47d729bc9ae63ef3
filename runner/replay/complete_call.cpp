#include "runner/replay/complete_call.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <numeric>

#include "generator/launch/elements.h"
#include "runner/device/data_file.h"

namespace warpdiff {
namespace {

using SpecRole = ArgumentSpec::Role;
using SlotUse = ParameterSlot::Use;

constexpr uint32_t kMostStaticShared = 48 << 10;

double volume_of(const std::array<uint32_t, 3>& extents) {
  return std::accumulate(extents.begin(), extents.end(), 1.0, std::multiplies());
}

// From the table of compute capabilities in the CUDA Programming Guide.
uint32_t most_shared_bytes(Arch arch) {
  if (arch.number < 80) return 64 << 10;
  if (arch.number == 80 || arch.number == 87) return 163 << 10;
  return arch.number >= 90 && arch.number < 120 ? 227 << 10 : 99 << 10;
}

// A kernel does not say how far it reads. Its integers are taken for lengths and strides.
size_t elements_for(const KernelCall& call) {
  constexpr double kLeast = 4096;
  constexpr double kElementsAThread = 32;
  constexpr double kLargestGuess = 1 << 24;
  std::vector<double> lengths = {1, 1};
  for (const ArgumentSpec& spec : call.arguments) {
    for (size_t index = 0; spec.role == SpecRole::kValue && !spec.type.is_float() && index < spec.count; ++index) {
      const auto value =
          static_cast<double>(to_integer(element_of(spec.contents, spec.type.scalar, index), spec.type.scalar));
      if (value * sizeof(float) <= kLargestBuffer) lengths.push_back(value);
    }
  }
  std::ranges::sort(lengths, std::greater());
  const double threads = volume_of(call.grid) * volume_of(call.block);
  double count = std::max({kLeast, threads, lengths[0]});
  for (const double guess : {threads * kElementsAThread, lengths[0] * lengths[1], lengths[0] * volume_of(call.grid)}) {
    if (guess <= kLargestGuess) count = std::max(count, guess);
  }
  return static_cast<size_t>(std::min<double>(count, kLargestBuffer));
}

SpecRole role_for(const ParameterSlot& slot) {
  return !slot.is_written ? SpecRole::kIn : slot.is_read ? SpecRole::kInOut : SpecRole::kOut;
}

ArgumentSpec buffer_for(const ParameterSlot& slot, size_t count) {
  if (!slot.is_read && !slot.is_written) return parse_argument("in:u8:1=0");
  ArgumentSpec spec = {role_for(slot), ElementType::named(slot.type)};
  spec.count = std::min(count, kLargestBuffer / spec.type.bytes());
  // Sums and products of boundary values are mostly NaN, which would agree whatever the code does.
  const bool is_ordinary = spec.type.is_float() || slot.holds_indices;
  if (slot.is_read) spec.fill = is_ordinary ? ArgumentSpec::Fill::kOrdinary : ArgumentSpec::Fill::kBoundaryRich;
  return spec;
}

std::string example_for(const ParameterSlot& slot) {
  const ElementType type = ElementType::named(slot.type);
  const std::vector<std::string_view> values(slot.size / type.bytes(), type.is_float() ? "1"
                                                                       : slot.size == 1 || slot.size > type.bytes()
                                                                           ? "0"
                                                                           : "64");
  return fmt::format("{}={}", slot.type, fmt::join(values, ","));
}

std::string place_of(const ParameterSlot& slot) {
  return fmt::format("parameter {}{}", slot.parameter + 1,
                     slot.offset == 0 ? "" : fmt::format(" at byte {}", slot.offset));
}

// Hands the given arguments to the slots in order. A buffer goes to the next pointer, and a value to the next value.
class ArgumentMatcher {
 public:
  ArgumentMatcher(const KernelCall& call, std::span<const ParameterSlot> slots)
      : slots_(slots), count_(elements_for(call)) {
    std::ranges::remove_copy(call.arguments, std::back_inserter(given_), SpecRole::kSymbol, &ArgumentSpec::role);
    size_t given_bytes = 0;
    size_t used_bytes = 0;
    for (const ArgumentSpec& spec : given_) given_bytes += spec.is_buffer() ? 0 : spec.bytes();
    for (const ParameterSlot& slot : slots) used_bytes += slot.use == SlotUse::kValue ? slot.size : 0;
    gives_unused_ = given_bytes > used_bytes;
  }

  std::vector<ArgumentSpec> match() {
    std::vector<ArgumentSpec> arguments;
    size_t covered = 0;  // Of the slots to come, by a value that spans several.
    for (const ParameterSlot& slot : slots_) {
      if (covered == 0) covered = arguments.emplace_back(argument_for(slot)).passed_bytes();
      if (covered < slot.size) throw misfit(arguments.back(), slot);
      covered -= slot.size;
    }
    if (!given_.empty())
      throw InputError(fmt::format("--arg {}: the kernel has no parameter left for it", given_.front().text()));
    if (!missing_.empty()) {
      throw MissingValues(fmt::format("the file does not tell the value of {}", fmt::join(missing_, ", ")), examples_);
    }
    return arguments;
  }

 private:
  static InputError misfit(const ArgumentSpec& spec, const ParameterSlot& slot) {
    return InputError(fmt::format("--arg {}: {} takes a value of {} bytes, such as {}", spec.text(), place_of(slot),
                                  slot.size, example_for(slot)));
  }

  ArgumentSpec take() {
    ArgumentSpec spec = std::move(given_.front());
    given_.pop_front();
    return spec;
  }

  ArgumentSpec argument_for(const ParameterSlot& slot) {
    const bool has_buffer = !given_.empty() && given_.front().is_buffer();
    if (has_buffer && slot.size == sizeof(void*)) {
      ArgumentSpec spec = take();
      if (spec.role == SpecRole::kAsKernelUses)
        spec.role = slot.use == SlotUse::kPointer && !slot.is_written ? SpecRole::kIn : SpecRole::kInOut;
      return spec;
    }
    if (slot.use == SlotUse::kPointer) return buffer_for(slot, count_);
    if (slot.use == SlotUse::kNone && (!gives_unused_ || given_.empty() || has_buffer))
      return {.type = {Scalar::kU8}, .count = slot.size, .contents = Bytes(slot.size)};
    if (given_.empty()) {
      missing_.push_back(fmt::format("{} ({})", place_of(slot), slot.type));
      examples_.push_back(example_for(slot));
      return parse_argument(examples_.back());
    }
    ArgumentSpec spec = take();
    const auto is_its_own = [&](const ParameterSlot& other) {
      return other.parameter == slot.parameter && other.offset >= slot.offset;
    };
    size_t room = 0;
    for (const ParameterSlot& other : slots_) room += is_its_own(other) ? other.size : 0;
    if (has_buffer || spec.bytes() > room) throw misfit(spec, slot);
    return spec;
  }

  std::span<const ParameterSlot> slots_;
  size_t count_;
  std::deque<ArgumentSpec> given_;
  bool gives_unused_ = false;
  std::vector<std::string> missing_;
  std::vector<std::string> examples_;
};

// k(const T* in, T* out), whatever T is.
bool takes_input_and_output(std::span<const ParameterSlot> slots) {
  const auto may_be_pointer = [](const ParameterSlot& slot) { return slot.size == sizeof(void*) && slot.offset == 0; };
  return slots.size() == 2 && std::ranges::all_of(slots, may_be_pointer) &&
         !(slots[0].is_written && !slots[1].is_written) && slots[1].use != SlotUse::kValue;
}

std::string extents_text(std::span<const uint32_t> extents) {
  while (extents.size() > 1 && extents.back() == 1) extents = extents.first(extents.size() - 1);
  return fmt::to_string(fmt::join(extents, ","));
}

}  // namespace

bool fit_to_parameters(KernelCall& call, std::span<const size_t> parameter_sizes) {
  size_t filled = 0;
  for (ArgumentSpec& spec : call.arguments) {
    if (spec.role == SpecRole::kSymbol) continue;
    spec.is_field = filled > 0;
    filled += spec.passed_bytes();
    if (parameter_sizes.empty() || filled > parameter_sizes.front() || spec.role == SpecRole::kAsKernelUses)
      return false;
    if (filled < parameter_sizes.front()) continue;
    parameter_sizes = parameter_sizes.subspan(1);
    filled = 0;
  }
  return parameter_sizes.empty();
}

KernelCall complete_call(const LaunchFlags& given, const KernelSignature& signature, Arch arch) {
  KernelCall call = parse_kernel_call(given.grid, given.block, given.arguments, given.folder);
  if (given.grid.empty() && signature.cluster) call.grid = *signature.cluster;
  if (given.block.empty() && signature.largest_block && volume_of(*signature.largest_block) < volume_of(call.block))
    call.block = *signature.largest_block;
  if (signature.required_block && given.block.empty()) call.block = *signature.required_block;
  if (signature.required_block && call.block != *signature.required_block) {
    throw InputError(fmt::format("--block {}: the kernel requires --block {}", given.block,
                                 extents_text(*signature.required_block)));
  }
  const uint32_t room = most_shared_bytes(arch) - (signature.has_static_shared ? kMostStaticShared : 0);
  call.dynamic_shared_bytes = given.dynamic_shared_bytes.value_or(signature.has_dynamic_shared ? room : 0);

  std::vector<size_t> sizes;
  for (const ParameterSlot& slot : signature.slots) {
    sizes.resize(slot.parameter + 1);
    sizes.back() += slot.size;
  }
  const bool has_own_buffers = std::ranges::any_of(call.arguments, &ArgumentSpec::is_buffer);
  const auto is_symbol = [](const ArgumentSpec& spec) { return spec.role == SpecRole::kSymbol; };
  if (std::ranges::all_of(call.arguments, is_symbol) && takes_input_and_output(signature.slots)) {
    const size_t count = std::min(elements_for(call), kLargestBuffer / sizeof(uint32_t));
    call.arguments.insert(call.arguments.begin(), {parse_argument(fmt::format("in:u32:{}", count)),
                                                   parse_argument(fmt::format("out:u32:{}", count))});
  }
  if (!fit_to_parameters(call, sizes)) {
    std::vector<ArgumentSpec> arguments = ArgumentMatcher(call, signature.slots).match();
    std::ranges::copy_if(call.arguments, std::back_inserter(arguments), is_symbol);
    call.arguments = std::move(arguments);
    fit_to_parameters(call, sizes);
  }
  if (has_own_buffers && std::ranges::none_of(call.arguments, &ArgumentSpec::is_compared)) {
    throw InputError("--arg: there is nothing to compare; make at least one buffer out: or inout:");
  }
  return call;
}

LaunchFlags flags_of(const KernelCall& call, const std::string& kernel) {
  LaunchFlags flags = {kernel, extents_text(call.grid), extents_text(call.block), call.dynamic_shared_bytes};
  for (const ArgumentSpec& spec : call.arguments) flags.arguments.push_back(spec.text());
  return flags;
}

}  // namespace warpdiff
