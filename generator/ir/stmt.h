#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "generator/ir/expr.h"
#include "generator/ir/intrinsic.h"

namespace warpdiff {

struct Stmt;
using Block = std::vector<Stmt>;

// Copies a scalar, a pointer or a whole record. The value is evaluated before the place.
struct Assign {
  Expr place;
  Expr value;
  bool operator==(const Assign&) const = default;
};

// A call made for its effects.
struct Evaluate {
  Expr call;
  bool operator==(const Evaluate&) const = default;
};

struct If {
  Expr condition;
  Block then_body;
  Block else_body;
  bool operator==(const If&) const = default;
};

// Sets `counter` to `start` and adds `step` after each trip. A test passes if the counter is below `limit` (above it,
// for a negative step) and then `condition` holds; both are evaluated at each test. Nothing else writes the counter.
struct Loop {
  enum class Form : uint8_t {
    kFor,    // Tests before each trip.
    kWhile,  // Likewise.
    kDo,     // Tests after each trip.
    kGoto,   // Likewise, written with a label and a goto.
  };
  std::string label;
  Form form = Form::kFor;
  std::string counter;  // An i32 local.
  Expr start;
  Expr limit;
  int step = 1;
  // A positive i32, evaluated after each trip, that takes the place of the step's size. `step` is then 1 or -1.
  std::optional<Expr> stride = {};
  std::optional<Expr> condition = {};
  std::optional<int> unroll = {};  // #pragma unroll, with a count if positive. Not for kGoto.
  // Only for kGoto: threads for which it holds, once the counter is set, skip `head` on their first trip.
  std::optional<Expr> side_entry = {};
  Block head;  // Runs before `body`. Empty without a side entry.
  Block body;
  bool operator==(const Loop&) const = default;
};

struct SwitchCase {
  std::optional<Word> value;  // None for the default.
  Block body;                 // Falls through unless it jumps.
  bool operator==(const SwitchCase&) const = default;
};

struct Switch {
  std::string label;
  Expr value;  // An integer.
  std::vector<SwitchCase> cases;
  bool operator==(const Switch&) const = default;
};

// A block that a break can leave: a forward goto, or else the return of a lambda that is called on the spot.
struct Scope {
  std::string label;
  bool is_lambda = false;  // No Return, and no Jump to an outer label, inside.
  Block body;
  bool operator==(const Scope&) const = default;
};

// Leaves the enclosing Loop, Switch or Scope of that label, or goes on to the enclosing Loop's next trip.
struct Jump {
  enum class Kind : uint8_t { kBreak, kContinue };
  Kind kind;
  std::string label;
  bool operator==(const Jump&) const = default;
};

struct Return {
  std::optional<Expr> value = {};
  bool operator==(const Return&) const = default;
};

// A row of the table of intrinsics: a barrier, an atomic, a warp operation, a copy, a print...
struct Intrinsic {
  const IntrinsicRow* row;
  std::vector<Expr> operands = {};
  // One result may be dropped, or go to any place with constant indices. Several go to different plain locals.
  std::vector<Expr> results = {};
  bool operator==(const Intrinsic&) const = default;
};

// Starts a 1-D grid of a child kernel, which sees what this thread could see here. No thread of the kernel may rely on
// when it runs.
struct ChildLaunch {
  enum class Stream : uint8_t {
    kDefault,        // After this thread's earlier launches into it.
    kFireAndForget,  // At any time.
    kTail,           // After the kernel, all children in the other streams, and this thread's earlier launches into it.
  };
  Expr call;    // A kCall of the child.
  Expr blocks;  // u32.
  Expr threads;
  Stream stream = Stream::kDefault;
  bool operator==(const ChildLaunch&) const = default;
};

struct Stmt {
  std::variant<Assign, Evaluate, If, Loop, Switch, Scope, Jump, Return, Intrinsic, ChildLaunch> node;
  bool operator==(const Stmt&) const = default;
};

// For std::visit with one lambda a statement kind.
template <typename... Handlers>
struct Overloaded : Handlers... {
  using Handlers::operator()...;
};
template <typename... Handlers>
Overloaded(Handlers...) -> Overloaded<Handlers...>;

}  // namespace warpdiff
