#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <vector>

#include "generator/ir/spelling.h"
#include "generator/ir/stmt.h"

namespace warpdiff {

enum class Storage : uint8_t {
  // In a function.
  kLocal,      // Also a parameter passed by value. Starts uninitialised.
  kReference,  // A parameter that stands for its argument.
  // In the program, visible to all functions.
  kShared,         // Starts uninitialised.
  kDynamicShared,  // Likewise. A 1-D array, one a program at most.
  kConstant,       // __constant__, initialised in the source.
  kHostConstant,   // __constant__, filled by the host.
  kDevice,         // __device__, zero at the start.
  // In the program, visible to the kernel, whose parameters they are in order.
  kArgument,  // A scalar or record passed by value; read-only.
  kBuffer,    // A 1-D array in global memory.
  kRow,       // A 1-D array in global memory of which each thread of the grid has its own, one after another.
};

// The contents at launch. Zero unless one of the members says otherwise.
struct Fill {
  // Boundary-rich values. Each depends on the seed, its type, its row and its position, and not on any size.
  std::optional<uint64_t> seed = {};
  std::vector<Word> values = {};  // Or every scalar in order, row after row.
  // With a seed, for scalars of one type: some values are one of these instead, or next to it.
  std::vector<Word> near = {};
  bool operator==(const Fill&) const = default;
};

struct Variable {
  std::string name;
  Type type;
  Storage storage = Storage::kLocal;
  bool is_const = false;          // A reference, buffer or row. The other buffers and rows are the outputs: integers.
  bool is_volatile = false;       // Scalars and arrays of them; local, shared or device.
  bool is_restrict = false;       // A row, or a const buffer.
  bool decays = false;            // A reference to an array that is written as C's array parameter: `float p[2]`.
  bool is_grid_constant = false;  // An argument that is addressed where it lies, and not copied.
  uint32_t alignment = 0;         // If positive, of an array of scalars in local, shared or device memory.
  Fill fill = {};                 // Constants and kernel parameters, which hold no pointer, union, class or bit-field.
  bool operator==(const Variable&) const = default;
};

enum class Inlining : uint8_t { kDefault, kInline, kForced, kNever };

// Pure if it and its callees write only their own locals, and have no other effects.
struct Function {
  std::string name;
  std::optional<Type> result = {};  // Not an array. With a result, the body's last statement is a Return.
  std::vector<Variable> parameters = {};
  std::vector<Variable> locals = {};
  Block body = {};
  Inlining inlining = Inlining::kDefault;
  bool is_template = false;  // Its first parameter, a scalar, is written with a type parameter.
  // A __global__ function, which is launched and never called. It has no result, and takes plain data and pointers.
  bool is_child = false;
  bool operator==(const Function&) const = default;
};

struct Shape {
  uint32_t blocks = 1;
  std::array<uint32_t, 3> block = {1, 1, 1};
  uint32_t cluster = 1;  // So many consecutive blocks run at once, and can reach each other's shared memory.

  [[nodiscard]] uint32_t block_size() const { return block[0] * block[1] * block[2]; }
  [[nodiscard]] uint32_t threads() const { return blocks * block_size(); }
  bool operator==(const Shape&) const = default;
};

// A kernel with its launch and its inputs: all that its one right answer depends on.
// A local's name hides nothing: it differs from every global, function and other local of its function.
struct Program {
  Shape shape = {};
  std::vector<Record> records = {};
  std::vector<Variable> globals = {};
  std::vector<Function> functions = {};  // Each calls only earlier ones and itself.
  Function kernel = {.name = "k"};       // No parameters or result of its own.
  int resident_blocks = 0;               // If positive, __launch_bounds__(block size, this).
  int max_registers = 0;                 // If positive, __maxnreg__(this), but see register_cap_of. Not with the above.
  // Barriers do not wait for threads that have left the kernel. CUDA's manuals both promise and deny this.
  bool returns_before_barriers = false;
  std::vector<Spelling> spellings = {};  // In order, each once.

  [[nodiscard]] bool is_spelled(Spelling spelling) const { return std::ranges::binary_search(spellings, spelling); }
  bool operator==(const Program&) const = default;
};

constexpr bool is_kernel_parameter(Storage storage) {
  return storage == Storage::kArgument || storage == Storage::kBuffer || storage == Storage::kRow;
}

inline bool is_output(const Variable& variable) {
  return (variable.storage == Storage::kBuffer || variable.storage == Storage::kRow) && !variable.is_const;
}

// The element of `range` with that name, or null.
template <typename Range>
auto find_named(Range& range, std::string_view name) -> decltype(&*range.begin()) {
  for (auto& element : range) {
    if (element.name == name) return &element;
  }
  return nullptr;
}

// What `name` means inside `function`, or null.
inline const Variable* find_variable(const Program& program, const Function& function, std::string_view name) {
  if (const Variable* local = find_named(function.locals, name)) return local;
  if (const Variable* parameter = find_named(function.parameters, name)) return parameter;
  return find_named(program.globals, name);
}

}  // namespace warpdiff
