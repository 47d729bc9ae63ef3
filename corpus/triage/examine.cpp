#include "corpus/triage/examine.h"

#include <algorithm>

#include "corpus/stopwatch.h"
#include "corpus/triage/cause.h"
#include "corpus/triage/generalise.h"
#include "corpus/triage/hang.h"
#include "corpus/triage/kinship.h"
#include "corpus/triage/naming.h"
#include "corpus/triage/recognise.h"
#include "corpus/triage/trial.h"

namespace warpdiff {
namespace {

using End = Examination::End;

constexpr int kMostBugsInAHit = 8;

class Examiner {
 public:
  Examiner(Hit hit, Catalog& catalog, const TriageBackend& backend, const Discoveries& discoveries)
      : hit_(std::move(hit)), catalog_(catalog), backend_(backend), discoveries_(discoveries) {}

  Examination run() {
    result_.end = is_grouped_by_signature(hit_.failure.outcome.verdict) ? examine_crash() : examine_wrong_code();
    return result_;
  }

 private:
  End examine_crash() {
    if (backend_.retest(hit_.specimen, hit_.failure) != hit_.failure.outcome) return End::kFlaky;
    return isolate(hit_.failure, PatternSet());
  }

  // Each round works round all that is known; what still fails is another bug.
  End examine_wrong_code() {
    for (int round = 0; round < kMostBugsInAHit; ++round) {
      const auto knowledge = catalog_.knowledge();
      Specimen treated = hit_.specimen;
      const bool changed = knowledge->wrong_code.avoid(treated.program);
      const Outcome outcome = backend_.retest(treated, hit_.failure);
      if (is_pass(outcome.verdict)) {
        if (!changed) return End::kFlaky;
        for (const std::string& id : bugs_to_blame(hit_, *knowledge, backend_)) blame(id);
        break;
      }
      if (!is_bug(outcome.verdict)) return End::kFlaky;
      const End end = isolate({outcome, hit_.failure.build}, knowledge->wrong_code);
      if (end != End::kExplained) return end;
      // Another round would only find the same again.
      const bool is_cheap = outcome.verdict == Verdict::kMismatch;
      if (!is_cheap || !catalog_.knowledge()->wrong_code.matches(treated.program)) break;
    }
    return End::kExplained;
  }

  // Half-reduced wrong code cannot be grouped, but a new crash is worth filing as it stands.
  [[nodiscard]] bool must_give_up(const Failure& failure) const {
    return backend_.should_stop() && !catalog_.knowledge()->is_new_signature(failure.outcome);
  }

  End isolate(const Failure& failure, const PatternSet& known) {
    const Stopwatch spent;
    Trial reduction(backend_, failure, known);
    Program program = reduce_code(hit_.specimen.program, reduction.predicate(), reduction.limits());
    if (must_give_up(failure)) return End::kInterrupted;
    known.avoid(program);
    const std::optional<Specimen> reduced = specimen_of(std::move(program));
    if (!reduced) return End::kFlaky;

    Finding finding = {.failure = failure,
                       .explanation = backend_.explain(*reduced, failure),
                       .origin = hit_.origin,
                       .first_seen_seconds = hit_.seconds,
                       .reduction_seconds = spent.seconds(),
                       .original = hit_.whole.value_or(hit_.specimen.program),
                       .neighbours = hit_.neighbours};
    result_.reduction_seconds.push_back(finding.reduction_seconds);
    const Example& example = finding.examples.emplace_back(study(*reduced, finding, known));
    if (must_give_up(failure)) return End::kInterrupted;
    // Whatever it computes, a valid program must compile and load.
    const Verdict verdict = failure.outcome.verdict;
    if (!fails_to_compile(verdict) && verdict != Verdict::kLoadFailure && !example.cause.pattern &&
        example.passing.empty()) {
      result_.disputed = reduced->program;
      return End::kDisputed;
    }
    finding.title = title_of(finding);
    finding.id = id_of(finding);
    return group(std::move(finding));
  }

  Example study(const Specimen& reduced, const Finding& finding, const PatternSet& known) {
    const std::string& build = finding.failure.build;
    Example example = {reduced.program};
    for (const BuildVerdict& tried : finding.explanation.builds) {
      if (is_pass(tried.verdict)) example.passing.insert(tried.build);
    }
    Trial experiments(backend_, finding.failure, known);
    if (!backend_.should_stop()) example.cause = find_cause(reduced, experiments);
    if (fails_to_compile(finding.failure.outcome.verdict)) return example;
    example.fingerprint = backend_.fingerprint(reduced.program, build);
    if (const auto culprit =
            example.cause.pattern ? culprit_alone(reduced.program, *example.cause.pattern) : std::nullopt) {
      example.culprit_instructions = backend_.fingerprint(*culprit, build).instructions;
    }
    return example;
  }

  End group(Finding finding) {
    // Before the lock, as this can take a while.
    std::optional<Kin> kin = find_kin(finding, *catalog_.knowledge(), backend_);
    if (!kin) kin = find_kin_by_reducing(finding, *catalog_.knowledge(), backend_);
    if (!kin && must_give_up(finding.failure)) return End::kInterrupted;
    auto lock = catalog_.lock_for_grouping();
    if (!kin) kin = find_kin(finding, *catalog_.knowledge(), backend_);
    if (!kin && !confirm(finding)) return End::kFlaky;
    while (!kin && !discoveries_.claim(finding)) kin = find_kin(finding, *catalog_.knowledge(), backend_);
    const auto knowledge = catalog_.knowledge();

    KnownBug form = {finding.id, finding.failure, finding.explanation.stage, finding.examples};
    bool teaches = true;
    if (const KnownBug* known = kin ? knowledge->with_id(kin->id) : nullptr) {
      form = {known->id, known->failure, known->stage, finding.examples};
      form.examples.front().grouped_because = kin->reason;
      teaches = adds_to(*known, form.examples.front());
    }
    if (teaches) catalog_.learn(form);
    lock.unlock();

    blame(form.id);
    if (!kin) discoveries_.new_bug(std::move(finding));
    if (teaches) discoveries_.new_form(form);
    return End::kExplained;
  }

  static bool adds_to(const KnownBug& bug, const Example& example) {
    // A construct is shunned only once a second example has it.
    return std::ranges::count(bug.examples, example.cause, &Example::cause) < (example.cause.shunned.empty() ? 1 : 2);
  }

  // Sets the finding's reduced program to one that fails in fresh processes.
  bool confirm(Finding& finding) {
    const PatternSet none;
    Trial trial(backend_, finding.failure, none);
    const Program& wide = finding.examples.front().program;
    const bool execute = !fails_to_compile(finding.failure.outcome.verdict);
    for (const Program& program : {reduce_launch(wide, trial.predicate(), trial.limits()), wide}) {
      const std::optional<Specimen> specimen = specimen_of(program);
      if (specimen && backend_.test_afresh(*specimen, finding.failure.build, execute) == finding.failure.outcome) {
        finding.reduced = program;
        return true;
      }
    }
    return false;
  }

  void blame(const std::string& id) {
    if (std::ranges::find(result_.bugs, id) == result_.bugs.end()) result_.bugs.push_back(id);
  }

  Hit hit_;
  Catalog& catalog_;
  const TriageBackend& backend_;
  const Discoveries& discoveries_;
  Examination result_;
};

}  // namespace

Examination examine(const Hit& hit, Catalog& catalog, const TriageBackend& backend, const Discoveries& discoveries) {
  if (auto bugs = recognise(hit, *catalog.knowledge(), backend)) return {.bugs = std::move(*bugs)};
  Hit examined = hit;
  if (hit.failure.outcome.verdict == Verdict::kHang) {
    if (auto bounded = hang_as_wrong_value(hit.specimen.program, hit.failure.build, backend)) {
      examined.specimen = std::move(*bounded);
      examined.failure.outcome = {Verdict::kMismatch};
    }
  }
  return Examiner(std::move(examined), catalog, backend, discoveries).run();
}

}  // namespace warpdiff
