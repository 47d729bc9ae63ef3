#include "corpus/triage/trial.h"

#include <algorithm>

namespace warpdiff {
namespace {

// Enough for 6 hangs or timeouts, or 30 faults.
constexpr int kRation = 30;
constexpr double kLongestReductionSeconds = 120;
constexpr size_t kLargestModule = 48;

int cost_of(Verdict verdict) {
  if (verdict == Verdict::kHang || verdict == Verdict::kCompilerTimeout) return 5;
  return verdict == Verdict::kFault ? 1 : 0;
}

}  // namespace

Trial::Trial(const TriageBackend& backend, Failure failure, const PatternSet& known)
    : backend_(backend), failure_(std::move(failure)), known_(known), ration_(kRation) {}

std::vector<bool> Trial::where(std::span<const Specimen> specimens, bool (*wanted)(const Outcome&, const Failure&)) {
  std::vector<bool> answers;
  const size_t module_size = is_dear() ? 1 : kLargestModule;
  while (answers.size() < specimens.size() && ration_ > 0) {
    const auto part = specimens.subspan(answers.size(), std::min(module_size, specimens.size() - answers.size()));
    std::vector<Specimen> treated(part.begin(), part.end());
    for (Specimen& specimen : treated) known_.avoid(specimen.program);
    for (const Outcome& outcome : backend_.test(treated, failure_.build, !fails_to_compile(failure_.outcome.verdict))) {
      ration_ -= cost_of(outcome.verdict);
      answers.push_back(wanted(outcome, failure_));
    }
  }
  answers.resize(specimens.size(), false);
  return answers;
}

std::vector<bool> Trial::fails(std::span<const Specimen> specimens) {
  return where(specimens, [](const Outcome& outcome, const Failure& failure) { return outcome == failure.outcome; });
}

std::vector<bool> Trial::passes(std::span<const Specimen> specimens) {
  return where(specimens, [](const Outcome& outcome, const Failure&) { return is_pass(outcome.verdict); });
}

bool Trial::should_stop() const {
  return ration_ <= 0 || backend_.should_stop() || spent_.seconds() > kLongestReductionSeconds;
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
