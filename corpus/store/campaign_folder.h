#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "corpus/store/json_forms.h"

namespace warpdiff {

// A campaign's plain files, which any number of processes and machines may use at once. A damaged one is named through
// `warn` and skipped.
class CampaignFolder {
 public:
  // InputError unless the folder holds a campaign that this version can read.
  static CampaignFolder open(const std::filesystem::path& root, Warn warn);
  // For writing: marks it as of the newest format, and heals what it can. Also takes a folder that is empty or missing.
  static CampaignFolder open_or_create(const std::filesystem::path& root, Warn warn);
  static bool is_campaign(const std::filesystem::path& root);

  [[nodiscard]] const std::filesystem::path& root() const { return root_; }
  // Relative to the root.
  static std::filesystem::path folder_of(const std::string& finding_id);

  // Of all runs. Its seconds are those in which at least one was running.
  [[nodiscard]] Tally tally() const { return tally(runs()); }
  [[nodiscard]] Tally tally(std::span<const RunRecord> runs) const;
  // The one last heard of comes last.
  [[nodiscard]] std::vector<RunRecord> runs() const;
  [[nodiscard]] bool is_running(const std::string& run_name) const;

  void read_unless_damaged(const std::filesystem::path& file,
                           const std::function<void(const nlohmann::json&)>& read) const {
    warpdiff::read_unless_damaged(file, warn_, read);
  }
  [[nodiscard]] const Warn& warn() const { return warn_; }

  void save(const RunRecord& run) const;

  // Hits that have not been examined yet; see HeldHits.
  [[nodiscard]] size_t count_pending() const;

  // Keeps the first few programs that accuse nobody, such as "flaky" ones, for a person to look at.
  void set_aside(std::string_view kind, const std::string& origin, const Program& program) const;

 private:
  CampaignFolder(std::filesystem::path root, Warn warn) : root_(std::move(root)), warn_(std::move(warn)) {}

  std::filesystem::path root_;
  Warn warn_;
};

}  // namespace warpdiff
