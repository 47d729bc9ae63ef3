#include "corpus/triage/examine.h"

#include <algorithm>

#include "corpus/stopwatch.h"
#include "corpus/triage/cause.h"
#include "corpus/triage/cure_tree.h"
#include "corpus/triage/hang.h"
#include "corpus/triage/kinship.h"
#include "corpus/triage/naming.h"
#include "corpus/triage/trial.h"

namespace warpdiff {
namespace {

using End = Examination::End;

constexpr int kMostBugsInAHit = 8;
// A crash is recognised without them; more forms only keep generation away from it.
constexpr size_t kMostFormsOfACrash = 6;

Outcome test_one(const Specimen& specimen, const Failure& failure, const Bench& bench) {
  return bench.test({&specimen, 1}, failure.build, !fails_to_compile(failure.outcome.verdict)).front();
}

// For a hit that all the known workarounds together cure: the bugs whose own workaround it cannot do without.
std::vector<std::string> bugs_to_blame(const Hit& hit, const Knowledge& knowledge, const Bench& bench) {
  std::vector<const Knowledge::Entry*> suspects;
  for (const auto& entry : knowledge.entries) {
    if (!is_grouped_by_signature(entry->bug.failure.outcome.verdict) && entry->patterns.matches(hit.specimen.program)) {
      suspects.push_back(entry.get());
    }
  }
  std::vector<std::string> ids;
  if (suspects.size() > 1 && hit.failure.outcome.verdict == Verdict::kMismatch) {
    std::vector<Specimen> all_but_one(suspects.size(), hit.specimen);
    for (size_t spared = 0; spared < suspects.size(); ++spared) {
      for (const Knowledge::Entry* suspect : suspects) {
        if (suspect != suspects[spared]) suspect->patterns.avoid(all_but_one[spared].program);
      }
    }
    const std::vector<Outcome> outcomes = bench.test(all_but_one, hit.failure.build, true);
    for (size_t spared = 0; spared < suspects.size(); ++spared) {
      if (!is_pass(outcomes[spared].verdict)) ids.push_back(suspects[spared]->bug.id);
    }
  }
  if (ids.empty() && !suspects.empty()) ids.push_back(suspects.front()->bug.id);
  return ids;
}

class Examiner {
 public:
  Examiner(Hit hit, Catalog& catalog, const Bench& bench, const Discoveries& discoveries)
      : hit_(std::move(hit)), catalog_(catalog), bench_(bench), discoveries_(discoveries) {}

  Examination run() {
    result_.end = is_grouped_by_signature(hit_.failure.outcome.verdict) ? examine_crash() : examine_wrong_code();
    return result_;
  }

 private:
  End examine_crash() {
    if (test_one(hit_.specimen, hit_.failure, bench_) != hit_.failure.outcome) return End::kFlaky;
    return isolate(hit_.failure, PatternSet());
  }

  // Each round works round all that is known; what still fails is another bug.
  End examine_wrong_code() {
    for (int round = 0; round < kMostBugsInAHit; ++round) {
      const auto knowledge = catalog_.knowledge();
      Specimen treated = hit_.specimen;
      const bool changed = knowledge->wrong_code.avoid(treated.program);
      const Outcome outcome = test_one(treated, hit_.failure, bench_);
      if (is_pass(outcome.verdict)) {
        if (!changed) return End::kFlaky;
        for (const std::string& id : bugs_to_blame(hit_, *knowledge, bench_)) blame(id);
        break;
      }
      const End end = isolate({outcome, hit_.failure.build}, knowledge->wrong_code);
      if (end != End::kExplained) return end;
      // Another round would only find the same again.
      const bool is_cheap = outcome.verdict == Verdict::kMismatch;
      if (!is_cheap || !catalog_.knowledge()->wrong_code.matches(treated.program)) break;
    }
    return End::kExplained;
  }

  End isolate(const Failure& failure, const PatternSet& known) {
    const Stopwatch spent;
    Trial reduction(bench_, failure, known);
    Program program = reduce_code(hit_.specimen.program, reduction.predicate(), reduction.limits());
    // A half-reduced crash still has its signature, but half-reduced wrong code cannot be grouped.
    const bool has_signature = is_grouped_by_signature(failure.outcome.verdict);
    if (bench_.should_stop() && !has_signature) return End::kInterrupted;
    known.avoid(program);
    const std::optional<Specimen> reduced = specimen_of(std::move(program));
    if (!reduced) return End::kFlaky;

    Finding finding = {.failure = failure,
                       .explanation = bench_.explain(*reduced, failure),
                       .origin = hit_.origin,
                       .first_seen_seconds = hit_.seconds,
                       .reduction_seconds = spent.seconds(),
                       .original = hit_.specimen.program,
                       .neighbours = hit_.neighbours};
    result_.reduction_seconds.push_back(finding.reduction_seconds);
    Trial experiments(bench_, failure, known);
    Example& example = finding.examples.emplace_back(
        Example{.program = reduced->program,
                .cause = bench_.should_stop() ? Cause() : find_cause(*reduced, experiments),
                .fingerprint = has_signature ? Fingerprint() : bench_.fingerprint(reduced->program, failure.build)});
    for (const BuildVerdict& build : finding.explanation.builds) {
      if (is_pass(build.verdict)) example.passing.insert(build.build);
    }
    if (!fails_to_compile(failure.outcome.verdict) && !example.cause.pattern && example.passing.empty()) {
      result_.disputed = reduced->program;
      return End::kDisputed;
    }
    finding.title = title_of(finding);
    finding.id = id_of(finding);
    return group(std::move(finding));
  }

  // Reduction has had to stop short of the known forms. If the program gets to one once it may, it is a disguise.
  std::optional<std::string> known_bug_behind(const Finding& finding) {
    const Program& program = finding.examples.front().program;
    const auto knowledge = catalog_.knowledge();
    if (finding.failure.outcome.verdict != Verdict::kMismatch || knowledge->entries.empty()) return std::nullopt;
    // With a workaround in it, it holds a known bug as well as its own.
    if (std::ranges::any_of(values_of(program), [](const Expr* value) { return is_opaque(*value); }))
      return std::nullopt;
    const PatternSet none;
    Trial trial(bench_, finding.failure, none);
    const std::optional<Specimen> bare = specimen_of(reduce_code(program, trial.predicate(), trial.limits()));
    const auto bugs = bare ? recognise({*bare, finding.failure}, *knowledge, bench_) : std::nullopt;
    return bugs && !bugs->empty() ? std::optional(bugs->front()) : std::nullopt;
  }

  End group(Finding finding) {
    KnownBug form = {finding.id, finding.failure, finding.explanation.stage, finding.examples};
    // Before the lock, as it takes a while; and only if nothing quicker tells.
    const bool looks_new = find_kin(finding, *catalog_.knowledge(), bench_) == nullptr;
    const std::optional<std::string> behind = looks_new ? known_bug_behind(finding) : std::nullopt;
    auto lock = catalog_.lock_for_grouping();
    const auto knowledge = catalog_.knowledge();
    const KnownBug* kin = behind ? knowledge->with_id(*behind) : find_kin(finding, *knowledge, bench_);
    if (kin != nullptr) {
      form = {kin->id, kin->failure, kin->stage, finding.examples};
    } else if (!confirm(finding)) {
      return End::kFlaky;
    }
    const bool teaches = kin == nullptr || adds_to(*kin, form.examples.front());
    if (teaches) catalog_.learn(form);
    lock.unlock();

    blame(form.id);
    if (kin == nullptr) discoveries_.new_bug(std::move(finding));
    if (teaches) discoveries_.new_form(form);
    return End::kExplained;
  }

  static bool adds_to(const KnownBug& bug, const Example& example) {
    return std::ranges::find(bug.examples, example.cause, &Example::cause) == bug.examples.end();
  }

  // Sets the finding's reduced program to one that fails in fresh processes.
  bool confirm(Finding& finding) {
    const PatternSet none;
    Trial trial(bench_, finding.failure, none);
    const Program& wide = finding.examples.front().program;
    const bool execute = !fails_to_compile(finding.failure.outcome.verdict);
    for (const Program& program : {reduce_launch(wide, trial.predicate(), trial.limits()), wide}) {
      const std::optional<Specimen> specimen = specimen_of(program);
      if (specimen && bench_.test_afresh(*specimen, finding.failure.build, execute) == finding.failure.outcome) {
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
  const Bench& bench_;
  const Discoveries& discoveries_;
  Examination result_;
};

}  // namespace

std::optional<std::vector<std::string>> recognise(const Hit& hit, const Knowledge& knowledge, const Bench& bench) {
  if (is_grouped_by_signature(hit.failure.outcome.verdict)) {
    const Knowledge::Entry* entry = knowledge.with_signature(hit.failure.outcome);
    if (entry == nullptr) return std::nullopt;
    const bool teaches =
        entry->bug.examples.size() < kMostFormsOfACrash && !entry->patterns.matches(hit.specimen.program);
    return teaches ? std::nullopt : std::optional(std::vector{entry->bug.id});
  }
  Specimen treated = hit.specimen;
  if (!knowledge.wrong_code.avoid(treated.program) || !is_pass(test_one(treated, hit.failure, bench).verdict)) {
    return std::nullopt;
  }
  return bugs_to_blame(hit, knowledge, bench);
}

Examination examine(const Hit& hit, Catalog& catalog, const Bench& bench, const Discoveries& discoveries) {
  if (auto bugs = recognise(hit, *catalog.knowledge(), bench)) return {.bugs = std::move(*bugs)};
  Hit examined = hit;
  if (hit.failure.outcome.verdict == Verdict::kHang) {
    if (auto bounded = hang_as_wrong_value(hit.specimen.program, hit.failure.build, bench)) {
      examined.specimen = std::move(*bounded);
      examined.failure.outcome = {Verdict::kMismatch};
    }
  }
  return Examiner(std::move(examined), catalog, bench, discoveries).run();
}

}  // namespace warpdiff
