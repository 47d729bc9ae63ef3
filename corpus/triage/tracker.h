#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "corpus/store/journal.h"
#include "corpus/triage/study.h"

namespace warpdiff {

// One run's view of the record of bugs, and its only way to add to it. Thread-safe.
class Tracker {
 public:
  // A record that lives only in memory.
  explicit Tracker(Setting setting, std::vector<HuntedBuild> hunted = {});
  // A campaign's, with the bugs of `known` beside it. Nothing about those is stored.
  Tracker(const CampaignFolder& campaign, const RunRecord& run, const Ledger& known, Labels not_avoided,
          std::vector<HuntedBuild> hunted);

  // With the patterns that apply to that build. All builds that are not hunted have the same.
  [[nodiscard]] std::shared_ptr<const Knowledge> knowledge(const std::string& build = {}) const;
  [[nodiscard]] bool is_hunted(const std::string& build) const;
  // Whether this run has tried the case itself, in its own setting.
  [[nodiscard]] bool has_tried(const std::string& case_id) const;

  // Whether this run has announced the bug itself.
  [[nodiscard]] bool has_announced(const std::string& id) const;
  // Whether the case is stored in this campaign.
  [[nodiscard]] bool is_own(const std::string& case_id) const;

  // Reads what other runs have added.
  void catch_up();
  // Adds cases and sightings, and the links that their evidence makes.
  void add(const Ledger& news);

  struct Admission {
    std::string id;                // The bug's.
    std::optional<Dossier> fresh;  // If it has just been announced.
  };
  // Adds a study, if it belongs to a bug that is announced, and for filing if the study is. Otherwise it adds nothing
  // and gives nothing, unless there is a dossier to announce the bug with. That gets the first of `ids` that is free.
  std::optional<Admission> admit(const Study& studied, const std::optional<Dossier>& dossier = {},
                                 const std::vector<std::string>& ids = {});

  struct Unfiled {
    Dossier dossier;
    std::string run;
  };
  // The bugs that other runs have announced, and whose folders are not there.
  std::vector<Unfiled> unfiled();
  // What a bug's folder should hold of it.
  [[nodiscard]] Ledger to_store(const Bug& bug) const;

 private:
  bool read_journal();
  void note_announced(JournalEntry entry);
  // False if another run was quicker.
  bool store(const Ledger& news, const std::optional<Dossier>& dossier);
  void publish(std::vector<Bug> bugs);
  void note_tried(const Ledger& news);
  // Keeps those of its cases that are new out of the journal.
  void keep_in_memory(const Ledger& news);

  const Setting setting_;
  const Labels not_avoided_;
  const std::vector<HuntedBuild> hunted_;
  const std::string run_;
  const CampaignFolder* const campaign_ = nullptr;

  mutable std::mutex writing_;  // For these. Held while the disk is waited for.
  std::optional<Journal> journal_;
  Ledger ledger_;
  std::vector<Unfiled> unfiled_;

  mutable std::mutex mutex_;  // For these.
  std::shared_ptr<const Knowledge> knowledge_;
  mutable std::map<std::string, std::shared_ptr<const Knowledge>> knowledge_by_hunted_build_;  // Made on first use.
  Labels announced_;
  Labels tried_;     // Ids of cases, as is the next.
  Labels unstored_;  // Changed only under both locks.
};

}  // namespace warpdiff
