// Puts random chains in a kernel, bare or inside control flow.
#include <set>
#include <utility>

#include "generator/gen/guard.h"
#include "generator/ir/build.h"
#include "generator/sweep/chain.h"
#include "generator/sweep/sweep.h"
#include "generator/sweep/walk_order.h"

namespace warpdiff {
namespace {

constexpr uint64_t kChainStream = 0xc4a1;  // Keeps these draws apart from the pair kernel's of the same index.

constexpr uint64_t kOneUniformIn = 14;

Chain chain_on_inputs(Draft& draft, const Vocabulary& vocabulary) {
  return {draft, vocabulary, [&draft](Scalar type) { return draft.input(type); }};
}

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

void add_widened(Draft& draft, const Vocabulary& vocabulary) {
  Chain chain = chain_on_inputs(draft, vocabulary);
  draft.store(chain.widened(draft.rng.pick({3, 3, 4})));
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

void add_triples(Draft& draft, const Vocabulary& vocabulary, uint64_t kernel) {
  std::set<std::string_view> present;
  for (const auto& [kind, families] : vocabulary) {
    for (const Family& family : families) present.insert(family.op_class);
  }
  const std::vector classes(present.begin(), present.end());
  const uint64_t count = classes.size() * classes.size() * classes.size();
  const uint64_t stride = golden_stride(count);
  for (uint64_t step = 0; step < kTriplesInKernel; ++step) {
    Chain chain = chain_on_inputs(draft, vocabulary);
    std::optional<Expr> value;
    uint64_t triple = (kernel % count * kTriplesInKernel + step) * stride % count;
    for (int link = 0; link < 3; ++link, triple /= classes.size()) {
      value = chain.through(classes[triple % classes.size()], std::move(value));
    }
    draft.store(*std::move(value));
  }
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
    {add_widened, Feature::kInt64, 12},
    {add_selected, Feature::kCore, 6},
    {add_branched, Feature::kBranches, 6},
    {add_looped, Feature::kLoops, 4},
    {add_called, Feature::kFunctions, 3},
});

}  // namespace

Program chain_kernel(uint64_t index, const GenerationOptions& options, const FamiliesLeftOut& left_out) {
  Draft draft(combine(kChainStream, index), options.allowed, left_out);
  if (options.allowed.has(Feature::kTables) && index % kOneUniformIn == kOneUniformIn - 1) draft.use_uniform_inputs();
  const Vocabulary vocabulary = vocabulary_for(options);
  const auto weight_of = [&](const Setting& setting) {
    return setting.feature == Feature::kCore || options.allowed.has(setting.feature) ? setting.weight : 0;
  };
  add_triples(draft, vocabulary, index);
  for (uint64_t chain = kTriplesInKernel; chain < kChainsInKernel; ++chain) {
    draft.rng.weighted(kSettings, weight_of).add(draft, vocabulary);
  }
  return std::move(draft).finish();
}

}  // namespace warpdiff
