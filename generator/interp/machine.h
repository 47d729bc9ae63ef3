#pragma once

#include <array>
#include <set>
#include <span>
#include <vector>

#include "generator/interp/cluster.h"
#include "generator/interp/memory.h"
#include "generator/interp/resolve.h"
#include "generator/ir/walk.h"

namespace warpdiff::interp {

// What all grids of one run of a program have in common.
struct Run {
  explicit Run(const Program& program) : program(program), resolver(program) {
    for_each_intrinsic(program, [&](const Intrinsic& intrinsic) { has_waits |= intrinsic.row->effects.waits; });
  }

  const Program& program;
  Resolver resolver;
  Fuel fuel;
  bool has_waits = false;
  uint32_t stamps = 0;  // For RaceDetector.
  // By update, width, cluster and block of the scope, and operands.
  std::map<std::tuple<std::string_view, uint32_t, uint32_t, Thread, Word, Word>, Access> atomics;
  uint32_t launches = 0;
  size_t prints = 0;
  std::string child;  // The one that is running, if any.
  uint32_t child_block = 0;
  std::set<std::string_view> ambiguities;
};

class Invocation;

// Runs one block at a time in lockstep: each statement for all the lanes that reach it, before the next.
// That is one legal schedule, and the checks make sure that every other gives the same outputs.
// Throws Undefined or OutOfFuel. Every set of lanes that is passed on holds at least one.
class Machine {
 public:
  Machine(Run& run, Cluster& cluster);
  // For the next rank of the cluster.
  Machine(Machine& first, Cluster& cluster);

  // Once for the cluster, then for each of its blocks, before any of them runs.
  void start_cluster();
  void start_block(uint32_t block);
  void run_kernel();
  // After the last block.
  void run_tail_launches();
  [[nodiscard]] Outputs outputs() const { return memory_.outputs(); }

 private:
  friend class Invocation;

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

  // Keeps what belongs to the current strand while others use the machine.
  class Suspension {
   public:
    explicit Suspension(Machine& machine)
        : machine_(machine),
          frame_(machine.frame_),
          scratch_(std::exchange(machine.scratch_, Scratch(machine.width_))) {}
    Suspension(const Suspension&) = delete;
    Suspension& operator=(const Suspension&) = delete;
    ~Suspension() {
      machine_.frame_ = frame_;
      machine_.scratch_ = std::move(scratch_);
    }

   private:
    Machine& machine_;
    Frame* frame_;
    Scratch scratch_;
  };

  Machine(Machine& kernel, Cluster& cluster, const Child& child);
  void join_cluster(const Shape& shape);
  void end_block();

  // children.cpp
  void run(const ChildLaunch& launch, Lanes& lanes);

  void check_passed_pointers(const Node& argument, Values pointers, const Lanes& lanes) const;
  void run_child(const Child& child);
  void run_child_block(const Child& child, uint32_t block);

  // statements.cpp. `lanes` become those that go on to the next statement.
  void run(const Block& block, Lanes& lanes);
  void run(const Assign& assign, Lanes& lanes);
  void run(const Evaluate& evaluation, Lanes& lanes);
  void run(const If& branch, Lanes& lanes);
  void run_side_by_side(const If& branch, Lanes& taken, Lanes& not_taken);
  void run(const Loop& loop, Lanes& lanes);
  void run(const Switch& selection, Lanes& lanes);
  void run(const Scope& scope, Lanes& lanes);
  void run(const Jump& jump, Lanes& lanes);
  void run(const Return& exit, Lanes& lanes);
  Lanes passing_test(const Loop& loop, const Lanes& lanes);
  void step_counter(const Loop& loop, const Lanes& lanes);
  Lanes where_true(const Expr& condition, const Lanes& lanes);
  const Node& prepare(const Expr& expr, const Lanes& lanes);

  // intrinsics.cpp
  void run(const Intrinsic& intrinsic, Lanes& lanes);
  void check_convergence(const Invocation& call) const;

  // expressions.cpp. A destination has the block's width for each cell, so it can take a record.
  Values evaluate(const Node& node, const Lanes& lanes);
  void evaluate_into(Word* destination, const Node& node, const Lanes& lanes);
  Lanes where_true(const Node& condition, const Lanes& lanes);
  static void check_domain(const Operand& operand, size_t position, Values values, const Lanes& lanes,
                           const Expr* where);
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
  Cluster& cluster_;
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
