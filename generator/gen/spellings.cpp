#include "generator/gen/spellings.h"

#include <algorithm>
#include <numeric>

#include "generator/emit/emit.h"
#include "generator/gen/expressions.h"
#include "generator/gen/functions.h"
#include "generator/gen/intrinsics.h"
#include "generator/gen/objects.h"
#include "generator/gen/rules.h"
#include "generator/gen/shared.h"
#include "generator/gen/signatures.h"
#include "generator/interp/stack_use.h"
#include "generator/ir/usage.h"

namespace warpdiff::gen {
namespace {

// Without the line of flags, which a spelling changes whether or not it finds a place.
std::string code_of(const Program& program) {
  std::string code = emit(program);
  return code.starts_with("//") ? code.substr(code.find('\n') + 1) : code;
}

// What is left of the stack if all frames are open at once, and a recursive one four times.
int64_t spare_stack(const Program& program) {
  const auto [frames, limit] = interp::stack_use_of(program);
  const size_t again = features_of(program).has(Feature::kRecursion) ? 3 * std::ranges::max(frames) : 0;
  return static_cast<int64_t>(limit) - static_cast<int64_t>(std::reduce(frames.begin(), frames.end(), again));
}

// The rules below make sure of a place for some spelling of their feature.

void mix_words(Context& context) {
  const Expr product = compute("mul", {leaf(context, Scalar::kU32), word(context.rng.next() | 1)});
  absorb(context, compute("xor", {product, expression(context, Scalar::kU32, 1)}));
}

void count_bits(Context& context) { absorb(context, compute("popc", {expression(context, Scalar::kU32, 1)})); }

void stage_input(Context& context) {
  const Scalar type = any_type(context);
  const Expr source = context.declare_global('b', {.type = array_of({type}, context.block_size()),
                                                   .storage = Storage::kBuffer,
                                                   .is_const = true,
                                                   .fill = {.seed = context.rng.next()}});
  Object tile = declare_shared(context, array_of({type}, context.block_size()));
  wait_for_earlier_readers(context);
  const Expr place = own_element(context, tile);
  context.assign(place, element(source, permuted_thread(context)));
  add_barrier(context);
  context.introduce(std::move(tile));
}

bool can_stage_input(const Context& context) {
  return in_kernel(context) && in_whole_block(context) && context.has(Feature::kShared);
}

// It names no global, so that another file can define it.
void call_lone_function(Context& context) {
  Callee callee = {.heading = {.result = Type{Scalar::kU32}}, .is_pure = true};
  add_scalar_parameter(context, callee, Scalar::kU32);
  const Temporarily no_callees(context.callees, {});
  define_function(context, callee, [&] {
    context.frame.function.inlining = Inlining::kDefault;
    context.append({Return{compute("add", {callee.parameters[0].place, any_constant(context, Scalar::kU32)})}});
  });
  absorb(context, call(callee.heading, {leaf(context, Scalar::kU32)}));
}

constexpr auto kSpellingRules = std::to_array<Rule>({
    {"operators", Feature::kClasses, 1, 1, always, mix_words},
    {"fold", Feature::kGenerics, 1, 1, always, mix_words},
    {"class constant", Feature::kCpp20, 1, 1, always, mix_words},
    {"bit count", Feature::kLibraries, 2, 1, always, count_bits},
    {"staged input", Feature::kLibraries, 3, 3, can_stage_input, stage_input},
    {"lone function", Feature::kSeparateFiles, 1, 2, in_kernel, call_lone_function},
});

}  // namespace

std::span<const Rule> spelling_rules() { return kSpellingRules; }

void draw_spellings(Program& program, const Swarm& swarm, Rng& rng) {
  std::vector<Spelling> offered;
  for (const SpellingInfo& row : kSpellings) {
    if (swarm.has(row.feature)) offered.push_back(row.spelling);
  }
  if (offered.empty()) return;
  rng.shuffle(offered);
  const int percent = rng.pick({20, 45, 80});
  std::string code = code_of(program);
  const int64_t least_spare = std::min<int64_t>(spare_stack(program), 0);
  for (const Spelling spelling : offered) {
    if (is_spelled_with(program, info(spelling).feature) && !rng.percent(percent)) continue;
    const auto added = program.spellings.insert(std::ranges::upper_bound(program.spellings, spelling), spelling);
    std::string spelled = code_of(program);
    if (spelled == code || spare_stack(program) < least_spare) {
      program.spellings.erase(added);
    } else {
      code = std::move(spelled);
    }
  }
}

}  // namespace warpdiff::gen
