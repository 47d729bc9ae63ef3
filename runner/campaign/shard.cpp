#include "runner/campaign/shard.h"

#include <fmt/format.h>

#include "corpus/store/files.h"
#include "reports/summary.h"
#include "runner/machine_error.h"

namespace warpdiff {
namespace {

constexpr size_t kMostWaitingHits = 256;
constexpr double kTriageShare = 0.25;
// So long before a time limit, hits get every core that they can use.
constexpr double kCatchUpSeconds = 15;
// So long after it, a hit is left for the next run. A new crash is filed as it then stands, so it gets longer.
constexpr double kGraceSeconds = 3;
constexpr double kNewCrashGraceSeconds = 20;
constexpr double kNewsSeconds = 5;
constexpr int kMostSkipsInARow = 8;

}  // namespace

Shard::Shard(CampaignOptions options, Shared shared, std::span<const RunRecord> earlier)
    : options_(std::move(options)),
      shared_(shared),
      record_(new_run(options_.testbeds.front().setting(), options_.jobs)),
      strategies_(shared.folder, options_, [this](const std::string& news) { shared_.console.say(news); }),
      desk_(shared.folder, record_, options_.not_avoided,
            {.say = [this](const std::string& news) { shared_.console.say(news); },
             .on_form =
                 [this](const KnownBug& form) {
                   const std::scoped_lock lock(mutex_);
                   waiting_.note(form);
                 },
             .on_bug = [this](const Finding& finding) { hear_of_bug(finding); }}),
      leases_(shared.folder, earlier, record_.setting, options_.sources, options_.seed),
      tally_{.executed = options_.testbeds.front().gpu.has_value(),
             .pair_kernels_a_pass = strategies_.pair_kernels_a_pass()},
      waiting_(kMostWaitingHits) {
  save();
  const size_t gpus = options_.testbeds.size();
  shared_.console.say(fmt::format("fuzzing {}{} with {} jobs, from {} {}", describe(record_.setting),
                                  gpus > 1 ? fmt::format(" ({} GPUs)", gpus) : "", options_.jobs,
                                  options_.sources.front()->unit, leases_.next().*options_.sources.front()->position));
}

Shard::Step Shard::step(Harness& harness) {
  if (is_lost_ || shared_.allowance.must_stop(kNewCrashGraceSeconds)) return Step::kFinished;
  try {
    harness.move_to_next_gpu();
    const Step step = do_next(harness);
    count({.health = harness.compiler().take_events()});
    return step;
  } catch (const GpuLost&) {
    if (is_lost_.exchange(true)) return Step::kWorked;
    count({.health = {{harness.testbed().gpu.value().label() + " lost", 1}}});
    throw;
  }
}

// An exception leaves the counts of busy threads too high, but it also ends the shard.
Shard::Step Shard::do_next(Harness& harness) {
  std::unique_lock lock(mutex_);
  const bool has_programs_left = shared_.allowance.has_programs_left();
  if (!is_catching_up_ && (!since_caught_up_ || (has_programs_left && since_caught_up_->seconds() >= kNewsSeconds))) {
    is_catching_up_ = true;
    lock.unlock();
    catch_up(harness);
  } else if (!since_caught_up_) {
    return Step::kIdle;
  } else if (const std::optional<Hit> hit = is_triage_due() ? waiting_.pop() : std::nullopt) {
    ++examining_;
    lock.unlock();
    triage(*hit, harness);
  } else if (has_programs_left) {
    ++fuzzing_;
    lock.unlock();
    fuzz(harness);
  } else {
    return fuzzing_ > 0 ? Step::kIdle : Step::kFinished;
  }
  return Step::kWorked;
}

void Shard::catch_up(Harness& harness) {
  std::unique_lock lock(mutex_);
  const bool is_first = !since_caught_up_;
  const size_t room = kMostWaitingHits - waiting_.size();
  lock.unlock();
  try {
    desk_.catch_up(harness);
    for (const CampaignFolder& known : options_.known) {
      if (is_first) desk_.recall(known, harness);
    }
  } catch (const OutOfMemory&) {
    skip_for_lack_of_memory();
  }
  for (Hit& hit :
       desk_.held().adopt(room, [&](const Failure& failure) { return harness.testbed().can_show(failure); })) {
    enqueue(std::move(hit));
  }
  lock.lock();
  since_caught_up_.emplace();
  is_catching_up_ = false;
}

bool Shard::is_triage_due() const {
  const Allowance& allowance = shared_.allowance;
  if (allowance.is_past_limit_by(-kCatchUpSeconds) || !allowance.has_programs_left()) return true;
  if (options_.jobs > 1) return examining_ < std::max(1.0, kTriageShare * options_.jobs);
  return static_cast<double>(count_of(tally_.core_milliseconds, "triage")) <=
         kTriageShare * 1000 * allowance.run_seconds();
}

double Shard::pairs_done() const {
  return share_of_pairs({.next = leases_.next(), .pair_kernels_a_pass = strategies_.pair_kernels_a_pass()});
}

void Shard::fuzz(Harness& harness) {
  const SourceInfo& source = strategies_.choose(pairs_done());
  if (const uint64_t granted = shared_.allowance.reserve(source.batch); granted > 0) {
    const Range range = leases_.take(source, granted);
    shared_.allowance.refund(granted - range.count);
    try {
      count(test({&source, range.first, range.count}, harness));
      leases_.note_tested(source, range);
    } catch (const OutOfMemory&) {
      skip_for_lack_of_memory();
    } catch (...) {
      shared_.allowance.refund(range.count);
      leases_.give_back(source, range);
      throw;
    }
  }
  const std::scoped_lock lock(mutex_);
  --fuzzing_;
}

Tally Shard::test(const Claim& claim, Harness& harness) {
  const Stopwatch spent;
  const std::string strategy(claim.source->strategy);
  const auto knowledge = options_.avoid ? desk_.knowledge() : std::make_shared<const Knowledge>();
  Tally making;
  const std::vector<Subject> subjects = strategies_.make(claim, *knowledge, making);
  making.phase_microseconds["generation"] = spent.microseconds();
  BatchResult result = test_batch(subjects, strategy, harness);
  result.tally.add(making);
  for (const Subject& subject : result.invalid) {
    shared_.folder.set_aside("invalid", subject.origin, subject.generated.program);
  }
  const std::optional<Gpu> gpu = harness.testbed().gpu;
  for (const Hit& hit : result.hits) take_in(hit, gpu ? &*gpu : nullptr, harness, result.tally);
  strategies_.learn(claim, subjects, result, spent.seconds());
  result.tally.core_milliseconds[strategy] = spent.milliseconds();
  return std::move(result.tally);
}

void Shard::take_in(Hit hit, const Gpu* seen_on, Harness& harness, Tally& tally) {
  hit.seconds = shared_.allowance.now();
  if (seen_on != nullptr && desk_.disprove(hit, *seen_on, harness, tally)) {
    const std::string verdict(name_of(hit.failure.outcome.verdict));
    if (count_of(tally.verdicts, verdict) <= 1) {
      tally.verdicts.erase(verdict);
    } else {
      --tally.verdicts[verdict];
    }
    ++tally.verdicts[std::string(name_of(Verdict::kFlaky))];
  } else if (!desk_.recognise(hit, harness, tally)) {
    desk_.held().hold(hit);
    enqueue(std::move(hit));
  }
}

void Shard::enqueue(Hit hit) {
  std::unique_lock lock(mutex_);
  const std::optional<Hit> dropped = waiting_.push(std::move(hit), *desk_.knowledge());
  if (!dropped) return;
  ++tally_.examinations["dropped"];
  lock.unlock();
  desk_.held().settle(*dropped);
}

void Shard::triage(const Hit& hit, Harness& harness) {
  const Stopwatch spent;
  Tally done;
  const double grace = desk_.knowledge()->is_new_signature(hit.failure.outcome) ? kNewCrashGraceSeconds : kGraceSeconds;
  try {
    desk_.examine(
        hit, harness, [&] { return shared_.allowance.must_stop(grace); }, done);
  } catch (const OutOfMemory&) {
    skip_for_lack_of_memory();
    desk_.held().settle(hit);
    ++done.examinations["dropped"];
  }
  done.core_milliseconds["triage"] = spent.milliseconds();
  const std::scoped_lock lock(mutex_);
  tally_.add(done);
  --examining_;
}

void Shard::hear_of_bug(const Finding& finding) {
  shared_.hook.start(shared_.folder.root() / CampaignFolder::folder_of(finding.id));
  Tally done;
  strategies_.hear_of_bug(finding, done);
  count(done);
}

// Call from the handler. One program can be too much for the cap; all of them mean that the machine has no memory.
void Shard::skip_for_lack_of_memory() {
  const std::scoped_lock lock(mutex_);
  ++tally_.health["batches or hits skipped for lack of memory"];
  lack_of_memory_ = std::current_exception();
  if (++skips_in_a_row_ > kMostSkipsInARow + options_.jobs) std::rethrow_exception(lack_of_memory_);
}

void Shard::count(const Tally& done) {
  const std::scoped_lock lock(mutex_);
  tally_.add(done);
  if (!done.programs.empty()) skips_in_a_row_ = 0;
}

Shard::Progress Shard::progress() const {
  Progress progress = {
      .bugs = desk_.knowledge()->entries.size(), .share_of_pairs = pairs_done(), .split = strategies_.describe_split()};
  const std::scoped_lock lock(mutex_);
  progress.programs = total(tally_.programs);
  progress.hits = total(tally_.hits);
  progress.hits_in_hand = waiting_.size() + examining_;
  return progress;
}

void Shard::save() {
  strategies_.save();
  const size_t bugs = entries_of(shared_.folder.root() / CampaignFolder::folder_of("")).size();
  std::unique_lock lock(mutex_);
  strategies_.note_state(tally_);
  tally_.seconds = shared_.allowance.now();
  tally_.note_moment(bugs);
  record_.tally = tally_;
  lock.unlock();
  if (const auto& cards = options_.testbeds.front().cards) record_.tally.add({.health = cards->health()});
  record_.tally.next = leases_.next();
  record_.tested = leases_.tested();
  record_.presence = desk_.presence();
  note_sign_of_life(record_);
  shared_.folder.save(record_);
}

void Shard::end() {
  desk_.held().release();
  leases_.give_back_unused();
  record_.has_ended = true;
  save();
  if (lack_of_memory_ && tally_.programs.empty()) std::rethrow_exception(lack_of_memory_);
}

}  // namespace warpdiff
