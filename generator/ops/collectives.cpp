// Operations that a warp or a block does together.
#include "generator/ops/bit_fields.h"

namespace warpdiff::ops {
namespace {

using Threads = std::span<const std::optional<Operands>>;
using Result = std::optional<Word>;
using GroupEvaluator = std::function<Result(Threads, size_t)>;

constexpr size_t kWarpSize = 32;
constexpr Operand kMask = {kU32};

Op& add_collective(Rows& rows, const Traits& traits, std::string_view family, Scalar result,
                   std::vector<Operand> operands, std::string cuda, GroupEvaluator evaluate) {
  const bool is_block = traits.feature == Feature::kCountingBarriers;
  const Scalar type = operands[is_block ? 0 : 1].type;
  Op& op = add_row(rows, traits, family, type, result, std::move(operands), std::move(cuda), nullptr);
  op.group = is_block ? Group::kBlock : Group::kWarp;
  op.evaluate_group = std::move(evaluate);
  return op;
}

// The lanes that take part and whose value operand passes the test.
template <typename Test>
Word lanes_where(Threads threads, Test test) {
  Word mask = 0;
  for (size_t lane = 0; lane < threads.size(); ++lane) {
    if (threads[lane] && test((*threads[lane])[1])) mask |= Word{1} << lane;
  }
  return mask;
}

Word lanes_with(Threads threads, Word value) {
  return lanes_where(threads, [value](Word other) { return other == value; });
}
Word lanes_without(Threads threads, Word value) {
  return lanes_where(threads, [value](Word other) { return other != value; });
}

// The last operand says how often the warp is halved, which gives exactly the widths that are defined.
void add_shuffle(Rows& rows, std::string_view family, Scalar type,
                 size_t (*source_of)(size_t self, size_t argument, size_t width)) {
  const std::vector<Operand> operands = {
      kMask, {type}, {kU32, Domain::range(0, 31), 31}, {kU32, {Domain::Kind::kRange, 0, 4, true}, 1}};
  add_collective(rows, {Feature::kWarp, bits_of(type) == 32 ? 4 : 2}, family, type, operands,
                 join({"__", family, "_sync($0, $1, $2, 32 >> $3)"}), [=](Threads threads, size_t self) -> Result {
                   const Operands& own = *threads[self];
                   const size_t source = source_of(self, own[2], kWarpSize >> std::min<Word>(own[3], 5));
                   if (source >= threads.size() || !threads[source]) return std::nullopt;
                   return (*threads[source])[1];
                 });
}

void add_shuffles(Rows& rows, Scalar type) {
  add_shuffle(rows, "shfl", type,
              [](size_t self, size_t lane, size_t width) { return self - self % width + lane % width; });
  add_shuffle(rows, "shfl_up", type,
              [](size_t self, size_t delta, size_t width) { return delta <= self % width ? self - delta : self; });
  add_shuffle(rows, "shfl_down", type, [](size_t self, size_t delta, size_t width) {
    return self % width + delta < width ? self + delta : self;
  });
  // A lane can read from an earlier part of the warp, but not from a later one.
  add_shuffle(rows, "shfl_xor", type, [](size_t self, size_t flips, size_t width) {
    return (self ^ flips) / width <= self / width ? self ^ flips : self;
  });
}

void add_votes(Rows& rows) {
  const Traits traits = {Feature::kWarp, 4};
  const std::vector<Operand> operands = {kMask, {kBool}};
  add_collective(rows, traits, "ballot", kU32, operands, "__ballot_sync($0, $1)",
                 [](Threads threads, size_t) { return lanes_with(threads, 1); });
  add_collective(rows, traits, "any", kBool, operands, "(bool)__any_sync($0, $1)",
                 [](Threads threads, size_t) -> Word { return lanes_with(threads, 1) != 0; });
  add_collective(rows, traits, "all", kBool, operands, "(bool)__all_sync($0, $1)",
                 [](Threads threads, size_t) -> Word { return lanes_with(threads, 0) == 0; });
}

void add_matches(Rows& rows, Scalar type) {
  const Traits traits = {Feature::kWarp, 2, {.arch = 70}};
  add_collective(rows, traits, "match_any", kU32, {kMask, {type}}, "__match_any_sync($0, $1)",
                 [](Threads threads, size_t self) { return lanes_with(threads, (*threads[self])[1]); });
  Op& all = add_collective(rows, traits, "match_all", kU32, {kMask, {type}}, "match_all($0, $1)",
                           [](Threads threads, size_t self) {
                             const Word own = (*threads[self])[1];
                             return lanes_without(threads, own) == 0 ? lanes_with(threads, own) : 0;
                           });
  all.helpers = {device_function(join({"unsigned match_all(unsigned mask, ", info(type).cuda, " value)"}),
                                 {"int same;", "return __match_all_sync(mask, value, &same);"})};
}

void add_reduction(Rows& rows, std::string_view name, Scalar type) {
  const std::string family = join({"reduce_", name});
  add_collective(rows, {Feature::kWarp, 2, {.arch = 80}}, family, type, {kMask, {type}},
                 join({"__", family, "_sync($0, $1)"}),
                 [step = op_evaluator(rows, join({name, ".", info(type).name}))](Threads threads, size_t) {
                   Result total;
                   for (const std::optional<Operands>& thread : threads) {
                     if (thread) total = total ? step({*total, (*thread)[1]}) : (*thread)[1];
                   }
                   return total;
                 });
}

// Four lanes hold each row of A and each column of B, and a lane gets two neighbouring elements of its row.
Result matrix_product(Threads threads, size_t self, const Evaluator& add_dot_product) {
  if (lanes_where(threads, [](Word) { return true; }) != low_mask(kWarpSize)) return std::nullopt;
  Word result = 0;
  for (size_t half = 0; half < 2; ++half) {
    const size_t column = self % 4 * 2 + half;
    Word sum = (*threads[self])[3 + half];
    for (size_t part = 0; part < 4; ++part) {
      sum = add_dot_product({(*threads[self / 4 * 4 + part])[1], (*threads[column * 4 + part])[2], sum});
    }
    result |= truncate(sum, kU32) << (32 * half);
  }
  return result;
}

void add_matrix_product(Rows& rows, bool a_signed, bool b_signed) {
  const std::string_view a = a_signed ? "s8" : "u8";
  const std::string_view b = b_signed ? "s8" : "u8";
  const std::string family = join({"mma_", a, "_", b});
  Op& op =
      add_collective(rows, {Feature::kMma, 1, {.arch = 75}}, family, kU64, {kMask, {kU32}, {kU32}, {kU32}, {kU32}},
                     call_text(family, 5), [dot = dot_product(8, a_signed, b_signed, 0)](Threads threads, size_t self) {
                       return matrix_product(threads, self, dot);
                     });
  op.helpers = {device_function(
      join({"unsigned long long ", family, "(unsigned mask, unsigned a, unsigned b, unsigned c0, unsigned c1)"}),
      {"__syncwarp(mask);",
       join({"asm volatile(\"mma.sync.aligned.m8n8k16.row.col.s32.", a, ".", b,
             ".s32 {%0, %1}, {%2}, {%3}, {%0, %1};\""}),
       R"(             : "+r"(c0), "+r"(c1) : "r"(a), "r"(b));)", "return (unsigned long long)c1 << 32 | c0;"})};
}

Word count_with(Threads threads, Word value) {
  return std::ranges::count_if(threads, [value](const auto& thread) { return thread && (*thread)[0] == value; });
}

void add_counting_barriers(Rows& rows) {
  const Traits traits = {Feature::kCountingBarriers, 2};
  add_collective(rows, traits, "syncthreads_count", kI32, {{kBool}}, "__syncthreads_count($0)",
                 [](Threads threads, size_t) { return count_with(threads, 1); });
  add_collective(rows, traits, "syncthreads_and", kBool, {{kBool}}, "(bool)__syncthreads_and($0)",
                 [](Threads threads, size_t) -> Word { return count_with(threads, 0) == 0; });
  add_collective(rows, traits, "syncthreads_or", kBool, {{kBool}}, "(bool)__syncthreads_or($0)",
                 [](Threads threads, size_t) -> Word { return count_with(threads, 1) != 0; });
}

}  // namespace

void add_collectives(Rows& rows) {
  for (const Scalar type : {kI32, kU32, kU64, kF32}) add_shuffles(rows, type);
  add_votes(rows);
  for (const Scalar type : {kU32, kU64}) add_matches(rows, type);
  for (const std::string_view name : {"add", "min", "max"}) add_reduction(rows, name, kI32);
  for (const std::string_view name : {"add", "min", "max", "and", "or", "xor"}) add_reduction(rows, name, kU32);
  add_matrix_product(rows, true, true);
  add_matrix_product(rows, false, false);
  add_matrix_product(rows, true, false);
  add_counting_barriers(rows);
}

}  // namespace warpdiff::ops
