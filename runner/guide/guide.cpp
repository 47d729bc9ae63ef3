#include "runner/guide/guide.h"

#include <fmt/format.h>

#include "corpus/store/campaign_folder.h"
#include "corpus/store/files.h"
#include "corpus/store/finding_folder.h"
#include "generator/input_error.h"
#include "generator/seeds/seed_classes.h"
#include "generator/text/text.h"
#include "runner/guide/breed.h"
#include "runner/machine_error.h"

namespace warpdiff {
namespace {

constexpr double kCorpusNewsSeconds = 5;
// A large corpus is taught in parts, so that no core waits for all of it.
constexpr double kReadingSeconds = 0.3;

}  // namespace

Guide::Guide(std::filesystem::path campaign, CoverageKey coverage_key, const GenerationOptions& options, Warn warn)
    : campaign_(std::move(campaign)),
      coverage_key_(std::move(coverage_key)),
      options_(options),
      warn_(std::move(warn)) {}

void Guide::add_bug(const Program& program) {
  if (!fits(program, options_)) return;
  bugs_.push_back(print(program));
  lessons_.push_back({bugs_.back()});
}

void Guide::start(uint64_t seed) {
  worker_.emplace(kGuideRole, std::to_string(1 + seed % INT32_MAX));
  reader_.emplace(campaign_, keep_quiet);  // Whoever collects the corpus names what is damaged in it.
  since_caught_up_.reset();
  finding_folders_.clear();
  bugs_.clear();
  for (const SeedClass& seed_class : seed_classes()) {
    add_bug(seed_class.program);
  }
}

void Guide::read_findings() {
  for (const std::filesystem::path& folder : entries_of(campaign_ / CampaignFolder::folder_of(""))) {
    if (!is_finding_folder(folder) || !finding_folders_.insert(folder).second) continue;
    try {
      add_bug(read_reduced(folder));
    } catch (const InputError& error) {
      warn_(fmt::format("skipped {}", error.what()));
    }
  }
}

void Guide::read_corpus() {
  const GenerationOptions widest = generation_options({}, {}, options_.target);
  const bool is_narrowed = options_.allowed != widest.allowed || options_.required != widest.required;
  for (const Stopwatch reading; reading.seconds() < kReadingSeconds;) {
    std::optional<Segment> segment = reader_->next();
    if (!segment) {
      since_caught_up_.emplace();
      return;
    }
    // Features of another compiler say nothing of this one. Such a program is kept, and its mutants are measured.
    const bool is_stale = segment->coverage_key != coverage_key_;
    for (CorpusEntry& entry : segment->entries) {
      if (!is_pass(entry.verdict) || ((is_narrowed || is_stale) && !fits(entry.text, options_))) continue;
      lessons_.push_back({std::move(entry.text), is_stale ? CompilerFeatures() : std::move(entry.features)});
    }
  }
}

std::optional<std::vector<Parents>> Guide::ask(size_t count) {
  if (!since_caught_up_ || since_caught_up_->seconds() >= kCorpusNewsSeconds) {
    read_corpus();
    read_findings();
  }
  worker_->channel().send(lessons_, count);
  lessons_.clear();
  std::optional<WireReader> answer = worker_->channel().receive(kWorkerStartLimit);
  return answer ? std::optional(answer->next<std::vector<Parents>>()) : std::nullopt;
}

std::vector<Parents> Guide::choose(size_t count, uint64_t seed, Tally& tally) {
  const std::scoped_lock lock(mutex_);
  if (!worker_) start(seed);
  std::optional<std::vector<Parents>> chosen = ask(count);
  if (!chosen) {
    warn_(fmt::format("restarting libFuzzer: {}", why_it_stopped(worker_->finish())));
    ++tally.health["libFuzzer restarted"];
    start(seed);
    chosen = ask(count);
  }
  if (!chosen) {
    const std::string why = why_it_stopped(worker_->finish());
    worker_.reset();
    throw MachineError(fmt::format("libFuzzer cannot run: {}", why));
  }
  return std::move(*chosen);
}

std::string Guide::pick_bug(Rng& rng) {
  const std::scoped_lock lock(mutex_);
  return bugs_.empty() ? "" : rng.pick(bugs_);
}

void Guide::teach(std::vector<Lesson> lessons) {
  const std::scoped_lock lock(mutex_);
  std::ranges::move(lessons, std::back_inserter(lessons_));
}

}  // namespace warpdiff
