// mma.sync and wgmma. Floats hold small whole numbers, so every order of summation and every rounding gives one answer.
#include "generator/intrinsics/whole_numbers.h"

namespace warpdiff::intrinsics {
namespace {

constexpr int64_t kLargestFactor = 16;
// Tensor cores keep fewer bits of a sum of fp8 products than a float has.
constexpr int64_t kLargestFp8Sum = 4096;

// The type of a matrix's elements.
struct Element {
  std::string_view name;
  int bits;
  const ops::FloatFormat* format = nullptr;  // Null for integers.

  [[nodiscard]] int in_register() const { return std::max(32 / bits, 1); }
  [[nodiscard]] Scalar register_type() const { return name == "f64" ? kF64 : name.ends_with("f32") ? kF32 : kU32; }
};

constexpr Element kS8 = {"s8", 8};
constexpr Element kUnsigned8 = {"u8", 8};
constexpr Element kS32 = {"s32", 32};
constexpr Element kHalf = {"f16", 16, &ops::kF16};
constexpr Element kBrain = {"bf16", 16, &ops::kBf16};
constexpr Element kTensorFloat = {"tf32", 32, &kSingle};  // Its layout is open, so the operands are floats.
constexpr Element kFloat = {"f32", 32, &kSingle};
constexpr Element kFloat64 = {"f64", 64, &kDouble};
constexpr Element kFp8E4 = {"e4m3", 8, &ops::kE4m3};
constexpr Element kFp8E5 = {"e5m2", 8, &ops::kE5m2};

// D = A * B + C for one warp, which holds m rows of A and C.
struct Product {
  int m, n, k;
  const Element &a, &b, &c;
  int arch;

  [[nodiscard]] int registers(const Element& element, int count) const { return count / 32 / element.in_register(); }
  [[nodiscard]] int a_registers() const { return registers(a, m * k); }
  [[nodiscard]] int b_registers() const { return registers(b, k * n); }
  [[nodiscard]] int c_registers() const { return registers(c, m * n); }
  [[nodiscard]] int64_t largest_sum() const {
    return a.bits == 8 ? kLargestFp8Sum : std::min<int64_t>(exact_limit(*c.format), 1 << 20);
  }
};

int64_t number_in(const Invocation& call, Lane lane, const Element& element, Word bits, int64_t limit) {
  bits &= low_mask(element.bits);
  if (element.format == nullptr)
    return element.name[0] == 's' ? sign_extend(bits, element.bits) : static_cast<int64_t>(bits);
  const std::optional<int64_t> number = whole_number(*element.format, bits, limit);
  call.require(number.has_value(), lane, "an element is no small whole number");
  return number.value_or(0);
}

// A as m rows of k, or B as n. Lane 4g + t holds part t of row g of each block of 8 rows and 4 registers' elements.
// Its registers go down the blocks, then across.
std::vector<int64_t> factor_in_registers(const Invocation& call, Lane first, size_t position, const Element& element,
                                         int rows, int k) {
  std::vector<int64_t> matrix(static_cast<size_t>(rows) * k);
  const int packed = element.in_register();
  for (int at = 0; at < rows * k; ++at) {
    const int row = at / k;
    const int column = at % k;
    const Lane lane = first + row % 8 * 4 + column / packed % 4;
    const Word bits = call.value(position + static_cast<size_t>(row / 8 + column / (4 * packed) * (rows / 8)), lane);
    matrix[at] = number_in(call, lane, element, bits >> (column % packed * element.bits), kLargestFactor);
  }
  return matrix;
}

// Lane 4g + t holds columns 2t and 2t + 1 of row g of each 8x8 block of C, down and then across.
void multiply(Invocation& call, Lane first, const Product& product, const std::vector<int64_t>& b, size_t c_position) {
  const std::vector<int64_t> a = factor_in_registers(call, first, 0, product.a, product.m, product.k);
  const Element& c = product.c;
  call.spend_work(product.m * product.n * product.k / 4);
  for (Lane lane = first; lane < first + kLanesInWarp; ++lane) {
    Word bits = 0;
    for (int index = 0; index < product.m * product.n / 32; ++index) {
      const int row = static_cast<int>(lane - first) / 4 + index / 2 % (product.m / 8) * 8;
      const int column = static_cast<int>(lane - first) % 4 * 2 + index % 2 + index / 2 / (product.m / 8) * 8;
      const int shift = index % c.in_register() * c.bits;
      const int64_t limit = c.format != nullptr ? product.largest_sum() : 0;
      int64_t sum = number_in(call, lane, c, call.value(c_position + index / c.in_register(), lane) >> shift, limit);
      int64_t bound = std::abs(sum);
      for (int inner = 0; inner < product.k; ++inner) {
        const int64_t term = a[row * product.k + inner] * b[column * product.k + inner];
        sum += term;
        bound += std::abs(term);
      }
      // The sign of a zero depends on the rounding, which the manual leaves open.
      call.require(c.format == nullptr || (bound <= limit && sum != 0), lane, "the sum may be inexact, or is zero");
      bits = (shift == 0 ? 0 : bits) | (c.format != nullptr ? bits_of_whole_number(*c.format, sum) : sum) << shift;
      call.give(index / c.in_register(), lane, bits);
    }
  }
}

// A is even and C odd, so no sum is zero.
Parameter factor_parameter(const Element& element, int64_t low, int64_t step) {
  if (element.format == nullptr) return value_of(kU32);
  return packed_whole_numbers(element.register_type(), *element.format, low, step, true);
}

Parameter sum_parameter(const Element& element) {
  Parameter odd = factor_parameter(element, 16, 2);
  if (element.format != nullptr) odd.set_bits |= factor_parameter(element, 16, 1).free_bits ^ odd.free_bits;
  return odd;
}

Row product_row(std::string_view name, const Product& product, int b_registers) {
  Row row = {.name = name_for(name),
             .label = "mma",
             .role = Role::kMatrixProduct,
             .feature = Feature::kTensorCores,
             .needs = {.arch = product.arch}};
  row.results.assign(product.c_registers(), product.c.register_type());
  row.parameters.assign(product.a_registers(), factor_parameter(product.a, 4, 2));
  row.parameters.insert(row.parameters.end(), b_registers, factor_parameter(product.b, 2, 1));
  row.parameters.insert(row.parameters.end(), product.c_registers(), sum_parameter(product.c));
  row.effects.convergence = Group::kWarp;
  return row;
}

std::string braced(int first, int count) {
  return count == 1 ? fmt::format("{{${}}}", first) : fmt::format("${}..{}", first, first + count - 1);
}

void add_mma(Table& table, const Product& product) {
  const std::string shape = fmt::format("m{}n{}k{}", product.m, product.n, product.k);
  const std::string types = fmt::format("{}.{}.{}", product.c.name, product.a.name, product.b.name);
  Row row = product_row(fmt::format("mma.{}.{}", shape, types), product, product.b_registers());
  if (product.a.bits == 8 && product.a.format != nullptr) row.needs.toolkit = 1204;
  const int b_at = product.a_registers();
  const int c_at = b_at + product.b_registers();
  row.run = [=](Invocation& call) {
    call.for_each_warp([&](Lane first) {
      multiply(call, first, product, factor_in_registers(call, first, b_at, product.b, product.n, product.k), c_at);
    });
  };
  std::string factors = fmt::format("{}, {}", braced(0, b_at), braced(b_at, product.b_registers()));
  std::string conversions;
  if (&product.a == &kTensorFloat) {
    conversions = fmt::format(".reg .b32 t<{}>; ", c_at);
    factors = "{";
    for (int index = 0; index < c_at; ++index) {
      conversions += fmt::format("cvt.rna.tf32.f32 t{0}, ${0}; ", index);
      factors += fmt::format("t{}{}", index, index + 1 == c_at ? "}" : index + 1 == b_at ? "}, {" : ", ");
    }
  }
  const std::string text = fmt::format("mma.sync.aligned.{}.row.col.{}.{} $r*, {}, {};", shape, types, product.c.name,
                                       factors, braced(c_at, product.c_registers()));
  add_asm(table, std::move(row), conversions.empty() ? text : fmt::format("{{ {}{} }}", conversions, text));
}

// B lies in blocks of 8 columns and 16 bytes of k, which take 128 bytes each: along k first, then along n.
std::vector<int64_t> factor_in_shared_memory(Invocation& call, Lane first, size_t position, const Product& product) {
  const Region region = call.region(position, first);
  std::vector<uint8_t> bytes(region.bytes);
  for (Lane lane = first; lane < first + kLanesInWarp; ++lane) {
    call.require(call.value(position, lane) == call.value(position, lane - lane % (4 * kLanesInWarp)) &&
                     call.region(position, lane).skipped_bytes == 0,
                 lane, "the lanes' operands differ");
    region.read(call.thread(lane), Access::kAsyncRead, bytes);
  }
  call.spend_work(uint64_t{kLanesInWarp} * region.cells());
  std::vector<int64_t> matrix;
  const size_t size = product.b.bits / 8;
  for (size_t column = 0; column < static_cast<size_t>(product.n); ++column) {
    for (size_t at = 0; at < product.k * size; at += size) {
      const size_t offset = column / 8 * 256 + at / 16 * 128 + column % 8 * 16 + at % 16;
      matrix.push_back(number_in(call, first, product.b, word_at(bytes, offset, size), kLargestFactor));
    }
  }
  return matrix;
}

// One asm statement from the fence to the wait: no C++ may touch the registers in between.
void add_wgmma(Table& table, const Product& product) {
  const std::string shape =
      fmt::format("m64n{}k{}.{}.{}.{}", product.n, product.k, product.c.name, product.a.name, product.b.name);
  Row row = product_row("wgmma." + shape, product, 0);
  row.label = "wgmma";
  row.feature = Feature::kWgmma;
  row.needs.is_specific = true;
  row.effects.convergence = Group::kWarpGroup;
  const int c_at = product.a_registers();
  const size_t b_at = row.parameters.size();
  const Parameter numbers = factor_parameter(product.b, 2, 1);
  Parameter& b = row.parameters.emplace_back(reading(kShared, product.n * 32));
  b.alignment = 128;
  b.free_bits = numbers.free_bits;
  b.set_bits = numbers.set_bits;
  row.run = [=](Invocation& call) {
    call.for_each_warp(
        [&](Lane first) { multiply(call, first, product, factor_in_shared_memory(call, first, b_at, product), c_at); });
  };
  std::vector<std::string> body;
  std::string sums;
  std::string constraints;
  for (size_t index = 0; index < row.results.size(); ++index) {
    body.push_back(fmt::format("r{} = p{};", index, c_at + index));
    sums += fmt::format("{}%{}", index == 0 ? "" : ", ", index);
    constraints += fmt::format(R"({}"+{}"(r{}))", index == 0 ? "" : ", ", row.results[0] == kF32 ? 'f' : 'r', index);
  }
  const size_t next = row.results.size();
  const std::string_view options = product.a.format == nullptr ? "" : product.a.bits == 16 ? ", 1, 1, 0" : ", 1, 1";
  body.insert(
      body.end(),
      {fmt::format(
           "unsigned long long descriptor = (__cvta_generic_to_shared(p{}) & 0x3ffff) >> 4 | 8ull << 16 | 16ull << 32;",
           b_at),
       R"(asm volatile("wgmma.fence.sync.aligned;")",
       fmt::format(R"(    "wgmma.mma_async.sync.aligned.{} {{{}}}, {{%{}, %{}, %{}, %{}}}, %{}, 1{};")", shape, sums,
                   next, next + 1, next + 2, next + 3, next + 4, options),
       R"(    "wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;")",
       fmt::format(R"(    : {} : "r"(p0), "r"(p1), "r"(p2), "r"(p3), "l"(descriptor) : "memory");)", constraints)});
  add_with_helper(table, std::move(row), body);
}

}  // namespace

void add_matrix_products(Table& table) {
  for (const Product& product : std::initializer_list<Product>{
           {8, 8, 16, kS8, kS8, kS32, 75},
           {8, 8, 16, kUnsigned8, kS8, kS32, 75},
           {16, 8, 16, kS8, kS8, kS32, 80},
           {16, 8, 16, kUnsigned8, kUnsigned8, kS32, 80},
           {16, 8, 32, kS8, kS8, kS32, 80},
           {16, 8, 32, kS8, kUnsigned8, kS32, 80},
           {16, 8, 8, kHalf, kHalf, kFloat, 75},
           {16, 8, 8, kHalf, kHalf, kHalf, 75},
           {16, 8, 16, kHalf, kHalf, kFloat, 80},
           {16, 8, 16, kHalf, kHalf, kHalf, 80},
           {16, 8, 8, kBrain, kBrain, kFloat, 80},
           {16, 8, 16, kBrain, kBrain, kFloat, 80},
           {16, 8, 4, kTensorFloat, kTensorFloat, kFloat, 80},
           {16, 8, 8, kTensorFloat, kTensorFloat, kFloat, 80},
           {16, 8, 32, kFp8E4, kFp8E4, kFloat, 89},
           {16, 8, 32, kFp8E5, kFp8E5, kFloat, 89},
           {16, 8, 32, kFp8E4, kFp8E5, kFloat, 89},
           {8, 8, 4, kFloat64, kFloat64, kFloat64, 80},
           {16, 8, 4, kFloat64, kFloat64, kFloat64, 90},
           {16, 8, 8, kFloat64, kFloat64, kFloat64, 90},
           {16, 8, 16, kFloat64, kFloat64, kFloat64, 90},
       }) {
    add_mma(table, product);
  }
  for (const Product& product : std::initializer_list<Product>{
           {16, 8, 32, kS8, kS8, kS32, 90},
           {16, 16, 32, kUnsigned8, kUnsigned8, kS32, 90},
           {16, 8, 16, kHalf, kHalf, kFloat, 90},
           {16, 32, 16, kHalf, kHalf, kFloat, 90},
           {16, 16, 16, kHalf, kHalf, kHalf, 90},
           {16, 16, 16, kBrain, kBrain, kFloat, 90},

           {16, 16, 32, kFp8E4, kFp8E5, kFloat, 90},
       }) {
    add_wgmma(table, product);
  }
}

}  // namespace warpdiff::intrinsics
