#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace warpdiff {

// The parts of a program's output that change from run to run, and so say nothing of a build. Of a line it leaves out
// only the numbers that changed, where it can.
class UnsteadyText {
 public:
  using Lines = std::vector<std::string>;

  // From two runs of one build. An optimised build may be unsteady through the compiler's fault, so of that it takes
  // only what looks like a timing or an address, or is unsteady in the plainest build too.
  void learn(const Lines& first, const Lines& second, bool is_plainest);
  // From runs of two builds: the numbers that have a unit of time or speed, and addresses. -G is always slower, so a
  // coarse timing can be the same in each of its runs.
  void learn_measurements(const Lines& first, const Lines& second);

  // Sorted, with * for each number that is left out.
  [[nodiscard]] Lines steady_part(const Lines& lines) const;
  // Empty if nothing is left out.
  [[nodiscard]] std::string describe() const;

 private:
  using Numbers = std::vector<std::optional<std::string>>;  // Nothing stands for any.

  // Lines are alike in shape if only their numbers differ.
  std::map<std::string, std::set<Numbers>> patterns_;
  std::set<std::string> dropped_shapes_;
  std::set<std::string> examples_;
  bool has_only_measurements_ = true;
};

// Whether it seems to hold a timing or an address.
bool looks_incidental(const std::string& line);

}  // namespace warpdiff
