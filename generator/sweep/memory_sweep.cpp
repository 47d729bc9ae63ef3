#include "generator/sweep/memory_sweep.h"

#include "generator/ir/build.h"
#include "generator/ir/usage.h"
#include "generator/sweep/draft.h"
#include "generator/sweep/memory_access.h"
#include "generator/sweep/walk_order.h"

namespace warpdiff {
namespace memory_sweep {
namespace {

using enum Scalar;

enum class Overlap : uint8_t { kSameStart, kShifted, kAdjacent, kAtRunTime };
enum class Between : uint8_t { kNothing, kAtomic, kBarrier, kCall, kReturn, kBranch, kLoop };

constexpr uint64_t kOverlaps = 4;
constexpr uint64_t kBetweens = 7;
constexpr uint64_t kSpaces = 3;
constexpr uint64_t kPairs = 2 * kAccessKinds * 2 * kAccessKinds * kSpaces * kOverlaps * kBetweens;
constexpr uint64_t kPairsInKernel = 14;
constexpr uint64_t kMemoryStream = 0x3e30;  // Keeps these draws apart from those of other kernels of the same index.
constexpr Shape kMemoryShape = {.blocks = 8, .block = {64, 1, 1}};

Expr u32(Word value) { return constant(kU32, value); }

Expr mixed_into(const Expr& digest, const Expr& value) {
  return binary("add", binary("mul", digest, constant(kU64, 33)), convert(value, kU64));
}

class PairWriter {
 public:
  PairWriter(Draft& draft, const GenerationOptions& options, uint64_t number)
      : draft_(draft),
        options_(options),
        rng_(draft.rng),
        number_(number),
        name_('_' + std::to_string(draft.program.kernel.body.size())) {}

  void write() {
    const auto space = static_cast<Space>(take(kSpaces));
    const auto between = static_cast<Between>(take(kBetweens));
    OwnBytes own = declare_bytes(space);
    Function& kernel = draft_.program.kernel;
    const Writer in_kernel = {kernel, &kernel.body, [&](Scalar type) { return draw_value(type); }};
    Expr digest = between == Between::kReturn ? call_with_return(own) : write_accesses(in_kernel, own, between);
    for (uint32_t index = 0; space != Space::kGlobal && index < elements_in(own); ++index)
      digest = mixed_into(digest, element(own.array, index));
    draft_.store(std::move(digest));
    if (rng_.percent(15) && space != Space::kGlobal) write_union(in_kernel, own, between);
  }

 private:
  uint64_t take(uint64_t count) { return std::exchange(number_, number_ / count) % count; }
  static uint32_t elements_in(const OwnBytes& own) { return own.size / bytes_of(own.array.type.scalar); }

  // Constants and repeats are what forwarding and merging look for.
  Expr draw_value(Scalar type) {
    return rng_.percent(25) ? constant(type, rng_.pick<Word>({0, ~Word{0}, rng_.next()})) : draft_.input(type);
  }

  OwnBytes declare_bytes(Space space) {
    const Scalar type = rng_.pick({kU32, kU32, kU32, kI32, kU64, kU64, kU16, kI16});
    const uint32_t size = type == kU64 || (space == Space::kGlobal && rng_.percent(50)) ? 32 : 16;
    Variable array = {.name = "x" + name_, .type = array_of({type}, size / bytes_of(type)), .alignment = size};
    Program& program = draft_.program;
    if (space == Space::kGlobal) {
      return {variable(program.globals.emplace_back(Variable{
                  .name = array.name, .type = array.type, .storage = Storage::kRow, .fill = {.seed = rng_.next()}})),
              space, size};
    }
    if (space == Space::kShared) {
      array.type = array_of(array.type, kMemoryShape.block_size());
      array.storage = Storage::kShared;
    }
    const Expr whole =
        variable((space == Space::kShared ? program.globals : program.kernel.locals).emplace_back(array));
    const OwnBytes own = {space == Space::kShared ? element(whole, builtin(Builtin::kThread)) : whole, space, size};
    for (uint32_t index = 0; index < elements_in(own); ++index)
      draft_.add({Assign{element(own.array, index), draw_value(type)}});
    return own;
  }

  static uint32_t places_for(const Access& access, const OwnBytes& own) {
    return (own.size - access.bytes) / access.alignment + 1;
  }

  Expr second_offset(const Writer& writer, const Access& first, uint32_t first_byte, const Access& second,
                     const OwnBytes& own) {
    const uint32_t places = places_for(second, own);
    uint32_t byte = first_byte;
    switch (static_cast<Overlap>(take(kOverlaps))) {
      case Overlap::kSameStart: break;
      case Overlap::kShifted: byte += rng_.below(first.bytes); break;
      case Overlap::kAdjacent: byte += first.bytes; break;
      case Overlap::kAtRunTime: return binary("and", writer.value(kU32), u32(std::bit_floor(places) - 1));
    }
    return u32(byte / second.alignment % places);
  }

  Expr test(const Writer& writer) { return binary("lt", writer.value(kI32), writer.value(kI32)); }

  // What cannot be written in place is left to the caller.
  void add_between(const Writer& writer, const OwnBytes& own, Between between, const Expr& digest) {
    if (between == Between::kBarrier) writer.block->push_back({Intrinsic{&intrinsic_named("@syncthreads")}});
    if (between == Between::kReturn) writer.block->push_back({If{test(writer), {{Return{digest}}}}});
    if (between == Between::kAtomic) {
      const Access atomic = draw_access(AccessKind::kAtomic, true, own, options_, rng_);
      std::ignore = writer.add(atomic, own, u32(rng_.below(places_for(atomic, own))), rng_);
    }
    if (between != Between::kCall) return;
    const Scalar type = own.array.type.scalar;
    Function callee = function_on(own, "g", {type});
    const Expr cell = element(variable(callee.parameters[0]), rng_.below(elements_in(own)));
    callee.body = {{Assign{cell, binary("xor", cell, variable(callee.parameters[1]))}}};
    writer.block->push_back({Evaluate{call(callee, {own.array, writer.value(type)})}});
    draft_.program.functions.push_back(std::move(callee));
  }

  Expr write_accesses(Writer writer, const OwnBytes& own, Between between) {
    const auto draw = [&] {
      const bool is_store = take(2) == 1;
      return draw_access(static_cast<AccessKind>(take(kAccessKinds)), is_store, own, options_, rng_);
    };
    const Access first = draw();
    const Access second = draw();
    const Expr digest = writer.new_local({kU64});
    const auto add = [&](const Access& access, const Expr& offset) {
      Expr mixed = digest;
      for (const Expr& value : writer.add(access, own, offset, rng_)) mixed = mixed_into(mixed, value);
      if (mixed != digest) writer.block->push_back({Assign{digest, std::move(mixed)}});
    };
    writer.block->push_back({Assign{digest, constant(kU64, 1)}});
    const uint32_t first_offset = rng_.below(places_for(first, own));
    Block* const outer = writer.block;
    if (between == Between::kLoop) {
      const Expr counter = writer.new_local({kI32});
      outer->push_back({draft_.counted_loop(counter, [&] { return writer.value(kI32); })});
      writer.block = &std::get<Loop>(outer->back().node).body;
    }
    add(first, u32(first_offset));
    add_between(writer, own, between, digest);
    if (between == Between::kBranch) {
      outer->push_back({If{test(writer), {}}});
      writer.block = &std::get<If>(outer->back().node).then_body;
    }
    add(second, second_offset(writer, first, first_offset * first.alignment, second, own));
    // The first again: it must not be taken for a repeat.
    writer.block = outer;
    if (!first.is_store || rng_.percent(30)) add(first, u32(first_offset));
    return digest;
  }

  Function function_on(const OwnBytes& own, const std::string& prefix, const std::vector<Scalar>& values) {
    Function function = {.name = prefix + name_,
                         .inlining = rng_.pick({Inlining::kNever, Inlining::kNever, Inlining::kForced})};
    function.parameters = {
        {.name = "p", .type = array_of(own.array.type.element(), elements_in(own)), .storage = Storage::kReference}};
    for (const Scalar type : values)
      function.parameters.push_back({"a" + std::to_string(function.parameters.size()), {type}});
    return function;
  }

  Expr call_with_return(const OwnBytes& own) {
    Function callee = function_on(own, "f", {});
    callee.result = {kU64};
    std::vector<Expr> arguments = {own.array};
    const Writer writer = {
        callee, &callee.body, [&](Scalar type) {
          arguments.push_back(draw_value(type));
          return variable(callee.parameters.emplace_back(Variable{"a" + std::to_string(arguments.size()), {type}}));
        }};
    const Expr digest = write_accesses(writer, {variable(callee.parameters[0]), own.space, own.size}, Between::kReturn);
    callee.body.push_back({Return{digest}});
    const Expr result = draft_.local_holding(call(callee, std::move(arguments)));
    draft_.program.functions.push_back(std::move(callee));
    return result;
  }

  // A union is read only through the member last written, so each thread reads back the one that it chose.
  void write_union(const Writer& writer, const OwnBytes& own, Between between) {
    Program& program = draft_.program;
    const Record record = {
        "U" + name_, Record::Kind::kUnion, {{"a", {rng_.pick(kIntegers)}}, {"b", {rng_.pick(kIntegers)}}}};
    program.records.push_back(record);
    const Type type = {.record = record.name};
    const Expr place = own.space == Space::kLocal
                           ? writer.new_local(type)
                           : element(variable(program.globals.emplace_back(Variable{
                                         "u" + name_, array_of(type, kMemoryShape.block_size()), Storage::kShared})),
                                     builtin(Builtin::kThread));
    const Expr a = member(place, record.fields[0]);
    const Expr b = member(place, record.fields[1]);
    const Expr switches = draft_.local_holding(test(writer));
    draft_.add({Assign{a, draw_value(a.type.scalar)}});
    draft_.add({If{switches, {{Assign{b, convert(binary("add", a, draw_value(a.type.scalar)), b.type.scalar)}}}}});
    if (between != Between::kReturn && between != Between::kCall) add_between(writer, own, between, {});
    draft_.store(choose(switches, convert(b, kU64), convert(a, kU64)));
  }

  Draft& draft_;
  const GenerationOptions& options_;
  Rng& rng_;
  uint64_t number_;  // What is left of the pair's number, from which each choice takes a digit.
  std::string name_;
};

}  // namespace
}  // namespace memory_sweep

uint64_t memory_kernels_a_pass() { return memory_sweep::kPairs / memory_sweep::kPairsInKernel; }

Program memory_kernel(uint64_t index, const GenerationOptions& options) {
  using namespace memory_sweep;
  static_assert(kPairs % kPairsInKernel == 0);
  Draft draft(combine(kMemoryStream, index), options.allowed, {});
  draft.program.shape = kMemoryShape;
  draft.store(draft.input(Scalar::kU32));  // The options may rule out every pair.
  const uint64_t first = index % memory_kernels_a_pass() * kPairsInKernel;
  for (uint64_t step = first; step < first + kPairsInKernel; ++step) {
    Draft with_pair = draft;
    PairWriter(with_pair, options, step * golden_stride(kPairs) % kPairs).write();
    draft.rng = with_pair.rng;
    if (options.allowed.has_all(features_of(with_pair.program))) draft = std::move(with_pair);
  }
  return std::move(draft.program);
}

}  // namespace warpdiff
