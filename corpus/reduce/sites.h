#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "generator/edit/positions.h"

// Where a reduction pass can edit a program.
namespace warpdiff {

// A pass asks once for each edit that it could make, always in the same order, and makes the one that is chosen.
class Sites {
 public:
  Sites() = default;  // Chooses none, to count them.
  explicit Sites(size_t chosen) : chosen_(chosen) {}

  bool next_is_chosen() { return chosen_ == count_++; }
  [[nodiscard]] size_t count() const { return count_; }

 private:
  std::optional<size_t> chosen_;
  size_t count_ = 0;
};

// The pointers below last until the first edit. All lists are in source order, outer before inner.

// An expression in whose place any other of its type could stand. A row's slot counts as a leaf.
struct Value {
  Position position;
  Expr* expr;
  bool bounds_loop;  // Sets the range of a loop, so that an arbitrary number would only run out of fuel.
};

std::vector<Value> values_at(const Program& program, const Position& position);
std::vector<Value> values_in(const Program& program, Function& function);
std::vector<Value> values_in(Program& program);

// Those of a scalar type.
std::vector<Value> scalars_among(std::vector<Value> values);

// All of `count` things, their halves, the halves of those, and so on down to each one alone.
std::vector<Stretch> halvings(size_t count);

}  // namespace warpdiff
