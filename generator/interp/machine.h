#pragma once

#include <array>
#include <set>
#include <span>
#include <vector>

#include "generator/interp/memory.h"
#include "generator/interp/resolve.h"

namespace warpdiff::interp {

// What all grids of one run of a program have in common.
struct Run {
  explicit Run(const Program& program) : program(program), resolver(program) {}

  const Program& program;
  Resolver resolver;
  Fuel fuel;
  uint32_t launches = 0;
  size_t prints = 0;
  std::string child;  // The one that is running, if any.
  uint32_t child_block = 0;
  std::set<std::string_view> ambiguities;
};

// Runs a grid one block at a time in lockstep: each statement for all the lanes that reach it, before the next.
// That is one legal schedule, and the checks make sure that every other gives the same outputs.
// Throws Undefined or OutOfFuel. Every set of lanes that is passed on holds at least one.
class Machine {
 public:
  explicit Machine(Run& run);

  void run_block(uint32_t block);
  // After the last block.
  void run_tail_launches();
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

  // One thread's launch.
  struct Child {
    const Routine* routine;
    Shape shape;
    std::vector<Word> arguments;  // One for each cell.
    Origin origin;
  };

  Machine(Machine& kernel, const Child& child);
  void set_builtins(const Shape& shape);
  void start_block(uint32_t block);

  // children.cpp
  void run(const ChildLaunch& launch, Lanes& lanes);
  void run(const Print& print, Lanes& lanes);
  void check_passed_pointers(const Node& argument, Values pointers, const Lanes& lanes) const;
  void run_child(const Child& child);
  void run_child_block(const Child& child, uint32_t block);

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
  void run_frame(Frame& frame, Word* parameters, const Lanes& lanes);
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

  Run& run_;
  const Program& program_ = run_.program;
  Fuel& fuel_ = run_.fuel;
  Resolver& resolver_ = run_.resolver;
  bool is_child_ = false;
  Lane width_;
  Lanes whole_block_ = Lanes::first_n(width_);
  Scratch scratch_{width_};
  Memory memory_;
  std::vector<Child> tail_launches_;
  std::array<std::vector<Word>, kBuiltins.size()> builtins_;  // One word if it is the same for all lanes.
  Lanes exited_;
  Frame* frame_ = nullptr;
};

}  // namespace warpdiff::interp
