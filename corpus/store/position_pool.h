#pragma once

#include <filesystem>
#include <functional>
#include <optional>

#include "corpus/store/run_record.h"

namespace warpdiff {

// The unused positions of one source, shared by any number of processes and machines. No position is given twice.
// The counter is the name of an empty file: of all who try to rename it, one succeeds, also on NFS.
class PositionPool {
 public:
  // A new pool starts at `if_new`.
  PositionPool(std::filesystem::path folder, uint64_t if_new);

  // Goes on from the first position from there on that it has not given yet.
  void move_to(uint64_t position) const;

  // A range that was given back, of any size, or else up to `count` new positions.
  [[nodiscard]] Range take(uint64_t count) const;
  // What was taken and not used.
  void give_back(Range range) const;

  [[nodiscard]] uint64_t next() const;

 private:
  // `change` maps the positions given so far to those given afterwards. Returns the former.
  Range update(const std::function<Range(Range)>& change) const;

  std::filesystem::path counter_;
  std::filesystem::path spares_;
  std::filesystem::path used_;  // What was given before each move.
  uint64_t if_new_;
};

}  // namespace warpdiff
