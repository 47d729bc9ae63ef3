// Atomics on 16 and 128 bits, on floats, on vectors and on pairs of integers.
#include "generator/intrinsics/updates.h"
#include "generator/intrinsics/whole_numbers.h"

namespace warpdiff::intrinsics {
namespace {

// Gives the old bytes as the results, and stores what `change` makes of them and of the values' bytes.
template <typename Change>
void run_raw_atomic(Invocation& call, std::string_view update, Change change) {
  const Row& row = call.row;
  const size_t size = bytes_of(row.parameters[1].value.type);
  const Access access = row.commutes && !call.keeps_results ? call.atomic_access(update) : Access::kWrite;
  call.lanes.for_each([&](Lane lane) {
    Bytes32 values = {};
    for (size_t position = 1;
         row.parameter(position).kind == Parameter::Kind::kValue && position < row.parameters.size(); ++position) {
      put_word(values, (position - 1) * size, size, call.value(position, lane));
    }
    const Region region = call.region(0, lane);
    Bytes32 held = {};
    region.read(call.thread(lane), access, held);
    for (size_t index = 0; index < row.results.size(); ++index)
      call.give(index, lane, word_at(held, index * size, size));
    change(std::span(held).first(region.bytes), values, lane);
    region.overwrite(held);
  });
}

Row raw_row(std::string_view opcode, Target needs, Spaces spaces, Parameter value, size_t count) {
  Row row = {.name = name_for(opcode),
             .label = "wide atomic",
             .role = Role::kRawAtomic,
             .feature = Feature::kWideAtomics,
             .needs = needs,
             .parameters = {updating(spaces, count * bytes_of(value.value.type))}};
  row.parameters.resize(1 + count, value);
  if (!opcode.starts_with("red")) row.results.assign(count, value.value.type);
  return row;
}

// No number is negative, so no partial sum is larger than the last.
Row float_row(std::string_view opcode, Target needs, Spaces spaces, const ops::FloatFormat& format, Scalar type,
              size_t count) {
  Row row = raw_row(opcode, needs, spaces, packed_whole_numbers(type, format, 2, 1, false), count);
  row.label = "float atomic";
  row.commutes = true;
  const bool is_max = opcode.find("max") != std::string_view::npos;
  row.run = [&format, is_max, update = fmt::format("{} {}", is_max ? "max" : "add", format.name)](Invocation& call) {
    run_raw_atomic(call, update, [&](std::span<uint8_t> held, const Bytes32& values, Lane lane) {
      const size_t size = format.bits / 8;
      for (size_t at = 0; at < held.size(); at += size) {
        const int64_t old = whole_number(format, word_at(held, at, size), exact_limit(format)).value_or(-1);
        const int64_t more = whole_number(format, word_at(values, at, size), exact_limit(format)).value_or(-1);
        const int64_t result = is_max ? std::max(old, more) : old + more;
        call.require(old >= 0 && more >= 0 && result <= exact_limit(format), lane, "the sum may depend on its order");
        put_word(held, at, size, bits_of_whole_number(format, result));
      }
    });
  };
  return row;
}

void add_float_instruction(Table& table, std::string_view opcode, int arch, const ops::FloatFormat& format, Scalar type,
                           size_t count = 1) {
  const auto names = [&](std::string_view part) { return opcode.find(part) != std::string_view::npos; };
  const Spaces spaces = names("global") ? kGlobal : names("shared") ? kShared : kSharedOrGlobal;
  Row row = float_row(opcode, {.arch = arch, .toolkit = count > 1 ? 1201 : 0}, spaces, format, type, count);
  const std::string policy = names("cache_hint") ? take_policy(row) : "";
  const std::string text =
      fmt::format("{} {}[$0], $1..{}{};", opcode, row.results.empty() ? "" : "$r*, ", count, policy);
  add_asm(table, std::move(row), text);
}

void add_float_function(Table& table, const ops::FloatFormat& format, Scalar type) {
  Row row = float_row(fmt::format("atomic_add_{}", format.name), {.arch = 60}, kShared, format, type, 1);
  row.parameters[0] = typed(row.parameters[0], type);
  row.cuda = "atomicAdd($0, $1)";
  add(table, std::move(row));
}

// The first half of the values is compared, if there are two.
void add_swap(Table& table, std::string_view opcode, Target needs, Scalar type, size_t count, std::string_view text) {
  Row row = raw_row(opcode, needs, kSharedOrGlobal, value_of(type), count);
  const bool compares = opcode.find("cas") != std::string_view::npos;
  if (compares) row.parameters.resize(1 + 2 * count, value_of(type));
  row.run = [compares](Invocation& call) {
    run_raw_atomic(call, "", [&](std::span<uint8_t> held, const Bytes32& values, Lane) {
      if (compares && !std::equal(held.begin(), held.end(), values.begin())) return;
      std::copy_n(values.begin() + (compares ? std::ssize(held) : 0), held.size(), held.begin());
    });
  };
  add_asm(table, std::move(row), text);
}

// What competing threads get back depends on their order. But if each adds new^2 - old^2 to a second integer, those
// terms cancel in any order, so the sum checks the results.
void add_audited(Table& table, const Update& update, Scalar type) {
  const size_t size = bytes_of(type);
  Row row = raw_row(fmt::format("audited.{}.{}", update.name, info(type).name), {}, kSharedOrGlobal, value_of(type), 1);
  row.label = "atomic";
  row.results.clear();
  row.parameters[0] = typed(updating(kSharedOrGlobal, 2 * size), type);
  row.commutes = true;
  row.run = [&update, type, size](Invocation& call) {
    run_raw_atomic(call, call.row.name, [&](std::span<uint8_t> held, const Bytes32& values, Lane) {
      const Word old = word_at(held, 0, size);
      const Word now = update.apply(type, old, word_at(values, 0, size), 0);
      put_word(held, 0, size, now);
      put_word(held, size, size, word_at(held, size, size) + now * now - old * old);
    });
  };
  const std::string_view bits = info(size == 8 ? kU64 : kU32).cuda;
  add_with_helper(table, std::move(row),
                  {fmt::format("typedef {} T;", info(type).cuda),
                   fmt::format("{} x = p1, old = {}(p0, p1), now = {};", bits, update.cuda, update.formula),
                   fmt::format("atomicAdd(({}*)p0 + 1, now * now - old * old);", bits)});
}

}  // namespace

void add_raw_atomics(Table& table) {
  using ops::kBf16;
  using ops::kF16;
  add_float_function(table, kSingle, kF32);
  add_float_function(table, kDouble, kF64);
  add_float_instruction(table, "atom.add.f32", 70, kSingle, kU32);
  add_float_instruction(table, "red.global.add.f32", 70, kSingle, kU32);
  add_float_instruction(table, "red.shared.add.f32", 70, kSingle, kU32);
  add_float_instruction(table, "atom.global.add.f64", 70, kDouble, kU64);
  add_float_instruction(table, "atom.shared.add.f64", 70, kDouble, kU64);
  add_float_instruction(table, "red.add.f64", 70, kDouble, kU64);
  add_float_instruction(table, "atom.add.noftz.f16", 70, kF16, kU16);
  add_float_instruction(table, "red.shared.add.noftz.f16", 70, kF16, kU16);
  add_float_instruction(table, "red.global.add.noftz.f16", 70, kF16, kU16);
  add_float_instruction(table, "atom.add.noftz.f16x2", 70, kF16, kU32);
  add_float_instruction(table, "atom.shared.add.noftz.f16x2", 70, kF16, kU32);
  add_float_instruction(table, "red.global.add.noftz.f16x2", 70, kF16, kU32);
  add_float_instruction(table, "atom.add.noftz.bf16", 90, kBf16, kU16);
  add_float_instruction(table, "atom.global.add.noftz.bf16", 90, kBf16, kU16);
  add_float_instruction(table, "red.add.noftz.bf16x2", 90, kBf16, kU32);
  add_float_instruction(table, "atom.shared.add.noftz.bf16x2", 90, kBf16, kU32);
  add_float_instruction(table, "atom.global.add.v2.f32", 90, kSingle, kU32, 2);
  add_float_instruction(table, "atom.global.add.v4.f32", 90, kSingle, kU32, 4);
  add_float_instruction(table, "red.global.add.v4.f32", 90, kSingle, kU32, 4);
  add_float_instruction(table, "atom.global.add.noftz.v2.f16", 90, kF16, kU16, 2);
  add_float_instruction(table, "atom.global.max.noftz.v4.bf16", 90, kBf16, kU16, 4);
  add_float_instruction(table, "red.global.add.noftz.v8.f16", 90, kF16, kU16, 8);
  add_float_instruction(table, "atom.global.max.noftz.v2.f16x2", 90, kF16, kU32, 2);
  add_float_instruction(table, "red.global.add.noftz.v4.bf16x2", 90, kBf16, kU32, 4);
  add_float_instruction(table, "atom.global.add.L2::cache_hint.f32", 80, kSingle, kU32);
  add_float_instruction(table, "red.global.add.noftz.L2::cache_hint.f16x2", 80, kF16, kU32);
  add_float_instruction(table, "red.global.add.L2::cache_hint.v2.f32", 90, kSingle, kU32, 2);

  for (const Update& update : all_updates()) {
    if (!update.commutes || update.formula.empty()) continue;
    for (const Scalar type : update.types) {
      // These atomics start from zero, which some updates never leave.
      if (update.apply(type, 0, 1, 0) != 0 || update.apply(type, 0, ~Word{0}, 0) != 0) add_audited(table, update, type);
    }
  }

  constexpr Target kHasB128 = {.arch = 90, .toolkit = 1203};
  add_swap(table, "atom.cas.b16", kSm70, kU16, 1, "atom.cas.b16 $r0, [$0], $1, $2;");
  add_swap(table, "atom.exch.b128", kHasB128, kU64, 2,
           "{ .reg .b128 d, v; mov.b128 v, $1..2; atom.exch.b128 d, [$0], v; mov.b128 $r*, d; }");
  add_swap(
      table, "atom.cas.b128", kHasB128, kU64, 2,
      "{ .reg .b128 d, c, v; mov.b128 c, $1..2; mov.b128 v, $3..4; atom.cas.b128 d, [$0], c, v; mov.b128 $r*, d; }");
}

}  // namespace warpdiff::intrinsics
