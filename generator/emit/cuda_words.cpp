#include "generator/emit/cuda_words.h"

#include <fmt/format.h>

#include <bit>
#include <cmath>

#include "generator/ir/float_bits.h"
#include "generator/ir/names.h"

namespace warpdiff {
namespace {

constexpr Word kLargestDecimal = 9999;

// Each may be followed by digits, or by "_" and a scalar type.
constexpr auto kSafeWords =
    std::to_array<std::string_view>({"in", "out", "acc", "arg", "buf", "sum", "table", "total"});
// The kernel, and the Bessel functions.
constexpr auto kTakenNames = std::to_array<std::string_view>({kKernelName, "j0", "j1", "y0", "y1"});

bool is_lower(char letter) { return letter >= 'a' && letter <= 'z'; }

std::string_view without_digits(std::string_view name) {
  return name.substr(0, name.find_last_not_of("0123456789") + 1);
}

bool is_safe(std::string_view name) {
  const size_t underscore = name.find('_');
  const bool has_type = underscore != std::string_view::npos && find_scalar(name.substr(underscore + 1));
  const std::string_view stem = has_type ? name.substr(0, underscore) : without_digits(name);
  const bool is_letter = stem.size() == 1 && is_lower(stem[0]);
  return (is_letter || std::ranges::count(kSafeWords, stem) > 0) && std::ranges::count(kTakenNames, name) == 0;
}

std::string in_slot(std::string name, ModuleSlot slot) {
  if (slot.count > 1) name += "_p" + std::to_string(slot.position);
  return name;
}

// Only records start with a capital, so that no variable hides one. T is the template parameter and I a macro of C.
std::string record_name(const Record& record, ModuleSlot slot) {
  if (record.kind == Record::Kind::kVector) return record.name;
  const std::string_view stem = without_digits(record.name);
  const bool is_capitalised = is_letter(stem[0]) && !is_lower(stem[0]) && std::ranges::all_of(stem.substr(1), is_lower);
  const bool keeps_name = is_capitalised && record.name != "T" && record.name != "I";
  return in_slot(keeps_name ? record.name : record.name + "_record", slot);
}

std::string digits(Word value) {
  return value <= kLargestDecimal ? std::to_string(value) : fmt::format("{:#x}", value);
}

// Narrow types come out as int.
std::string integer_literal(Scalar type, Word bits) {
  const int width = std::max(bits_of(type), 32);
  const std::string suffix = width == 64 ? "ll" : "";
  if (!is_signed(type)) return digits(bits) + (bits_of(type) < 32 ? "" : "u") + suffix;
  const int64_t value = to_integer(bits, type);
  if (value >= 0) return digits(bits) + suffix;
  const Word magnitude = 0 - static_cast<Word>(value);
  // The lowest value's magnitude is of another type.
  if (magnitude > low_mask(width - 1)) return fmt::format("(-{}{} - 1)", digits(magnitude - 1), suffix);
  return '-' + digits(magnitude) + suffix;
}

bool is_finite(Scalar type, Word bits) { return std::isfinite(to_real(bits, type)); }

std::string finite_literal(Scalar type, Word bits) {
  std::string text = type == Scalar::kF32 ? fmt::format("{}", std::bit_cast<float>(static_cast<uint32_t>(bits)))
                                          : fmt::format("{}", std::bit_cast<double>(bits));
  if (text.find_first_of(".e") == std::string::npos) text += ".0";
  return type == Scalar::kF32 ? text + 'f' : text;
}

// CUDA's bit casts are not constant expressions. Any NaN will do, since no operation shows a NaN's bits.
std::string non_finite_initialiser(Scalar type, Word bits) {
  const double value = to_real(bits, type);
  const double dividend = std::isnan(value) ? 0 : std::copysign(1, value);
  return finite_literal(type, from_real(dividend, type)) + " / " + finite_literal(type, 0);
}

}  // namespace

std::string cuda_name(std::string_view name) {
  if (is_safe(name)) return std::string(name);
  // An underscore alone could complete one of the compiler's own words, such as __device__.
  return name.starts_with('_') ? fmt::format("u{}_u", name) : fmt::format("{}_", name);
}

std::string cuda_name(std::string_view name, ModuleSlot slot) { return in_slot(cuda_name(name), slot); }

std::string symbol_name(std::string_view name, ModuleSlot slot) {
  return name == kKernelName ? in_slot(std::string(name), slot) : cuda_name(name, slot);
}

std::string cuda_type(const Program& program, const Type& type, ModuleSlot slot) {
  std::string text = type.pointer == Pointer::kConst ? "const " : "";
  if (type.record.empty()) {
    text += info(type.scalar).cuda;
  } else {
    text += record_name(*find_named(program.records, type.record), slot);
  }
  if (type.pointer != Pointer::kNone) text += '*';
  return text;
}

std::string cuda_extents(const Type& type) {
  std::string text;
  for (const uint32_t extent : type.extents) text += fmt::format("[{}]", extent);
  return text;
}

std::string cuda_initialiser(Scalar type, Word bits) {
  if (type == Scalar::kBool) return bits != 0 ? "true" : "false";
  if (is_integer(type)) return integer_literal(type, bits);
  return is_finite(type, bits) ? finite_literal(type, bits) : non_finite_initialiser(type, bits);
}

std::string cuda_literal(Scalar type, Word bits) {
  if (is_integer(type) && bits_of(type) < 32)
    return fmt::format("({}){}", info(type).cuda, integer_literal(type, bits));
  if (!is_float(type) || is_finite(type, bits)) return cuda_initialiser(type, bits);
  return type == Scalar::kF32 ? fmt::format("__uint_as_float({})", integer_literal(Scalar::kU32, bits))
                              : fmt::format("__longlong_as_double({})", integer_literal(Scalar::kI64, bits));
}

}  // namespace warpdiff
