#include "generator/sweep/chain_settings.h"

#include <utility>

#include "generator/gen/guard.h"
#include "generator/ir/build.h"
#include "generator/ir/walk.h"
#include "generator/sweep/fitted_indices.h"

namespace warpdiff {
namespace {

int length(Rng& rng) { return rng.pick({3, 3, 3, 3, 4, 4, 5, 6}); }

// A local that holds the first few links of the chain.
Expr begun_in_local(Draft& draft, Chain& chain, int operations) {
  Expr local = draft.local_holding(chain.extend(chain.start(), operations));
  chain.continue_from(local);
  return local;
}

Stmt update(Chain& chain, const Expr& local, int operations) {
  Stmt stmt = {Assign{local, convert(chain.extend(local, operations), local.type.scalar)}};
  chain.continue_from(local);
  return stmt;
}

void add_bare(Draft& draft, const Vocabulary& vocabulary) {
  Chain chain = chain_on_inputs(draft, vocabulary);
  const int operations = length(draft.rng);
  draft.store(chain.extend(chain.start(), operations));
}

// A compiler drops the work for the bits that are not stored.
void add_stored_narrow(Draft& draft, const Vocabulary& vocabulary) {
  Chain chain = chain_on_inputs(draft, vocabulary);
  const int operations = draft.rng.between(2, 3);
  Expr value = chain.extend(chain.start(), operations);
  draft.add(store_to_new_output(draft.program, std::move(value), draft.rng.pick({Scalar::kU8, Scalar::kU16})));
}

void add_widened(Draft& draft, const Vocabulary& vocabulary) {
  Chain chain = chain_on_inputs(draft, vocabulary);
  draft.store(chain.widened(draft.rng.pick({3, 3, 4})));
}

// Once a chain has halves, it mostly keeps to them.
void add_halves(Draft& draft, const Vocabulary& vocabulary) {
  Chain chain = chain_on_inputs(draft, vocabulary);
  Expr first = chain.through("half", std::nullopt);
  draft.store(chain.extend(std::move(first), draft.rng.between(1, 4)));
}

void add_selected(Draft& draft, const Vocabulary& vocabulary) {
  Chain chain = chain_on_inputs(draft, vocabulary);
  const Expr first = chain.start();
  Expr condition = chain.condition_on(chain.extend(first, draft.rng.between(0, 2)));
  Expr if_true = chain.extend(first, draft.rng.between(1, 2));
  Expr if_false = convert(chain.extend(first, draft.rng.between(0, 1)), if_true.type.scalar);
  Expr chosen = choose(std::move(condition), std::move(if_true), std::move(if_false));
  draft.store(chain.extend(std::move(chosen), draft.rng.between(0, 2)));
}

void add_branched(Draft& draft, const Vocabulary& vocabulary) {
  Chain chain = chain_on_inputs(draft, vocabulary);
  const Expr local = begun_in_local(draft, chain, draft.rng.between(0, 2));
  If branch = {.condition = chain.condition_on(draft.rng.percent(60) ? local : chain.start())};
  branch.then_body.push_back(update(chain, local, draft.rng.between(1, 3)));
  if (draft.rng.percent(50)) branch.else_body.push_back(update(chain, local, draft.rng.between(1, 2)));
  draft.add({std::move(branch)});
  draft.store(chain.extend(local, draft.rng.between(0, 2)));
}

void add_looped(Draft& draft, const Vocabulary& vocabulary) {
  Rng& rng = draft.rng;
  Chain chain = chain_on_inputs(draft, vocabulary);
  const Expr local = begun_in_local(draft, chain, rng.between(0, 1));
  const std::string counter = draft.new_local("n", Scalar::kI32).name;
  Loop loop = {.label = "loop_" + counter, .counter = counter, .start = constant(Scalar::kI32, 0)};
  loop.limit = rng.percent(50) ? constant(Scalar::kI32, rng.between(1, 9))
                               : binary("and", draft.input(Scalar::kI32), constant(Scalar::kI32, 7));
  // Left to the optimiser, a counted loop is gone before ptxas sees it.
  if (draft.allowed.has(Feature::kUnroll) && rng.percent(50)) loop.unroll = 1;
  loop.body.push_back(update(chain, local, rng.between(1, 3)));
  draft.add({std::move(loop)});
  draft.store(chain.extend(local, rng.between(0, 1)));
}

void add_called(Draft& draft, const Vocabulary& vocabulary) {
  Function callee = {.name = "f" + std::to_string(draft.program.functions.size())};
  callee.inlining = draft.rng.pick({Inlining::kNever, Inlining::kNever, Inlining::kDefault});
  Chain outer = chain_on_inputs(draft, vocabulary);
  std::vector<Expr> arguments;
  Chain inner(draft, vocabulary, [&](Scalar type) {
    arguments.push_back(arguments.empty() ? convert(outer.extend(draft.input(type), 1), type) : draft.input(type));
    callee.parameters.push_back({.name = "p" + std::to_string(callee.parameters.size()), .type = {type}});
    return variable(callee.parameters.back());
  });
  const int operations = draft.rng.between(1, 3);
  Expr result = inner.extend(inner.start(), operations);
  callee.result = result.type;
  callee.body.push_back({Return{std::move(result)}});
  Expr called = call(callee, std::move(arguments));
  draft.program.functions.push_back(std::move(callee));
  draft.store(outer.extend(std::move(called), 1));
}

// A fold that rewrites an instruction in place must mind its other users.
void add_reused(Draft& draft, const Vocabulary& vocabulary) {
  Chain chain = chain_on_inputs(draft, vocabulary);
  const Expr local = begun_in_local(draft, chain, draft.rng.between(1, 2));
  const Expr first = draft.local_holding(chain.extend(local, draft.rng.between(1, 2)));
  const Expr second = draft.local_holding(chain.extend(local, draft.rng.between(0, 2)));
  draft.store(first);
  draft.store(second);
}

void add_siblings(Draft& draft, const Vocabulary& vocabulary) {
  Rng& rng = draft.rng;
  Chain chain(draft, vocabulary, [&](Scalar type) { return draft.local_holding(draft.input(type)); });
  const int operations = rng.pick({0, 0, 1});
  const auto [one, other] = chain.siblings_of(chain.extend(chain.start(), operations));
  const Scalar type = one.type.scalar;
  const uint32_t form = rng.below(100);
  if (form < 35) {
    draft.store(one);
    draft.store(other);
  } else if (form < 70 && is_integer(type)) {
    draft.store(
        binary(rng.pick({"add", "sub", "xor", "and", "or", "min", "max", "eq", "lt"}), one, convert(other, type)));
  } else {
    Expr condition = chain.condition_on(chain.start());
    draft.store(chain.extend(choose(std::move(condition), one, convert(other, type)), rng.between(0, 1)));
  }
}

// Sums and tests of values that go up in steps, which an optimiser rewrites in closed form, at other widths, or as
// other bounds of the loop.
void add_induction(Draft& draft, const Vocabulary& vocabulary) {
  Rng& rng = draft.rng;
  const Expr counter = draft.new_local("n", Scalar::kI32);
  Loop loop = draft.counted_loop(counter, [&] { return draft.input(Scalar::kI32); });
  if (rng.percent(35)) {
    const Expr offset = draft.local_holding(binary("shr", draft.input(Scalar::kI32), constant(Scalar::kU32, 1)));
    const char* sum = rng.pick({"add", "add_nsw"});
    loop.start = binary(sum, offset, loop.start);
    loop.limit = draft.local_holding(binary(sum, offset, loop.limit));
  }
  Chain before = chain_on_inputs(draft, vocabulary);
  const auto some_integer = [&] {
    const Scalar type = rng.pick(kIntegers);
    return vocabulary.contains(kind_of(type)) ? type : Scalar::kI32;
  };
  const auto invariant = [&](Scalar type) {
    return rng.percent(35) ? constant_for({type}, rng) : draft.local_holding(draft.input(type));
  };
  const Expr follower = draft.local_holding(invariant(some_integer()));
  const Expr total = draft.local_holding(invariant(some_integer()));
  Chain chain(draft, vocabulary, [&](Scalar type) {
    return rng.percent(40) ? convert(rng.pick({counter, follower}), type) : draft.local_holding(draft.input(type));
  });
  const auto stepping = [&] {
    const Expr induced = rng.pick({counter, follower});
    const int operations = rng.pick({0, 0, 1, 1, 2});
    return chain.extend(rng.percent(30) ? convert(induced, some_integer()) : induced, operations);
  };
  Expr term = convert(stepping(), total.type.scalar);
  const char* fold = rng.pick({"add", "add", "add", "sub", "mul", "xor", "min", "max"});
  loop.body = {{Assign{total, rng.percent(15) ? std::move(term) : binary(fold, total, std::move(term))}}};
  if (draft.allowed.has(Feature::kBranches) && rng.percent(50)) {
    If branch = {.condition = chain.condition_on(stepping())};
    if (rng.percent(30)) {
      branch.then_body = {{Jump{Jump::Kind::kBreak, loop.label}}};
    } else {
      branch.then_body = std::exchange(loop.body, {});
    }
    loop.body.push_back({std::move(branch)});
  }
  const char* direction = rng.pick({"add", "sub"});
  loop.body.push_back({Assign{follower, binary(direction, follower, invariant(follower.type.scalar))}});
  draft.add({std::move(loop)});
  draft.store(total);
  if (rng.percent(40)) draft.store(before.extend(follower, rng.between(0, 1)));
}

// The same short chain on each byte or half of some words, as code for packed values has it. Compilers look for these,
// to make permutes, dot products and paired instructions of them.
void add_fieldwise(Draft& draft, const Vocabulary& vocabulary) {
  using enum Scalar;
  Rng& rng = draft.rng;
  const int bits = rng.pick({8, 16, 16});
  const int fields = 32 / bits;
  std::map<std::string, Expr> words;
  Chain on_one_field(draft, vocabulary, [&](Scalar type) {
    const Expr word = draft.local_holding(draft.input(rng.pick({kU32, kU32, kI32})));
    words[word.name] = word;
    return convert(variable({.name = word.name, .type = {ops::integer_type(bits, rng.percent(50))}}), type);
  });
  const int operations = rng.pick({0, 1, 1, 1, 2});
  const Expr model = on_one_field.extend(on_one_field.start(), operations);
  const std::string_view fold = operations == 0 ? "or" : rng.pick({"or", "or", "add", "add", "max"});
  const bool is_shuffled = operations == 0 || rng.percent(20);
  std::optional<Expr> whole;
  for (int field = 0; field < fields; ++field) {
    Expr part = model;
    for_each_subexpr(draft.program, part, Use::kValue, [&](Expr& narrow, Use) {
      if (narrow.kind != Expr::Kind::kVariable) return;
      const int from = is_shuffled ? rng.between(0, fields - 1) : field;
      narrow = convert(binary("shr", words.at(narrow.name), constant(kU32, from * bits)), narrow.type.scalar);
    });
    if (fold == "or") {
      const Scalar narrow = ops::integer_type(bits, field + 1 == fields || rng.percent(8));
      part = binary("shl", convert(convert(std::move(part), narrow), kI32), constant(kU32, field * bits));
    }
    part = convert(std::move(part), kI32);
    whole = whole ? binary(fold, *std::move(whole), std::move(part)) : std::move(part);
  }
  draft.store(chain_on_inputs(draft, vocabulary).extend(std::move(whole).value(), rng.between(0, 1)));
}

// Several tests of much the same values, which a compiler merges into one, or moves in and out of a register together.
void add_flags(Draft& draft, const Vocabulary& vocabulary) {
  using enum Scalar;
  Rng& rng = draft.rng;
  Chain chain = chain_on_inputs(draft, vocabulary);
  const Expr value = begun_in_local(draft, chain, rng.between(0, 1));
  const Scalar type = value.type.scalar;
  const bool tests_bits = is_integer(type) && rng.percent(40);
  const int lowest = rng.pick({0, 0, 1, 8, 13, 26});
  const auto flag = [&](int number) {
    if (!tests_bits) return chain.condition_on(chain.extend(value, rng.percent(25) ? 1 : 0));
    const Expr bit = constant(type, Word{1} << (lowest + number) % bits_of(type));
    return binary(rng.pick({"ne", "ne", "eq"}), binary("and", value, bit), constant(type, 0));
  };
  const bool gives_bool = rng.percent(45);
  Expr result = gives_bool ? flag(0) : rng.percent(50) ? constant(kU32, 0) : draft.input(kU32);
  const char* fold = rng.pick({"or", "or", "add", "xor", "select"});
  for (int number = rng.between(2, 4); number > 0; --number) {
    Expr next = flag(number);
    if (gives_bool) {
      result = binary(rng.pick({"and", "or", "xor", "land", "lor"}), std::move(next), std::move(result));
      continue;
    }
    const Expr bit = rng.percent(75) ? constant(kU32, Word{1} << (lowest + number)) : draft.input(kU32);
    result = std::string_view(fold) == "select"
                 ? choose(std::move(next), bit, std::move(result))
                 : binary(fold, std::move(result), choose(std::move(next), bit, constant(kU32, 0)));
  }
  draft.store(chain.extend(std::move(result), rng.between(0, 1)));
}

struct Setting {
  void (*add)(Draft&, const Vocabulary&);
  Feature feature;
  int weight;
};

constexpr auto kSettings = std::to_array<Setting>({
    {add_bare, Feature::kCore, 46},
    {add_siblings, Feature::kCore, 20},
    {add_reused, Feature::kCore, 8},
    {add_induction, Feature::kLoops, 8},
    {add_fieldwise, Feature::kNarrow, 7},
    {add_flags, Feature::kCore, 7},
    {[](Draft& draft, const Vocabulary&) { add_fitted_indices(draft); }, Feature::kCore, 10},
    {add_halves, Feature::kHalf, 8},
    {add_stored_narrow, Feature::kNarrow, 8},
    {add_widened, Feature::kInt64, 12},
    {add_selected, Feature::kCore, 6},
    {add_branched, Feature::kBranches, 6},
    {add_looped, Feature::kLoops, 4},
    {add_called, Feature::kFunctions, 3},
});

}  // namespace

Chain chain_on_inputs(Draft& draft, const Vocabulary& vocabulary) {
  return {draft, vocabulary, [&draft](Scalar type) { return draft.input(type); }};
}

void add_chain_in_some_setting(Draft& draft, const Vocabulary& vocabulary) {
  const auto weight_of = [&](const Setting& setting) {
    return setting.feature == Feature::kCore || draft.allowed.has(setting.feature) ? setting.weight : 0;
  };
  draft.rng.weighted(kSettings, weight_of).add(draft, vocabulary);
}

}  // namespace warpdiff
