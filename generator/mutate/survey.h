#pragma once

#include <unordered_map>

#include "generator/edit/positions.h"
#include "generator/mutate/tree.h"

namespace warpdiff::mutation {

// A statement, and what holds just before it.
struct ProgramPoint : Position {
  int number = 0;                  // In source order, within the function.
  std::vector<uint32_t> assigned;  // The scalar locals that are sure to have a value, as indices into `locals`.
  bool in_loop = false;
  bool in_lambda = false;
  bool has_whole_block = false;  // At the top level of the kernel, before any return.

  [[nodiscard]] bool has_value(const std::string& variable) const;
};

// Every statement of the program, in source order. They last until one is added or removed.
std::vector<ProgramPoint> survey(Program& program);

// How a function's body uses its variables, by name.
class Uses {
 public:
  explicit Uses(const Function& function);

  // Whether a statement of that number or later may read it. All of a loop comes after any part of it.
  [[nodiscard]] bool is_read_from(const std::string& name, int number) const;
  // Whether it is only ever read and assigned by name: it is no counter or intrinsic's result, and has no address.
  [[nodiscard]] bool is_plain(const std::string& name) const { return !special_.contains(name); }

 private:
  void note(const Block& block, int& next_number, bool in_loop, std::vector<const std::string*>& reads);

  std::unordered_map<std::string, int> last_reads_;
  Names special_;
};

}  // namespace warpdiff::mutation
