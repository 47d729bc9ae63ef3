#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace warpdiff {

// The bits of one scalar, zero-extended whatever its sign.
using Word = uint64_t;

enum class Scalar : uint8_t { kBool, kI8, kU8, kI16, kU16, kI32, kU32, kI64, kU64, kF32, kF64 };

struct ScalarInfo {
  Scalar scalar;
  std::string_view name;  // In the text form and in operation names.
  std::string_view cuda;
  int bits;
  bool is_signed;  // Integers only.
  bool is_float;
};

inline constexpr std::array<ScalarInfo, 11> kScalars = {{
    {Scalar::kBool, "bool", "bool", 1, false, false},
    {Scalar::kI8, "i8", "signed char", 8, true, false},
    {Scalar::kU8, "u8", "unsigned char", 8, false, false},
    {Scalar::kI16, "i16", "short", 16, true, false},
    {Scalar::kU16, "u16", "unsigned short", 16, false, false},
    {Scalar::kI32, "i32", "int", 32, true, false},
    {Scalar::kU32, "u32", "unsigned", 32, false, false},
    {Scalar::kI64, "i64", "long long", 64, true, false},
    {Scalar::kU64, "u64", "unsigned long long", 64, false, false},
    {Scalar::kF32, "f32", "float", 32, false, true},
    {Scalar::kF64, "f64", "double", 64, false, true},
}};

inline constexpr std::array<Scalar, 8> kIntegers = {Scalar::kI8,  Scalar::kU8,  Scalar::kI16, Scalar::kU16,
                                                    Scalar::kI32, Scalar::kU32, Scalar::kI64, Scalar::kU64};

constexpr const ScalarInfo& info(Scalar scalar) { return kScalars[static_cast<size_t>(scalar)]; }
constexpr int bits_of(Scalar scalar) { return info(scalar).bits; }
constexpr int bytes_of(Scalar scalar) { return (bits_of(scalar) + 7) / 8; }
constexpr bool is_signed(Scalar scalar) { return info(scalar).is_signed; }
constexpr bool is_float(Scalar scalar) { return info(scalar).is_float; }
constexpr bool is_integer(Scalar scalar) { return scalar != Scalar::kBool && !is_float(scalar); }

constexpr Word low_mask(int bits) { return bits >= 64 ? ~Word{0} : (Word{1} << bits) - 1; }
constexpr Word truncate(Word value, Scalar scalar) { return value & low_mask(bits_of(scalar)); }
constexpr int64_t sign_extend(Word value, int bits) {
  return static_cast<int64_t>(value << (64 - bits)) >> (64 - bits);
}

// The integer that `value` stands for. A u64 above INT64_MAX comes out negative.
constexpr int64_t to_integer(Word value, Scalar scalar) {
  return is_signed(scalar) ? sign_extend(value, bits_of(scalar)) : static_cast<int64_t>(value);
}

constexpr std::optional<Scalar> find_scalar(std::string_view name) {
  for (const ScalarInfo& row : kScalars) {
    if (row.name == name) return row.scalar;
  }
  return std::nullopt;
}

}  // namespace warpdiff
