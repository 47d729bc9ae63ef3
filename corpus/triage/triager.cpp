#include "corpus/triage/triager.h"

#include <algorithm>

#include "corpus/reduce/restart.h"
#include "corpus/stopwatch.h"
#include "corpus/store/stored_record.h"
#include "corpus/triage/cause.h"
#include "corpus/triage/exhibit.h"
#include "corpus/triage/fault.h"
#include "corpus/triage/hang.h"
#include "corpus/triage/naming.h"
#include "corpus/triage/recheck.h"
#include "corpus/triage/recognise.h"
#include "corpus/triage/study.h"
#include "corpus/triage/trial.h"

namespace warpdiff {
namespace {

using End = Examination::End;

constexpr int kMostBugsInAHit = 8;

bool blames_culprit(const std::optional<Pattern>& pattern) { return pattern && pattern->tree.is_cut; }

// The work on one hit.
class Inquest {
 public:
  Inquest(Hit hit, Tracker& tracker, const Backends& backends, const Triager::File& file)
      : hit_(std::move(hit)),
        tracker_(tracker),
        backends_(backends),
        backend_(backends(hit_.neighbours)),
        file_(file) {}

  // `workarounds` are those that keep it from what is known.
  Examination of_hit(PatternSet Knowledge::*workarounds) && {
    workarounds_ = workarounds;
    if (hit_.failure.outcome.verdict == Verdict::kHang) {
      if (auto bounded = hang_as_wrong_value(hit_.specimen.program, hit_.failure.build, backend_)) {
        hit_.specimen = std::move(*bounded);
        hit_.failure.outcome = {Verdict::kMismatch};
      }
    }
    if (hit_.failure.outcome.verdict == Verdict::kFault) isolate_as_wrong_value();
    take_many_inputs();
    result_.end = hit_.failure.outcome.names_its_bug() ? isolate(hit_.specimen, hit_.failure, {}) : isolate_each_bug();
    return std::move(result_);
  }

  Examination of_case(const CaseRef& recorded) && {
    take_many_inputs();
    result_.end = group(hit_.specimen, hit_.failure, recorded);
    return std::move(result_);
  }

 private:
  // If the wrong value is the fault's cause, its workaround then cures the fault, which needs no reduction.
  void isolate_as_wrong_value() {
    std::optional<Specimen> wrong = fault_as_wrong_value(hit_.specimen.program, hit_.failure.build, backend_);
    if (!wrong) return;
    const Hit fault = hit_;
    hit_.specimen = std::move(*wrong);
    hit_.failure.outcome = {Verdict::kMismatch};
    isolate_each_bug();
    hit_ = fault;
  }

  // Experiments on one thread's inputs would show little.
  void take_many_inputs() {
    if (hit_.failure.outcome.verdict != Verdict::kMismatch || hit_.specimen.program.shape.threads() > 1) return;
    const std::optional<Specimen> wide = specimen_of(on_many_inputs(hit_.specimen.program));
    if (!wide || backend_.retest(*wide, hit_.failure) != hit_.failure.outcome) return;
    // The new inputs must not have met another bug, in a build that was right.
    const Failure in_other = {hit_.failure.outcome, contrasting_build(hit_.failure.build)};
    if (backend_.retest(*wide, in_other) != backend_.retest(hit_.specimen, in_other)) return;
    if (!hit_.whole) hit_.whole = hit_.specimen.program;
    hit_.specimen = *wide;
  }

  // Each round works round all that is known; what still fails is another bug.
  End isolate_each_bug() {
    for (int round = 0; round < kMostBugsInAHit; ++round) {
      if (backend_.should_stop()) return End::kInterrupted;
      const auto knowledge = tracker_.knowledge(hit_.failure.build);
      Specimen treated = hit_.specimen;
      Failure failure = hit_.failure;
      const PatternSet& known = *knowledge.*workarounds_;
      if (known.avoid(treated.program)) {
        failure.outcome = backend_.retest(treated, failure, tries_to_be_cured(failure));
        if (is_pass(failure.outcome.verdict)) {
          for (const std::string& id : bugs_to_blame(hit_, *knowledge, backend_)) blame(id);
          break;
        }
        if (!is_bug(failure.outcome.verdict)) return End::kFlaky;
      }
      const End end = isolate(treated, failure, known);
      if (end != End::kExplained) return end == End::kFlaky && round > 0 ? End::kExplained : end;
      // Another round would only find the same again.
      const bool is_cheap = failure.outcome.verdict == Verdict::kMismatch;
      if (!is_cheap || !(*tracker_.knowledge(failure.build).*workarounds_).matches(treated.program)) break;
    }
    return End::kExplained;
  }

  // `treated` is the hit with the known workarounds in it.
  End isolate(const Specimen& treated, Failure failure, const PatternSet& known) {
    const std::optional<Recurrence> recurrence = measure_recurrence(treated, failure, backend_, Processes::kAny);
    if (!recurrence) return End::kFlaky;
    failure.outcome = recurrence->outcomes.front();
    // A candidate may fail only by chance, or only beside the others of its module.
    for (const bool is_each_alone : {false, true}) {
      const Stopwatch spent;
      Trial reduction(backend_, failure, recurrence->rate, known);
      ReductionLimits limits = reduction.limits();
      if (is_each_alone) limits.largest_batch = 1;
      Program program = reduce_code(hit_.specimen.program, reduction.predicate(), limits);
      if (must_give_up(failure)) return End::kInterrupted;
      result_.reduction_seconds.push_back(spent.seconds());
      known.avoid(program);
      const std::optional<Specimen> reduced = specimen_of(std::move(program));
      if (const End end = reduced ? group(*reduced, failure) : End::kFlaky; end != End::kFlaky) return end;
    }
    return group(treated, failure);
  }

  // Half-reduced wrong code cannot be grouped, but a new crash is worth filing as it stands.
  [[nodiscard]] bool must_give_up(const Failure& failure) const {
    return backend_.should_stop() && !tracker_.knowledge()->is_new_signature(failure.outcome);
  }

  End group(const Specimen& reduced, const Failure& failure, const CaseRef& recorded = {}) {
    std::optional<Study> studied;
    if (const End end = study_into(studied, reduced, failure, recorded); !studied) return end;
    const std::optional<Specimen> core = recorded ? std::nullopt : specimen_of(studied->core->program);
    const std::optional<Failure> in_plain_cuda =
        core ? failure_in_plain_cuda(*core, studied->core->failure) : std::nullopt;
    std::optional<Study> plain;
    if (in_plain_cuda && study_into(plain, *core, *in_plain_cuda, {}) == End::kInterrupted) return End::kInterrupted;
    // In another stage it has met another bug, which the ordinary builds will find for themselves.
    if (!plain || is_in_ptxas(plain->stage) != is_in_ptxas(studied->stage)) return record(*studied, recorded);
    // It is announced in the build that people use, and keeps the case whose pattern serves the hunted one.
    plain->news.add(studied->news);
    plain->news.add(Link{studied->core->id, plain->core->id, Link::Ground::kExperiment, "fails in plain CUDA too", true,
                         microseconds_now()});
    return record(*plain, {});
  }

  // For a hunted build's failure that no signature accounts for.
  [[nodiscard]] std::optional<Failure> failure_in_plain_cuda(const Specimen& core, const Failure& failure) const {
    const Outcome& outcome = failure.outcome;
    if (!tracker_.is_hunted(failure.build) || tracker_.knowledge()->with_signature(outcome) != nullptr)
      return std::nullopt;
    for (const char* build : {kOptimisedBuild, kDebugBuild}) {
      const Outcome there = backend_.retest(core, {outcome, build});
      // Each library has its own copy of ptxas, so the site of a crash may differ.
      const bool do_both_crash = there.verdict == Verdict::kCompilerCrash && outcome.verdict == there.verdict;
      if (there == outcome || do_both_crash) return Failure{there, build};
      // Wrong code under -G too would rather accuse the interpreter.
      if (failure.needs_running()) break;
    }
    return std::nullopt;
  }

  End study_into(std::optional<Study>& studied, const Specimen& reduced, Failure failure, const CaseRef& recorded) {
    const std::optional<Recurrence> recurrence = measure_recurrence(reduced, failure, backend_, Processes::kAny);
    if (!recurrence) return End::kFlaky;
    failure.outcome = recurrence->outcomes.front();
    const auto known = tracker_.knowledge(failure.build);
    studied = study(reduced, failure, *recurrence, hit_.neighbours, *known, *known.*workarounds_, backend_, recorded);
    return studied ? End::kExplained : End::kInterrupted;
  }

  End record(Study& studied, const CaseRef& recorded) {
    const Failure& failure = studied.core->failure;
    // Whatever it computes, a valid program must compile and load.
    if (failure.needs_running() && failure.outcome.verdict != Verdict::kLoadFailure && !studied.is_ever_right) {
      result_.disputed = studied.core->program;
      return End::kDisputed;
    }
    if (const auto knowledge = tracker_.knowledge();
        recorded && knowledge->bug_with_case(recorded->id)->is_announced()) {
      tracker_.add(studied.news);
      return End::kExplained;
    }
    std::optional<Tracker::Admission> admission = tracker_.admit(studied);
    if (!admission && link_by_workaround(studied)) admission = tracker_.admit(studied);
    if (!admission) {
      const std::optional<Dossier> dossier = confirm(studied);
      if (!dossier) return End::kFlaky;
      try_catalogued_crashes(failure, studied.news);
      admission = tracker_.admit(studied, dossier, ids_for(*studied.core, dossier->failure.outcome));
    }
    blame(admission.value().id);
    if (admission->fresh) file_(*admission->fresh);
    return End::kExplained;
  }

  // Cases of the first format have no evidence, but they do have their cures.
  bool link_by_workaround(Study& studied) const {
    const Case& core = *studied.core;
    const std::optional<Specimen> specimen = specimen_of(core.program);
    if (!specimen || core.failure.outcome.verdict != Verdict::kMismatch) return false;
    const auto knowledge = tracker_.knowledge(core.failure.build);
    for (const Knowledge::Entry& entry : knowledge->entries) {
      if (!entry.signatures.empty() || !entry.patterns.matches(core.program)) continue;
      for (const CaseRef& known : entry.cases) {
        const std::optional<Pattern>& pattern = known->cause.pattern;
        if (!pattern || find_op(pattern->tree.labels.front()) == nullptr) continue;
        // A culprit is wrong under any consumer, so it stands in for other bugs' operands too.
        if (blames_culprit(core.cause.pattern) && !blames_culprit(pattern)) continue;
        const std::optional<Specimen> treated = worked_round(*specimen, *pattern);
        if (!treated || !is_pass(backend_.retest(*treated, core.failure, tries_to_be_cured(core.failure)).verdict))
          continue;
        studied.news.add(
            Link{core.id, known->id, Link::Ground::kExperiment, "cured by its workaround", true, microseconds_now()});
        return true;
      }
    }
    return false;
  }

  // A crash site moves with the toolkit, so only trying can say whether the catalogue has this one.
  void try_catalogued_crashes(const Failure& failure, Ledger& news) const {
    if (failure.outcome.verdict != Verdict::kCompilerCrash) return;
    for (const auto& [id, known] : catalogue().cases()) {
      const auto is_here = [&](const Sighting& one) { return one.setting.toolkit == backend_.setting.toolkit; };
      if (known->failure.needs_running() || std::ranges::any_of(catalogue().sightings_of(id), is_here)) continue;
      for (const Sighting& sighting : recheck({&known, 1}, backends_)) {
        if (sighting.outcome != failure.outcome) continue;
        const std::string own = news.cases().begin()->first;
        return news.add(Link{own, id, Link::Ground::kIdentity, "same signature", true, sighting.time});
      }
    }
  }

  // Nothing unless it fails in fresh processes.
  [[nodiscard]] std::optional<Dossier> confirm(const Study& studied) const {
    const Case& core = *studied.core;
    const PatternSet none;
    for (const Program& program : {core.witness.value_or(core.program), core.program}) {
      Trial trial(backend_, core.failure, core.rate, none);
      if (auto dossier = confirm(core, exhibit_of(program, core.cause.pattern, trial))) return dossier;
    }
    return std::nullopt;
  }

  [[nodiscard]] std::optional<Dossier> confirm(const Case& core, Exhibit exhibit) const {
    Failure failure = core.failure;
    const std::optional<Specimen> specimen = specimen_of(exhibit.failing);
    const auto recurrence =
        specimen ? measure_recurrence(*specimen, failure, backend_, Processes::kFresh) : std::nullopt;
    if (!recurrence) return std::nullopt;
    failure.outcome = recurrence->outcomes.front();
    Dossier dossier = {
        {.failure = failure,
         .explanation = backend_.explain(*specimen, failure, tries_for(recurrence->rate, failure), Builds::kAll),
         .setting = backend_.setting,
         .origin = hit_.origin,
         .first_seen_seconds = hit_.seconds,
         .reduction_seconds = result_.reduction_seconds.empty() ? 0 : result_.reduction_seconds.back(),
         .case_id = core.id,
         .rate = recurrence->rate,
         .is_ambiguous = rests_on_ambiguity(exhibit.failing, failure),
         .hunted_in = hit_.failure.build},
        hit_.whole.value_or(hit_.specimen.program),
        std::move(exhibit.failing),
        hit_.neighbours,
        std::move(exhibit.cured)};
    dossier.title = title_of(dossier);
    if (dossier.cured) dossier.workaround = workaround_of(dossier, core.cause.pattern.value());
    return dossier;
  }

  void blame(const std::string& id) {
    if (std::ranges::find(result_.bugs, id) == result_.bugs.end()) result_.bugs.push_back(id);
  }

  Hit hit_;
  Tracker& tracker_;
  const Backends& backends_;
  const TriageBackend backend_;
  const Triager::File& file_;
  PatternSet Knowledge::*workarounds_ = &Knowledge::by_cure;
  Examination result_;
};

}  // namespace

Examination Triager::examine(const Hit& hit) {
  if (auto bugs = recognise(hit, *tracker_.knowledge(hit.failure.build), backends_(hit.neighbours)))
    return {.bugs = std::move(*bugs)};
  return Inquest(hit, tracker_, backends_, file_).of_hit(&Knowledge::by_cure);
}

Examination Triager::look_again(const Hit& hit) {
  return Inquest(hit, tracker_, backends_, file_).of_hit(&Knowledge::by_narrow_cure);
}

Examination Triager::study_again(const CaseRef& recorded, double seconds) {
  std::optional<Specimen> specimen = specimen_of(recorded->program);
  if (!specimen) return {End::kDisputed};
  Hit hit = {std::move(*specimen), recorded->failure, "case " + recorded->id, seconds, recorded->neighbours};
  // A crash may have become an error since.
  if (!hit.failure.needs_running())
    hit.failure.outcome =
        backends_(hit.neighbours).retest(hit.specimen, hit.failure, tries_for(recorded->rate, hit.failure));
  if (!is_bug(hit.failure.outcome.verdict)) return {End::kFlaky};
  return Inquest(std::move(hit), tracker_, backends_, file_).of_case(recorded);
}

}  // namespace warpdiff
