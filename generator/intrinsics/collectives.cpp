// Shuffles, votes, matches and reductions: what the lanes of a mask do together.
#include "generator/intrinsics/table.h"
#include "generator/ops/bit_fields.h"

namespace warpdiff::intrinsics {
namespace {

// One warp's part of an invocation. Its lanes count from 0.
struct Warp {
  const Invocation& call;
  Lane first;

  [[nodiscard]] Word mask() const { return call.lanes.warp_mask(first / kLanesInWarp); }
  [[nodiscard]] Word value(Lane lane, size_t position = 1) const {
    call.require(lane < kLanesInWarp && (mask() >> lane & 1) != 0, first,
                 "the result needs a lane that does not take part");
    return call.value(position, first + lane);
  }
  [[nodiscard]] Word lanes_with(Word wanted) const {
    Word found = 0;
    for (Word left = mask(); left != 0; left &= left - 1) {
      if (call.value(1, first + std::countr_zero(left)) == wanted) found |= left & -left;
    }
    return found;
  }
};

using LaneResult = std::function<Word(const Warp&, Lane self)>;

Row& add_collective(Table& table, std::string_view family, Scalar result, std::vector<Parameter> values,
                    std::string cuda, LaneResult result_of) {
  const Scalar type = values[0].value.type;
  values.insert(values.begin(), value_of(kU32));
  return add(table, {.name = fmt::format("{}.{}", family, info(type).name),
                     .label = "warp operation",
                     .role = Role::kCollective,
                     .feature = Feature::kWarp,
                     .weight = bits_of(type) == 64 ? 2 : 4,
                     .results = {result},
                     .parameters = std::move(values),
                     .effects = {.convergence = Group::kMaskedWarp},
                     .cuda = std::move(cuda),
                     .run = [result_of = std::move(result_of)](Invocation& call) {
                       call.spend_work(uint64_t{call.lanes.count()} * kLanesInWarp / 2);
                       call.lanes.for_each([&](Lane lane) {
                         call.give(0, lane, result_of({call, lane - lane % kLanesInWarp}, lane % kLanesInWarp));
                       });
                     }});
}

// The last operand says how often the warp is halved, which gives exactly the widths that are defined.
void add_shuffle(Table& table, std::string_view family, Scalar type,
                 Lane (*source_of)(Lane self, Lane argument, Lane width)) {
  const Parameter argument = {.value = {kU32, Domain::range(0, 31), 31}};
  const Parameter halvings = {.value = {kU32, {Domain::Kind::kRange, 0, 4, true}, 1}};
  add_collective(table, family, type, {value_of(type), argument, halvings},
                 fmt::format("__{}_sync($0, $1, $2, 32 >> $3)", family), [=](const Warp& warp, Lane self) {
                   return warp.value(source_of(self, warp.value(self, 2), kLanesInWarp >> warp.value(self, 3)));
                 });
}

void add_shuffles(Table& table, Scalar type) {
  add_shuffle(table, "shfl", type, [](Lane self, Lane lane, Lane width) { return self - self % width + lane % width; });
  add_shuffle(table, "shfl_up", type,
              [](Lane self, Lane delta, Lane width) { return delta <= self % width ? self - delta : self; });
  add_shuffle(table, "shfl_down", type,
              [](Lane self, Lane delta, Lane width) { return self % width + delta < width ? self + delta : self; });
  // A lane can read from an earlier part of the warp, but not from a later one.
  add_shuffle(table, "shfl_xor", type, [](Lane self, Lane flips, Lane width) {
    return (self ^ flips) / width <= self / width ? self ^ flips : self;
  });
}

void add_votes(Table& table) {
  add_collective(table, "ballot", kU32, {value_of(kBool)}, "__ballot_sync($0, $1)",
                 [](const Warp& warp, Lane) { return warp.lanes_with(1); });
  add_collective(table, "any", kBool, {value_of(kBool)}, "(bool)__any_sync($0, $1)",
                 [](const Warp& warp, Lane) -> Word { return warp.lanes_with(1) != 0; });
  add_collective(table, "all", kBool, {value_of(kBool)}, "(bool)__all_sync($0, $1)",
                 [](const Warp& warp, Lane) -> Word { return warp.lanes_with(0) == 0; });
}

void add_matches(Table& table, Scalar type) {
  add_collective(table, "match_any", kU32, {value_of(type)}, "__match_any_sync($0, $1)",
                 [](const Warp& warp, Lane self) { return warp.lanes_with(warp.value(self)); })
      .needs = kSm70;
  Row& all = add_collective(
      table, "match_all", kU32, {value_of(type)}, "match_all($0, $1)",
      [](const Warp& warp, Lane self) { return warp.lanes_with(warp.value(self)) == warp.mask() ? warp.mask() : 0; });
  all.needs = kSm70;
  all.helpers = {ops::device_function(fmt::format("unsigned match_all(unsigned mask, {} value)", info(type).cuda),
                                      {"int same;", "return __match_all_sync(mask, value, &same);"})};
}

void add_reduction(Table& table, std::string_view name, Scalar type) {
  add_collective(table, fmt::format("reduce_{}", name), type, {value_of(type)},
                 fmt::format("__reduce_{}_sync($0, $1)", name),
                 [&step = op_for(name, type)](const Warp& warp, Lane) {
                   Word total = warp.value(std::countr_zero(warp.mask()));
                   for (Word left = warp.mask(); (left &= left - 1) != 0;) {
                     total = step.evaluate({total, warp.value(std::countr_zero(left))});
                   }
                   return total;
                 })
      .needs = kSm80;
}

// Four lanes hold each row of A and each column of B, and a lane gets two neighbouring elements of its row.
void add_small_matrix_product(Table& table, bool a_signed, bool b_signed) {
  const std::string_view a = a_signed ? "s8" : "u8";
  const std::string_view b = b_signed ? "s8" : "u8";
  const std::string family = fmt::format("mma_{}_{}", a, b);
  Row& row = add_collective(
      table, family, kU64, std::vector(4, value_of(kU32)), ops::call_text(family, 5),
      [dot = ops::dot_product(8, a_signed, b_signed, 0)](const Warp& warp, Lane self) {
        Word result = 0;
        for (Lane half = 0; half < 2; ++half) {
          Word sum = warp.value(self, 3 + half);
          for (Lane part = 0; part < 4; ++part) {
            sum = dot({warp.value(self / 4 * 4 + part), warp.value((self % 4 * 2 + half) * 4 + part, 2), sum});
          }
          result |= truncate(sum, kU32) << (32 * half);
        }
        return result;
      });
  row.feature = Feature::kMma;
  row.needs = {.arch = 75};
  row.helpers = {ops::device_function(
      fmt::format("unsigned long long {}(unsigned mask, unsigned a, unsigned b, unsigned c0, unsigned c1)", family),
      {"__syncwarp(mask);",
       fmt::format(
           R"(asm volatile("mma.sync.aligned.m8n8k16.row.col.s32.{}.{}.s32 {{%0, %1}}, {{%2}}, {{%3}}, {{%0, %1}};")",
           a, b),
       R"(             : "+r"(c0), "+r"(c1) : "r"(a), "r"(b));)", "return (unsigned long long)c1 << 32 | c0;"})};
}

}  // namespace

void add_collectives(Table& table) {
  for (const Scalar type : {kU32, kI32, kU64, kF32}) add_shuffles(table, type);
  add_votes(table);
  for (const Scalar type : {kU32, kU64}) add_matches(table, type);
  for (const std::string_view name : {"add", "min", "max", "and", "or", "xor"}) add_reduction(table, name, kU32);
  for (const std::string_view name : {"add", "min", "max"}) add_reduction(table, name, kI32);
  add_small_matrix_product(table, true, true);
  add_small_matrix_product(table, false, false);
  add_small_matrix_product(table, true, false);
}

}  // namespace warpdiff::intrinsics
