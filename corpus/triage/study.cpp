#include "corpus/triage/study.h"

#include <fmt/format.h>

#include <algorithm>

#include "corpus/hash.h"
#include "corpus/triage/cause.h"
#include "corpus/triage/culprit.h"
#include "corpus/triage/further_reduction.h"
#include "corpus/triage/lost_convergence.h"
#include "corpus/triage/reach.h"
#include "generator/edit/queries.h"

namespace warpdiff {
namespace {

CodeChange change_between(const Instructions& failing, const Instructions& cured) {
  CodeChange change;
  std::ranges::set_difference(failing, cured, std::back_inserter(change.removed));
  std::ranges::set_difference(cured, failing, std::back_inserter(change.added));
  return change;
}

// For looking at, not for running: rows would add their address arithmetic to all code.
Program without_rows(Program program) {
  for (Variable& global : program.globals) {
    if (global.storage == Storage::kRow) global.storage = Storage::kBuffer;
  }
  return program;
}

bool has_index_with(const Program& program, bool (*is_sought)(const Expr&)) {
  return has_expression(program, [&](const Expr& expr) {
    return expr.kind == Expr::Kind::kIndex && any_node(expr.operands[1], is_sought);
  });
}

bool computes(const Expr& expr) { return is_application(expr) && !is_conversion(expr) && !is_opaque(expr); }

// A fault is too dear for every value to be hidden, but reduction would have made a harmless index a constant.
bool goes_wrong_in_an_index(const Case& reduced, const Remedies& remedies) {
  if (!has_index_with(reduced.program, computes)) return false;
  return reduced.failure.outcome.is_at_bad_address() ||
         std::ranges::any_of(remedies.twins, [](const Program& twin) { return has_index_with(twin, is_opaque); });
}

// A library's function is not the same code in other words. If it is wrong in every build, then it or our use of it is.
bool shows_another_way_is_right(const std::optional<Pattern>& cure) {
  const auto is_dropped_library = [&](const SpellingInfo& row) {
    return cure->remedy == Remedy::kPlainSpelling && row.feature == Feature::kLibraries &&
           row.label == cure->tree.labels.front();
  };
  return cure && std::ranges::none_of(kSpellings, is_dropped_library);
}

struct Experimented {
  CaseRef which;
  Remedies remedies;
};

class Student {
 public:
  Student(const Failure& failure, const Recurrence& recurrence, const Neighbours& neighbours,
          const TriageBackend& backend, Labels shown = {})
      : failure_(failure),
        recurrence_(recurrence),
        neighbours_(neighbours),
        backend_(backend),
        shown_(std::move(shown)) {}

  [[nodiscard]] Trial trial(const PatternSet& known) const { return {backend_, failure_, recurrence_.rate, known}; }

  [[nodiscard]] bool should_stop() const { return backend_.should_stop(); }

  [[nodiscard]] Experimented experiment(const Specimen& reduced, const PatternSet& known) const {
    Trial narrowing = trial(known);
    Program witness = reduce_launch(reduced.program, narrowing.predicate(), narrowing.limits());
    Trial remedying = trial(known);
    Remedies remedies = backend_.should_stop() ? Remedies() : try_remedies(reduced, witness, remedying);
    return {seal({reduced.program, failure_, remedies.cause, recurrence_.rate, neighbours_, std::move(witness)}),
            std::move(remedies)};
  }

  [[nodiscard]] Study conclude(const Experimented& seen, const Specimen& core) const {
    const Explanation explanation =
        backend_.explain(core, failure_, tries_for(recurrence_.rate, failure_), Builds::kForStage);
    Study study = {.core = seen.which,
                   .is_ever_right = shows_another_way_is_right(seen.which->cause.pattern) ||
                                    std::ranges::any_of(explanation.builds, is_pass, &BuildVerdict::verdict),
                   .stage = explanation.stage};
    record(seen.which, study.news, std::make_shared<DedupEvidence>(evidence_of(seen, explanation.stage)));
    return study;
  }

  void record(const CaseRef& which, Ledger& news, std::shared_ptr<const DedupEvidence> evidence = {}) const {
    news.add(which);
    for (const Outcome& outcome : recurrence_.outcomes) {
      news.add(Sighting{which->id, backend_.setting, outcome, microseconds_now(), std::exchange(evidence, {})});
    }
  }

 private:
  static constexpr size_t kMostTwins = 8;

  [[nodiscard]] DedupEvidence evidence_of(const Experimented& seen, std::string stage) const {
    const Program& program = seen.which->program;
    DedupEvidence evidence = {.stage = std::move(stage),
                              .cures = seen.remedies.cures,
                              .culprit_cures = seen.remedies.culprit_cures,
                              .constructs = constructs_of(program)};
    evidence.constructs.insert(shown_.begin(), shown_.end());
    if (needs_bystander(program)) evidence.constructs.insert(kBystander);
    if (!failure_.needs_running()) return evidence;
    if (goes_wrong_in_an_index(*seen.which, seen.remedies)) evidence.cures.push_back({Remedy::kOpaque, {kInIndex}});
    const CompiledCode computed = backend_.inspect(without_rows(program), failure_.build);
    evidence.ptx = {computed.ptx.begin(), computed.ptx.end()};
    if (!computed.ptx.empty()) {
      evidence.code = long_hash(fmt::format("{}\n{}", fmt::join(evidence.ptx, ";"), fmt::join(computed.sass, ";")));
    }
    const CompiledCode failing = backend_.inspect(program, failure_.build);
    for (const Program& cured : seen.remedies.twins) {
      if (evidence.twins.size() == kMostTwins) break;
      const Twin twin = twin_of(failing, backend_.inspect(cured, failure_.build));
      if (std::ranges::count(evidence.twins, twin) == 0) evidence.twins.push_back(twin);
    }
    if (seen.remedies.culprit) {
      const Instructions culprit = backend_.inspect(without_rows(*seen.remedies.culprit), failure_.build).ptx;
      evidence.culprit = {culprit.begin(), culprit.end()};
    }
    return evidence;
  }

  const Failure& failure_;
  const Recurrence& recurrence_;
  const Neighbours& neighbours_;
  const TriageBackend& backend_;
  Labels shown_;  // What an earlier experiment has shown of the failure.
};

// A known case of that kernel which has been studied already.
std::optional<Study> earlier_study(const std::string& kernel, const Knowledge& knowledge) {
  for (const Bug& bug : knowledge.bugs) {
    for (const auto& [id, known] : bug.cases()) {
      if (known->kernel != kernel) continue;
      for (const Sighting& sighting : bug.sightings_of(id)) {
        if (sighting.evidence) return Study{.core = known, .is_ever_right = true, .stage = sighting.evidence->stage};
      }
    }
  }
  return std::nullopt;
}

void link_to_core(const Case& larger, Study& study) {
  if (larger.id == study.core->id) return;
  study.news.add(Link{larger.id, study.core->id, Link::Ground::kIdentity, kReducesToIt, true, microseconds_now()});
}

// `steered_by` are the workarounds that the program was reduced under.
std::optional<Study> study_by_cure(const Specimen& reduced, const Student& student, const PatternSet& steered_by,
                                   const Knowledge& knowledge) {
  const PatternSet none;
  Experimented seen = student.experiment(reduced, steered_by);
  const CaseRef spelling = seen.which;
  std::optional<Study> found;
  Specimen core = reduced;
  if (Trial trial = student.trial(none); spelling->cause.pattern && !trial.is_dear()) {
    core = specimen_of(reduce_further(reduced, *spelling->cause.pattern, trial)).value_or(reduced);
    const std::string kernel = kernel_hash(core.program, spelling->neighbours, spelling->failure);
    found = earlier_study(kernel, knowledge);
    if (!found && kernel != spelling->kernel) seen = student.experiment(core, none);
  }
  // Half-studied wrong code cannot be grouped, but a crash needs only its signature.
  if (student.should_stop() && !knowledge.is_new_signature(spelling->failure.outcome)) return std::nullopt;
  if (!found) found = student.conclude(seen, core);
  // Its own pattern is what keeps generation from this spelling.
  if (spelling != found->core) student.record(spelling, found->news);
  link_to_core(*spelling, *found);
  return found;
}

}  // namespace

Twin twin_of(const CompiledCode& failing, const CompiledCode& cured) {
  return {change_between(failing.ptx, cured.ptx), change_between(failing.sass, cured.sass)};
}

std::optional<Study> study(const Specimen& reduced, const Failure& failure, const Recurrence& recurrence,
                           const Neighbours& neighbours, const Knowledge& knowledge, const PatternSet& workarounds,
                           const TriageBackend& backend, const CaseRef& earlier) {
  const Student student(failure, recurrence, neighbours, backend);
  const PatternSet none;
  const bool has_run = failure.needs_running() && failure.outcome.verdict != Verdict::kLoadFailure;
  const Failure wrong_vote = {{Verdict::kMismatch}, failure.build};
  Trial narrowing = student.trial(none);
  const auto voting = has_run ? as_lost_convergence(reduced.program, narrowing, backend) : std::nullopt;
  std::optional<Study> found;
  const auto again = voting ? measure_recurrence(*voting, wrong_vote, backend, Processes::kAny) : std::nullopt;
  std::optional<Specimen> least;
  if (again) {
    Trial trial(backend, wrong_vote, again->rate, none);
    least = specimen_of(reduce_code(voting->program, trial.predicate(), trial.limits())).value_or(*voting);
  }
  // If the vote can go, it has only shifted a fragile bug.
  if (least && families_of(least->program).contains("ballot")) {
    found =
        study_by_cure(*least, Student(wrong_vote, *again, neighbours, backend, {kLostConvergence}), none, knowledge);
    if (!found) return std::nullopt;
    // What seems to cure a race has mostly just changed its timing.
    const Cause cause = {.excluded = narrow_context_of(reduced.program)};
    const CaseRef spelling = seal({reduced.program, failure, cause, recurrence.rate, neighbours});
    student.record(spelling, found->news);
    link_to_core(*spelling, *found);
  } else {
    found = study_by_cure(reduced, student, earlier || failure.outcome.names_its_bug() ? none : workarounds, knowledge);
  }
  if (found && earlier) link_to_core(*earlier, *found);
  return found;
}

}  // namespace warpdiff
