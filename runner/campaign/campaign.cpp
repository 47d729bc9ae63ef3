#include "runner/campaign/campaign.h"

#include <fmt/format.h>

#include <algorithm>
#include <random>
#include <thread>

#include "corpus/stopwatch.h"
#include "corpus/triage/hit_queue.h"
#include "reports/summary.h"
#include "runner/campaign/console.h"
#include "runner/campaign/crew.h"
#include "runner/campaign/strategies.h"
#include "runner/campaign/triage_desk.h"

namespace warpdiff {
namespace {

constexpr size_t kMostWaitingHits = 256;
constexpr double kTriageShare = 0.25;
// So long before a time limit, hits get every core that they can use.
constexpr double kCatchUpSeconds = 15;
// So long after it, a hit is left for the next run. A new crash is filed as it then stands, so it gets longer.
constexpr double kGraceSeconds = 3;
constexpr double kNewCrashGraceSeconds = 20;
constexpr double kSaveSeconds = 5;

class Campaign {
 public:
  Campaign(const CampaignFolder& folder, const CampaignOptions& options)
      : folder_(folder),
        options_(options),
        strategies_(folder, options, [this](const std::string& news) { console_.say(news); }),
        desk_(folder, options.not_avoided, [this](const std::string& news) { console_.say(news); }),
        tally_(folder.tally()),
        earlier_seconds_(tally_.seconds),
        earlier_programs_(total(tally_.programs)) {}

  void run() {
    prepare();
    std::exception_ptr failure;
    try {
      crew_.run(
          options_.jobs, options_.rigs, [this](Lab& lab) { work(lab); }, [this] { tick(); });
    } catch (...) {
      failure = std::current_exception();
    }
    while (const std::optional<Hit> hit = waiting_.pop()) folder_.save_pending(*hit);
    save();
    if (failure) std::rethrow_exception(failure);
  }

 private:
  void prepare() {
    const Rig& rig = options_.rigs.front();
    if (options_.seed || earlier_programs_ == 0) {
      tally_.next.seed = tally_.next.chain_kernel = options_.seed.value_or(std::random_device()());
    }
    tally_.pair_kernels_a_pass = strategies_.pair_kernels_a_pass();
    tally_.executed |= rig.gpu.has_value();
    console_.say(fmt::format("fuzzing NVRTC {} for sm_{} on {} with {} jobs, from seed {}", rig.toolkit.name(),
                             rig.arch, rig.gpu ? rig.gpu->name : "no GPU", options_.jobs, tally_.next.seed));
    Lab lab(rig);
    desk_.recall(folder_, lab);
    for (const CampaignFolder& known : options_.known) desk_.recall(known, lab);
    for (Hit& hit : folder_.pending()) {
      if (rig.can_show(hit.failure)) enqueue(std::move(hit));
    }
  }

  void work(Lab& lab) {
    while (!must_stop(kNewCrashGraceSeconds)) {
      std::unique_lock lock(mutex_);
      if (std::optional<Hit> hit = claim_hit()) {
        lock.unlock();
        triage(*hit, lab);
      } else if (const std::optional<Claim> claim = claim_programs()) {
        lock.unlock();
        fuzz(*claim, lab);
      } else if (fuzzing_ > 0) {
        lock.unlock();
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
      } else {
        return;
      }
    }
  }

  [[nodiscard]] bool is_past_limit_by(double seconds) const {
    return options_.seconds && run_time_.seconds() >= *options_.seconds + seconds;
  }

  [[nodiscard]] bool must_stop(double grace) const { return crew_.is_dismissed() || is_past_limit_by(grace); }

  [[nodiscard]] bool has_programs_left() const {
    return !is_past_limit_by(0) && (!options_.programs || claimed_programs_ < *options_.programs);
  }

  std::optional<Hit> claim_hit() {
    const bool has_room = options_.jobs == 1 ? static_cast<double>(count_of(tally_.core_milliseconds, "triage")) <=
                                                   kTriageShare * 1000 * now()
                                             : examining_ < std::max(1.0, kTriageShare * options_.jobs);
    const bool is_ending = is_past_limit_by(-kCatchUpSeconds) || !has_programs_left();
    std::optional<Hit> hit = has_room || is_ending ? waiting_.pop() : std::nullopt;
    if (hit) ++examining_;
    return hit;
  }

  std::optional<Claim> claim_programs() {
    if (!has_programs_left()) return std::nullopt;
    const SourceInfo* source = &strategies_.choose(share_of_pairs(tally_));
    const uint64_t count =
        std::min<uint64_t>(source->batch, options_.programs.value_or(UINT64_MAX) - claimed_programs_);
    const Claim claim = {source, tally_.next.*source->position, count};
    tally_.next.*source->position += count;
    claimed_programs_ += count;
    ++fuzzing_;
    return claim;
  }

  void fuzz(const Claim& claim, Lab& lab) {
    const Stopwatch spent;
    const std::string strategy(claim.source->strategy);
    const auto knowledge = options_.avoid ? desk_.knowledge() : std::make_shared<const Knowledge>();
    Tally making;
    const std::vector<Subject> subjects = strategies_.make(claim, *knowledge, making);
    BatchResult result = test_batch(subjects, strategy, lab);
    result.tally.add(making);
    for (const Subject& subject : result.invalid) {
      folder_.set_aside("invalid", subject.origin, subject.generated.program);
    }
    for (Hit& hit : result.hits) {
      hit.seconds = now();
      if (!desk_.recognise(hit, lab, result.tally)) enqueue(std::move(hit));
    }
    strategies_.learn(claim, subjects, result, spent.seconds());
    result.tally.core_milliseconds[strategy] = spent.milliseconds();
    const std::scoped_lock lock(mutex_);
    tally_.add(result.tally);
    --fuzzing_;
  }

  void enqueue(Hit hit) {
    const std::scoped_lock lock(mutex_);
    if (const std::optional<Hit> dropped = waiting_.push(std::move(hit), *desk_.knowledge())) {
      ++tally_.examinations["dropped"];
      folder_.settle(*dropped);
    }
  }

  void triage(const Hit& hit, Lab& lab) {
    const Stopwatch spent;
    Tally done;
    const auto on_form = [this](const KnownBug& form) {
      const std::scoped_lock lock(mutex_);
      waiting_.note(form);
    };
    const double grace =
        desk_.knowledge()->is_new_signature(hit.failure.outcome) ? kNewCrashGraceSeconds : kGraceSeconds;
    desk_.examine(
        hit, lab, [&] { return must_stop(grace); }, done, on_form,
        [&](const Finding& finding) { strategies_.hear_of_bug(finding, done); });
    done.core_milliseconds["triage"] = spent.milliseconds();
    const std::scoped_lock lock(mutex_);
    tally_.add(done);
    --examining_;
  }

  void tick() {
    if (since_saved_.seconds() >= kSaveSeconds) save();
    const std::scoped_lock lock(mutex_);
    const uint64_t programs = total(tally_.programs);
    const double seconds = run_time_.seconds();
    console_.show_progress(fmt::format(
        "{:.0f} s: {} programs ({:.0f}/s), {:.1f}% of pairs, {} hits, {} in hand, {} bugs; {}", seconds, programs,
        static_cast<double>(programs - earlier_programs_) / seconds, 100 * share_of_pairs(tally_), total(tally_.hits),
        waiting_.size() + examining_, desk_.knowledge()->entries.size(), strategies_.describe_split()));
  }

  void save() {
    strategies_.save();
    std::unique_lock lock(mutex_);
    strategies_.note_state(tally_);
    tally_.seconds = now();
    tally_.note_moment(desk_.knowledge()->entries.size());
    const Tally copy = tally_;
    lock.unlock();
    folder_.save(copy);
    since_saved_ = {};
  }

  [[nodiscard]] double now() const { return earlier_seconds_ + run_time_.seconds(); }

  const CampaignFolder& folder_;
  const CampaignOptions& options_;
  Console console_;
  const Stopwatch run_time_;
  Stopwatch since_saved_;
  Strategies strategies_;
  TriageDesk desk_;
  Crew crew_;

  std::mutex mutex_;  // For all below.
  Tally tally_;
  const double earlier_seconds_;
  const uint64_t earlier_programs_;
  HitQueue waiting_ = HitQueue(kMostWaitingHits);
  uint64_t claimed_programs_ = 0;
  int fuzzing_ = 0;
  int examining_ = 0;
};

}  // namespace

void run_campaign(const CampaignFolder& folder, const CampaignOptions& options) { Campaign(folder, options).run(); }

}  // namespace warpdiff
