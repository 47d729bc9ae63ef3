// Puts random chains in a kernel, bare or inside control flow.
#include <set>

#include "generator/ir/build.h"
#include "generator/sweep/chain.h"
#include "generator/sweep/sweep.h"
#include "generator/sweep/walk_order.h"

namespace warpdiff {
namespace {

constexpr uint64_t kChainStream = 0xc4a1;  // Keeps these draws apart from the pair kernel's of the same index.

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
    {add_bare, Feature::kCore, 70},
    {add_widened, Feature::kInt64, 12},
    {add_selected, Feature::kCore, 6},
    {add_branched, Feature::kBranches, 6},
    {add_looped, Feature::kLoops, 4},
    {add_called, Feature::kFunctions, 2},
});

}  // namespace

Program chain_kernel(uint64_t index, const GenerationOptions& options, const FamiliesLeftOut& left_out) {
  Draft draft(combine(kChainStream, index), options.allowed, left_out);
  const Vocabulary vocabulary = vocabulary_for(options);
  const auto weight_of = [&](const Setting& setting) {
    return setting.feature == Feature::kCore || options.allowed.has(setting.feature) ? setting.weight : 0;
  };
  add_triples(draft, vocabulary, index);
  for (uint64_t chain = kTriplesInKernel; chain < kChainsInKernel; ++chain) {
    draft.rng.weighted(kSettings, weight_of).add(draft, vocabulary);
  }
  return std::move(draft.program);
}

}  // namespace warpdiff
