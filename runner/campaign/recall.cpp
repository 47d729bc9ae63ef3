#include "runner/campaign/recall.h"

#include "generator/ir/usage.h"
#include "runner/harness/triage_backend.h"

namespace warpdiff {
namespace {

// Forms that fail in one way, so that they can share a compile.
struct Alike {
  std::vector<KnownBug> forms;
  std::vector<Specimen> specimens;
};

std::map<std::pair<std::string, Verdict>, Alike> checkable(std::vector<KnownBug> forms, const Testbed& testbed) {
  std::map<std::pair<std::string, Verdict>, Alike> groups;
  for (KnownBug& form : forms) {
    if (form.examples.empty() || !testbed.can_show(form.failure)) continue;
    const Program& program = form.examples.front().program;
    if (!testbed.target().meets(needs_of(program))) continue;
    if (std::optional<Specimen> specimen = specimen_of(program)) {
      Alike& group = groups[{form.failure.build, form.failure.outcome.verdict}];
      group.specimens.push_back(std::move(*specimen));
      group.forms.push_back(std::move(form));
    }
  }
  return groups;
}

}  // namespace

std::vector<CheckedForm> check_forms(std::vector<KnownBug> forms, Harness& harness,
                                     const std::function<Neighbours(const std::string&)>& neighbours_of) {
  std::vector<CheckedForm> checked;
  const Neighbours none;
  for (auto& [way, group] : checkable(std::move(forms), harness.testbed())) {
    const auto& [build, verdict] = way;
    std::vector<Outcome> outcomes = backend_on(harness, none).test(group.specimens, build, !fails_to_compile(verdict));
    for (size_t index = 0; index < outcomes.size(); ++index) {
      KnownBug& form = group.forms[index];
      Outcome& outcome = outcomes[index];
      const Neighbours neighbours = outcome.verdict == verdict ? none : neighbours_of(form.id);
      if (!neighbours.programs.empty()) {
        outcome = backend_on(harness, neighbours).retest(group.specimens[index], form.failure);
      }
      const bool still_fails = outcome.verdict == verdict;
      if (still_fails) form.failure.outcome = outcome;
      checked.push_back({std::move(form), still_fails});
    }
  }
  return checked;
}

}  // namespace warpdiff
