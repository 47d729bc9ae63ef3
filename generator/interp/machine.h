#pragma once

#include <array>
#include <span>
#include <vector>

#include "generator/interp/memory.h"
#include "generator/interp/resolve.h"

namespace warpdiff::interp {

// Runs one block at a time in lockstep: each statement for all the lanes that reach it, before the next.
// That is one legal schedule, and the checks make sure that every other gives the same outputs.
// Throws Undefined or OutOfFuel. Every set of lanes that is passed on holds at least one.
class Machine {
 public:
  explicit Machine(const Program& program);

  void run_block(uint32_t block);
  [[nodiscard]] Outputs outputs() const { return memory_.outputs(); }

 private:
  // A loop, switch or scope that is running, with the lanes that wait at its end or for its next trip.
  struct JumpTarget {
    const std::string* label;
    JumpTarget* outer;
    Lanes broken = {};
    Lanes continued = {};
  };

  struct Frame {
    const Routine* routine;
    Frame* caller;
    Word* result;
    std::vector<Values> references = {};  // By position among the parameters.
    uint32_t parameters = 0;              // Objects.
    uint32_t locals = 0;
    JumpTarget* innermost = nullptr;
  };

  // statements.cpp. `lanes` become those that go on to the next statement.
  void run(const Block& block, Lanes& lanes);
  void run(const Assign& assign, Lanes& lanes);
  void run(const Evaluate& evaluation, Lanes& lanes);
  void run(const If& branch, Lanes& lanes);
  void run(const Loop& loop, Lanes& lanes);
  void run(const Switch& selection, Lanes& lanes);
  void run(const Scope& scope, Lanes& lanes);
  void run(const Jump& jump, Lanes& lanes);
  void run(const Return& exit, Lanes& lanes);
  Lanes passing_test(const Loop& loop, const Lanes& lanes);
  void step_counter(const Loop& loop, const Lanes& lanes);
  Lanes where_true(const Expr& condition, const Lanes& lanes);
  const Node& prepare(const Expr& expr, const Lanes& lanes);

  // cooperation.cpp
  void run(const Barrier& barrier, Lanes& lanes);
  void run(const Atomic& atomic, Lanes& lanes);
  Values apply_in_groups(const Node& node, std::span<const Values> operands, const Lanes& lanes);
  void synchronise_block(const Lanes& arrived, const Expr* where);

  // expressions.cpp. A destination has the block's width for each cell, so it can take a record.
  Values evaluate(const Node& node, const Lanes& lanes);
  void evaluate_into(Word* destination, const Node& node, const Lanes& lanes);
  Lanes where_true(const Node& condition, const Lanes& lanes);
  Values apply(const Node& node, const Lanes& lanes);
  Values choose(const Node& node, const Lanes& lanes);
  Values apply_space_op(const Node& node, const Lanes& lanes);

  // calls.cpp
  void call(Word* result, const Node& node, const Lanes& lanes);
  void invoke(const Routine& routine, std::span<const Node> arguments, Word* result, const Lanes& lanes,
              const Expr* where);
  void check_stack(const Frame& frame, Lane lane, const Expr* where) const;

  // places.cpp
  Values locate(const Node& place, const Lanes& lanes);
  Values locate_whole(const Node& place, const Lanes& lanes);
  Values locate_variable(const Node& variable);
  Values locate_element(const Node& element, const Lanes& lanes);
  Values load(const Node& place, const Lanes& lanes);
  Values load_at(Values addresses, const Node& place, const Lanes& lanes);
  void store(const Node& place, Values values, const Lanes& lanes);
  void store_at(Values addresses, const Node& place, Values values, const Lanes& lanes);
  struct ByteView {
    Values addresses;  // Of the integers that hold the bytes.
    Values shifts;
  };
  ByteView locate_byte(const Node& byte, const Lanes& lanes);

  const Program& program_;
  Lane width_;
  Lanes whole_block_;
  Fuel fuel_;
  Scratch scratch_;
  Memory memory_;
  Resolver resolver_;
  std::array<std::vector<Word>, kBuiltins.size()> builtins_;  // One word if it is the same for all lanes.
  Lanes exited_;
  Frame* frame_ = nullptr;
};

}  // namespace warpdiff::interp
