#include "runner/guide/breed.h"

#include <fmt/format.h>

#include <set>

#include "corpus/triage/slice.h"
#include "generator/edit/dead_code.h"
#include "generator/gen/prerequisites.h"
#include "generator/gen/profiles.h"
#include "generator/input_error.h"
#include "generator/interp/interpret.h"
#include "generator/ir/usage.h"
#include "generator/ir/walk.h"
#include "generator/mutate/mutate.h"
#include "generator/sweep/sweep.h"
#include "generator/text/text.h"

namespace warpdiff {
namespace {

constexpr size_t kChainsKept = 12;
// In usual programs. The mutants of a larger one would slow their whole batch.
constexpr size_t kMostParentSize = 6;

std::optional<Program> parsed(std::string_view text) {
  try {
    return parse(text, "corpus");
  } catch (const InputError&) {
    return std::nullopt;
  }
}

// A sweep's kernel costs as much as eight programs, so a run of its chains stands for it.
Program few_chains_of(Program program, Rng& rng) {
  const auto is_store = [&](const Stmt& stmt) { return stores_output(program, stmt); };
  const auto stores = static_cast<size_t>(std::ranges::count_if(program.kernel.body, is_store));
  if (stores < kChainsInKernel / 2) return program;
  const size_t first = rng.below(stores - kChainsKept + 1);
  Block kept;
  size_t number = 0;
  for (Stmt& stmt : program.kernel.body) {
    if (!is_store(stmt) || (++number > first && number <= first + kChainsKept)) kept.push_back(std::move(stmt));
  }
  program.kernel.body = std::move(kept);
  sweep_dead_code(program);
  return program;
}

struct Contender {
  Generated generated;
  std::vector<std::string_view> mutators = {};
  bool is_fresh = false;
  double promise = 0;
};

std::optional<Mutant> carry_out(const Parents& order, const GenerationOptions& options, Rng& rng) {
  std::optional<Program> parent = parsed(order.parent);
  if (!parent) return std::nullopt;
  parent = few_chains_of(std::move(*parent), rng);
  if (count_statements(*parent) > kMostParentSize * options.usual_size()) return std::nullopt;
  // One mutant that includes headers would make its whole batch wait for them.
  if (!options.required.has(Feature::kLibraries))
    std::erase_if(parent->spellings, [](Spelling one) { return info(one).feature == Feature::kLibraries; });
  std::optional<Program> donor = order.donor.empty() ? std::nullopt : parsed(order.donor);
  if (!donor) return mutate(*parent, options, rng);
  donor = few_chains_of(std::move(*donor), rng);
  return cross_over(*parent, *donor, options, rng);
}

void count(const Contender& mutant, std::string_view event, Counts& mutations) {
  ++mutations[std::string(event)];
  for (const std::string_view name : std::set(mutant.mutators.begin(), mutant.mutators.end())) {
    ++mutations[fmt::format("{} {}", name, event)];
  }
}

}  // namespace

GenerationOptions held_to_profile(GenerationOptions options) {
  if (options.profile == nullptr) return options;
  FeatureSet drawn = with_prerequisites(Feature::kCore);
  for (const FeatureInfo& row : kFeatures) {
    if (!options.allowed.has(row.feature)) continue;
    const int percent = options.profile->percent_of(row.feature);
    if (percent == 100) options.required.add(row.feature);
    if (percent > 0 || options.required.has(row.feature)) drawn.add(with_prerequisites(row.feature));
  }
  options.allowed = drawn;
  return options;
}

bool fits(const Program& program, const GenerationOptions& options) {
  FeatureSet shown = features_of(program);
  if (!options.allowed.has_all(shown) || !options.target.meets(needs_of(program))) return false;
  shown.add(Feature::kIdioms);  // They do not show.
  return shown.has_all(options.required);
}

bool fits(std::string_view text, const GenerationOptions& options) {
  const std::optional<Program> program = parsed(text);
  return program && fits(*program, options);
}

std::optional<Offspring> Nursery::breed(std::span<const Parents> orders, int fresh, const Steer& steer, Rng& rng,
                                        Counts& mutations) {
  std::vector<Contender> contenders;
  for (const Parents& order : orders) {
    if (order.parent.empty()) continue;
    if (std::optional<Mutant> mutant = carry_out(order, held_, rng)) {
      const FeatureSet features = features_of(mutant->program);
      contenders.push_back({{std::move(mutant->program), features}, std::move(mutant->mutators)});
    } else {
      ++mutations["failed"];
    }
  }
  for (int made = 0; made < fresh; ++made)
    contenders.push_back({.generated = generate(rng.next(), options_), .is_fresh = true});
  for (Contender& contender : contenders) contender.promise = novelty_.of(contender.generated.program);
  std::ranges::stable_sort(contenders, std::greater(), &Contender::promise);

  for (Contender& contender : contenders) {
    Program& program = contender.generated.program;
    if (!steer(program)) {
      ++mutations["shunned"];
      continue;
    }
    novelty_.note(program);
    if (contender.is_fresh) {
      ++mutations["fresh"];
      return Offspring{std::move(contender.generated)};
    }
    count(contender, "tried", mutations);
    const Interpretation reference = interpret(program);
    if (reference.defined()) return Offspring{std::move(contender.generated), digest_of(reference.outputs)};
    count(contender, "undefined", mutations);
  }
  return std::nullopt;
}

}  // namespace warpdiff
