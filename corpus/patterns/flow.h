#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "generator/ir/program.h"

namespace warpdiff {

// Where a value may come from once the optimiser has seen through variables, memory and calls. It ignores the order of
// statements, so it errs towards too many sources. The program must outlive it, unchanged.
class DataFlow {
 public:
  explicit DataFlow(const Program& program);

  enum class Through : uint8_t {
    kCopies,      // Also changes of sign.
    kForwarding,  // Also selects and every other integer conversion.
  };

  // `value` and all that it may be a copy of, nearest first.
  [[nodiscard]] std::vector<const Expr*> origins(const Expr& value, Through through) const;

  // Whether the optimiser might fold it to a constant.
  [[nodiscard]] bool may_be_constant(const Expr& value, int depth = 2) const;

  // Whether the optimiser might find the two equal.
  [[nodiscard]] bool may_be_same(const Expr& left, const Expr& right) const;

 private:
  void add_function(const Program& program, const Function& function);
  [[nodiscard]] std::vector<const Expr*> sources(const Expr& value, Through through) const;

  std::unordered_map<std::string, std::vector<const Expr*>> stored_;  // By variable or function.
  std::unordered_map<const Expr*, std::string> read_;                 // The key of stored_ that a load or call reads.
};

}  // namespace warpdiff
