#include <set>

#include "generator/sweep/chain_settings.h"
#include "generator/sweep/sweep.h"
#include "generator/sweep/walk_order.h"

namespace warpdiff {
namespace {

constexpr uint64_t kChainStream = 0xc4a1;  // Keeps these draws apart from the pair kernel's of the same index.

constexpr uint64_t kOneUniformIn = 14;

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

}  // namespace

Program chain_kernel(uint64_t index, const GenerationOptions& options, const FamiliesLeftOut& left_out) {
  Draft draft(combine(kChainStream, index), options.allowed, left_out);
  if (options.allowed.has(Feature::kTables) && index % kOneUniformIn == kOneUniformIn - 1) draft.use_uniform_inputs();
  const Vocabulary vocabulary = vocabulary_for(options);
  add_triples(draft, vocabulary, index);
  for (uint64_t chain = kTriplesInKernel; chain < kChainsInKernel; ++chain) {
    add_chain_in_some_setting(draft, vocabulary);
  }
  return std::move(draft).finish();
}

}  // namespace warpdiff
