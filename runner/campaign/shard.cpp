#include "runner/campaign/shard.h"

#include <fmt/format.h>

#include "corpus/store/files.h"
#include "corpus/words.h"
#include "runner/machine_error.h"

namespace warpdiff {
namespace {

// While so many hits wait, no more are looked for.
constexpr size_t kMostWaitingHits = 256;
constexpr double kTriageShare = 0.25;
// Work that has taken so long gives up its place in that share, or a few slow hits would hold up all others.
constexpr double kSlowTriageSeconds = 20;
constexpr double kLargestTriageShare = 0.5;
// At least so long before a time limit, hits get every core that they can use.
constexpr double kCatchUpSeconds = 15;
// So long after it, a hit is left for the next run. A new crash is filed as it then stands, so it gets longer.
constexpr double kGraceSeconds = 3;
constexpr double kNewCrashGraceSeconds = 20;
constexpr double kOtherToolkitsGraceSeconds = 6;
constexpr double kBatchGraceSeconds = 10;
constexpr double kNewsSeconds = 5;
constexpr int kMostSkipsInARow = 8;
constexpr uint64_t kMostInvalidFromTheStart = 200;

void require_a_valid_program(const Tally& tally) {
  const uint64_t invalid = count_of(tally.verdicts, std::string(name_of(Verdict::kInvalid)));
  if (invalid == 0 || invalid < total(tally.verdicts)) return;
  throw MachineError(
      fmt::format("none of {} programs could be built and run, so nothing was tested; to see why, replay "
                  "one of those in the campaign's folder invalid/",
                  invalid));
}

}  // namespace

Shard::Shard(CampaignOptions options, Shared shared, std::span<const RunRecord> earlier)
    : options_(std::move(options)),
      shared_(shared),
      record_(new_run(options_.testbeds.front().setting(), options_.jobs)),
      strategies_(shared.folder, options_, shared.earlier,
                  [this](const std::string& news) { shared_.console.say(news); }),
      triage_(shared.folder, record_, options_.known, options_.not_avoided,
              hunted_builds_in(*options_.testbeds.front().table),
              {.say = [this](const std::string& news) { shared_.console.say(news); },
               .on_bug = [this](const Announcement& finding) { hear_of_bug(finding); }}),
      other_toolkits_(options_.other_toolkits, options_.testbeds.front(),
                      [this](const std::string& news) { shared_.console.say(news); }),
      tally_{.executed = options_.testbeds.front().gpu.has_value(),
             .pair_kernels_a_pass = strategies_.pair_kernels_a_pass(strategies_.hunts().front())} {
  for (const Hunt& hunt : strategies_.hunts()) {
    leases_.try_emplace(hunt.walker(), shared.folder, earlier, record_.setting, hunt.sources, options_.seed,
                        hunt.walker());
  }
  save();
  const size_t gpus = options_.testbeds.size();
  const Hunt& first = strategies_.hunts().front();
  shared_.console.say(fmt::format("fuzzing {}{} with {}, from {} {}", describe(record_.setting),
                                  gpus > 1 ? fmt::format(" ({} GPUs)", gpus) : "", so_many(options_.jobs, "job"),
                                  first.sources.front()->unit,
                                  leases_.at(first.walker()).next().*first.sources.front()->position));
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
  const bool are_chores_done = triage_.are_chores_done();
  const bool has_news = !since_caught_up_ || (has_done_chores_ && are_chores_done) ||
                        (has_programs_left && since_caught_up_->seconds() >= kNewsSeconds);
  if (has_news && !is_catching_up_) {
    is_catching_up_ = true;
    has_done_chores_ = false;
    lock.unlock();
    catch_up(harness);
  } else if (const std::optional<Chore> chore =
                 is_triage_due() && !stop_after(0)() ? triage_.take_chore() : std::nullopt) {
    has_done_chores_ = true;
    triage(lock, [&](Tally& done) {
      const Stopwatch spent;
      triage_.do_chore(*chore, harness, stop_after(kGraceSeconds), shared_.allowance.now());
      done.core_milliseconds["trying known bugs"] = spent.milliseconds();
    });
  } else if (const std::optional<Hit> hit =
                 is_triage_due() && are_chores_done ? waiting_.pop(*triage_.knowledge()) : std::nullopt) {
    triage(lock, [&](Tally& done) { examine(*hit, harness, done); });
    waiting_.finish(*hit);
  } else if (const auto task = is_triage_due() && are_chores_done && !stop_after(kOtherToolkitsGraceSeconds)()
                                   ? other_toolkits_.take(triage_.knowledge())
                                   : std::nullopt) {
    triage(lock, [&](Tally&) { triage_.add(other_toolkits_.carry_out(*task, harness.testbed())); });
  } else if (has_programs_left && waiting_.size() < kMostWaitingHits) {
    ++fuzzing_;
    lock.unlock();
    fuzz(harness);
  } else {
    return has_programs_left || is_catching_up_ || fuzzing_ > 0 || !examining_.empty() ? Step::kIdle : Step::kFinished;
  }
  return Step::kWorked;
}

void Shard::catch_up(Harness& harness) {
  std::unique_lock lock(mutex_);
  const size_t room = kMostWaitingHits - std::min(kMostWaitingHits, waiting_.size());
  lock.unlock();
  triage_.catch_up();
  try {
    triage_.file_orphans(harness);
  } catch (const OutOfMemory&) {
    skip_for_lack_of_memory();
  }
  for (Hit& hit :
       triage_.held().adopt(room, [&](const Failure& failure) { return harness.testbed().can_show(failure); })) {
    enqueue(std::move(hit));
  }
  lock.lock();
  since_caught_up_.emplace();
  is_catching_up_ = false;
}

ShouldStop Shard::stop_after(double grace) const {
  return [this, grace] { return shared_.allowance.must_stop(grace); };
}

double Shard::seconds_to_catch_up() const {
  const double seconds_a_hit = static_cast<double>(count_of(tally_.core_milliseconds, "triage")) / 1000 /
                               static_cast<double>(total(tally_.reduction_seconds) + 1);
  return kCatchUpSeconds + seconds_a_hit * (1 + static_cast<double>(waiting_.size()) / options_.jobs);
}

bool Shard::is_triage_due() const {
  const Allowance& allowance = shared_.allowance;
  if (allowance.is_past_limit_by(-seconds_to_catch_up()) || !allowance.has_programs_left() ||
      waiting_.size() >= kMostWaitingHits)
    return true;
  if (options_.jobs > 1) {
    const auto is_below = [this](size_t jobs, double share) {
      return static_cast<double>(jobs) < std::max(1.0, share * options_.jobs);
    };
    const auto is_quick = [](const Stopwatch& spent) { return spent.seconds() < kSlowTriageSeconds; };
    return is_below(std::ranges::count_if(examining_, is_quick), kTriageShare) &&
           is_below(examining_.size(), kLargestTriageShare);
  }
  return static_cast<double>(count_of(tally_.core_milliseconds, "triage")) <=
         kTriageShare * 1000 * allowance.run_seconds();
}

double Shard::pair_passes(const Hunt& hunt) const {
  return static_cast<double>(leases_.at(hunt.walker()).next().pair_kernel) /
         static_cast<double>(std::max<uint64_t>(strategies_.pair_kernels_a_pass(hunt), 1));
}

void Shard::fuzz(Harness& harness) {
  Claim claim = strategies_.choose([this](const Hunt& hunt) { return pair_passes(hunt); });
  if (const uint64_t granted = shared_.allowance.reserve(batch_of(*claim.source, claim.hunt->generation));
      granted > 0) {
    Leases& leases = leases_.at(claim.hunt->walker());
    const Range range = leases.take(*claim.source, granted);
    shared_.allowance.refund(granted - range.count);
    claim.first = range.first;
    claim.count = range.count;
    try {
      count(test(claim, harness));
      leases.note_tested(*claim.source, range);
    } catch (const OutOfMemory&) {
      skip_for_lack_of_memory();
    } catch (const OutOfTime&) {
      give_back(claim);
    } catch (const GpuLost&) {
      give_back(claim);
      throw;
    } catch (const MachineError& error) {
      give_back(claim);
      give_up(*claim.hunt, error);
    } catch (...) {
      give_back(claim);
      throw;
    }
  }
  const std::scoped_lock lock(mutex_);
  --fuzzing_;
  if (total(tally_.programs) >= kMostInvalidFromTheStart) require_a_valid_program(tally_);
}

void Shard::give_back(const Claim& claim) {
  shared_.allowance.refund(claim.count);
  leases_.at(claim.hunt->walker()).give_back(*claim.source, {claim.first, claim.count});
}

// Call from the handler. A tool that the user did not ask for, such as an nvcc without a host compiler, must not end
// the campaign.
void Shard::give_up(const Hunt& hunt, const std::exception& error) {
  if (hunt.build == nullptr || !options_.hunts_by_default || !strategies_.give_up(hunt)) {
    std::rethrow_exception(std::current_exception());
  }
  const std::scoped_lock lock(mutex_);
  if (given_up_.insert(hunt.name).second)
    shared_.console.say(fmt::format("going on without the build {}: {}", hunt.name, error.what()));
}

Tally Shard::test(const Claim& claim, Harness& harness) {
  const Stopwatch spent;
  const std::string strategy(claim.source->strategy);
  const auto knowledge = options_.avoid ? triage_.knowledge(claim.hunt->name) : std::make_shared<const Knowledge>();
  Tally making;
  const std::vector<Subject> subjects = strategies_.make(claim, *knowledge, making);
  making.phase_microseconds["generation"] = spent.microseconds();
  BatchResult result = test_batch(subjects, strategy, harness, knowledge->not_to_build, claim.hunt->builds,
                                  stop_after(kBatchGraceSeconds));
  result.tally.add(making);
  for (const Subject& subject : result.invalid) {
    shared_.folder.set_aside("invalid", subject.origin, subject.generated.program);
  }
  const std::optional<Gpu> gpu = harness.testbed().gpu;
  std::vector<Hit> accounted_for;
  for (Hit hit : result.hits) {
    if (take_in(hit, gpu ? &*gpu : nullptr, harness, result.tally)) {
      triage_.held().hold(hit);
      enqueue(std::move(hit));
    } else if (options_.avoid) {
      accounted_for.push_back(std::move(hit));
    }
  }
  strategies_.learn(claim, subjects, result, spent.seconds());
  result.tally.core_milliseconds[strategy] = spent.milliseconds();
  result.tally.hunt_milliseconds[claim.hunt->name] = spent.milliseconds();
  result.tally.hunt_programs[claim.hunt->name] = total(result.tally.programs);
  result.tally.hunt_ptx_instructions[claim.hunt->name] = total(result.tally.ptx_instructions);
  const Stopwatch learning;
  for (const Hit& hit : accounted_for) triage_.look_again_at_times(hit, harness, stop_after(0));
  result.tally.core_milliseconds["triage"] = learning.milliseconds();
  return std::move(result.tally);
}

bool Shard::take_in(Hit& hit, const Gpu* seen_on, Harness& harness, Tally& tally) {
  hit.seconds = shared_.allowance.now();
  if (seen_on == nullptr || !triage_.disprove(hit, *seen_on, harness, tally))
    return !triage_.recognise(hit, harness, tally);
  const std::string verdict(name_of(hit.failure.outcome.verdict));
  if (count_of(tally.verdicts, verdict) <= 1) {
    tally.verdicts.erase(verdict);
  } else {
    --tally.verdicts[verdict];
  }
  ++tally.verdicts[std::string(name_of(Verdict::kFlaky))];
  return false;
}

void Shard::enqueue(Hit hit) {
  const std::scoped_lock lock(mutex_);
  waiting_.push(std::move(hit), *triage_.knowledge());
}

void Shard::triage(std::unique_lock<std::mutex>& lock, const std::function<void(Tally&)>& work) {
  const auto spent = examining_.emplace(examining_.end());
  lock.unlock();
  Tally done;
  try {
    work(done);
  } catch (const OutOfMemory&) {
    skip_for_lack_of_memory();  // A hit stays on the disk for another run.
  }
  done.core_milliseconds["triage"] = spent->milliseconds();
  lock.lock();
  tally_.add(done);
  examining_.erase(spent);
}

void Shard::examine(const Hit& hit, Harness& harness, Tally& tally) {
  const bool is_new_crash = triage_.knowledge()->is_new_signature(hit.failure.outcome);
  triage_.examine(hit, harness, stop_after(is_new_crash ? kNewCrashGraceSeconds : kGraceSeconds), tally);
}

void Shard::hear_of_bug(const Announcement& finding) {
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

void Shard::add_to(Progress& progress) const {
  progress.bugs = std::max(progress.bugs, triage_.knowledge()->count_own_bugs());
  progress.share_of_sweep = std::max(progress.share_of_sweep, std::min(1.0, pair_passes(strategies_.hunts().front())));
  progress.split = strategies_.describe_split();
  const std::scoped_lock lock(mutex_);
  progress.programs += total(tally_.programs);
  progress.hits += total(tally_.hits);
  progress.unexamined_hits += waiting_.size() + examining_.size();
}

// Of the walks, only the ordinary builds' are recorded. The others' are in their pools.
void Shard::note_positions() {
  std::vector<Tally> parts;
  record_.tested.clear();
  for (const auto& [walker, leases] : leases_) {
    Positions& next = parts.emplace_back(Tally{.next = leases.next()}).next;
    if (!walker.empty()) next.restart_walks();
    for (auto& [unit, ranges] : leases.tested()) {
      record_.tested[walker.empty() ? unit : walker + " " + unit] = std::move(ranges);
    }
  }
  record_.tally.next = merged(parts).next;
}

void Shard::save() {
  strategies_.save();
  const size_t bugs = triage_.knowledge()->count_own_bugs();
  std::unique_lock lock(mutex_);
  strategies_.note_state(tally_);
  tally_.seconds = shared_.allowance.now();
  tally_.note_moment(bugs);
  record_.tally = tally_;
  lock.unlock();
  if (const auto& cards = options_.testbeds.front().cards) record_.tally.add({.health = cards->health()});
  note_positions();
  record_.presence = triage_.presence();
  note_sign_of_life(record_);
  shared_.folder.save(record_);
}

void Shard::end() {
  triage_.held().release();
  for (auto& [walker, leases] : leases_) leases.give_back_unused();
  record_.has_ended = true;
  save();
  triage_.publish();
  if (lack_of_memory_ && tally_.programs.empty()) std::rethrow_exception(lack_of_memory_);
  require_a_valid_program(tally_);
}

}  // namespace warpdiff
