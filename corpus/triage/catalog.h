#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "corpus/finding.h"
#include "corpus/patterns/avoid.h"

namespace warpdiff {

// What recognises one bug.
struct KnownBug {
  std::string id;
  Failure failure;
  std::string stage;
  std::vector<Example> examples;
};

// The known bugs at one moment.
struct Knowledge {
  struct Entry {
    KnownBug bug;
    PatternSet patterns;
  };
  std::vector<std::shared_ptr<const Entry>> entries;
  PatternSet to_avoid;  // For generation.
  // Those without the remedies for a whole construct, which would hide every other bug in it.
  PatternSet to_avoid_lightly;
  PatternSet wrong_code;  // Of the bugs that only their cure identifies.
  std::vector<Labels> shunned;

  [[nodiscard]] bool shuns(const Program& program) const;
  [[nodiscard]] const KnownBug* with_id(const std::string& id) const;
  [[nodiscard]] const Entry* with_signature(const Outcome& outcome) const;
  // Whether the outcome by itself shows that the bug is a new one.
  [[nodiscard]] bool is_new_signature(const Outcome& outcome) const {
    return is_grouped_by_signature(outcome.verdict) && with_signature(outcome) == nullptr;
  }
};

// Thread-safe.
class Catalog {
 public:
  // The bugs with these ids are still recognised, but generation does not steer round them.
  explicit Catalog(Labels not_avoided = {});

  [[nodiscard]] std::shared_ptr<const Knowledge> knowledge() const;

  // Adds the bug, or its examples to the bug of the same id.
  void learn(const KnownBug& bug);

  // Held from looking for a bug's kin until it is learnt, so that two threads cannot both find it new.
  [[nodiscard]] std::unique_lock<std::mutex> lock_for_grouping() { return std::unique_lock(grouping_); }

 private:
  Labels not_avoided_;
  mutable std::mutex mutex_;
  std::mutex grouping_;
  std::shared_ptr<const Knowledge> knowledge_;
};

}  // namespace warpdiff
