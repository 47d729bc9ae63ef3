#include "corpus/triage/trial.h"

#include <algorithm>

namespace warpdiff {
namespace {

// Enough for 6 hangs or timeouts, or 120 faults: each step of a reduction is one.
constexpr int kRation = 120;
constexpr double kLongestTrialSeconds = 120;
constexpr size_t kLargestModule = 48;

int cost_of(Verdict verdict) {
  if (verdict == Verdict::kHang || verdict == Verdict::kCompilerTimeout) return 20;
  return verdict == Verdict::kFault ? 1 : 0;
}

}  // namespace

Trial::Trial(const TriageBackend& backend, Failure failure, const Rate& rate, const PatternSet& known)
    : backend_(backend), failure_(std::move(failure)), rate_(rate), known_(known), ration_(kRation) {}

std::vector<bool> Trial::where(std::span<const Specimen> specimens, const std::function<bool(const Outcome&)>& wanted) {
  std::vector<bool> answers;
  const size_t module_size = is_dear() ? 1 : kLargestModule;
  while (answers.size() < specimens.size() && !should_stop()) {
    const auto part = specimens.subspan(answers.size(), std::min(module_size, specimens.size() - answers.size()));
    std::vector<Specimen> treated(part.begin(), part.end());
    for (Specimen& specimen : treated) known_.avoid(specimen.program);
    for (const Outcome& outcome : backend_.test(treated, failure_, tries_for(rate_, failure_))) {
      ration_ -= cost_of(outcome.verdict);
      answers.push_back(wanted(outcome));
    }
  }
  answers.resize(specimens.size(), false);
  return answers;
}

std::vector<bool> Trial::fails(std::span<const Specimen> specimens) {
  return where(specimens, [this](const Outcome& outcome) {
    return rate_.site_varies ? outcome.verdict == failure_.outcome.verdict : outcome == failure_.outcome;
  });
}

std::vector<bool> Trial::passes(std::span<const Specimen> specimens) {
  return where(specimens, [](const Outcome& outcome) { return is_pass(outcome.verdict); });
}

bool Trial::passes_in_contrast(const Specimen& specimen) const {
  return is_pass(backend_.retest(specimen, {failure_.outcome, contrasting_build(failure_.build)}).verdict);
}

bool Trial::should_stop() const {
  return ration_ <= 0 || backend_.should_stop() || spent_.seconds() > kLongestTrialSeconds;
}

StillFails Trial::predicate() {
  return [this](std::span<const Specimen> specimens) { return fails(specimens); };
}

ReductionLimits Trial::limits() const {
  ReductionLimits limits = {.should_stop = [this] { return should_stop(); }};
  if (is_dear()) limits.largest_batch = 1;
  return limits;
}

}  // namespace warpdiff
