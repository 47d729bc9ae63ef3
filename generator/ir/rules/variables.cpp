#include <bit>
#include <unordered_set>

#include "generator/ir/layout.h"
#include "generator/ir/limits.h"
#include "generator/ir/names.h"
#include "generator/ir/rules/rules.h"
#include "generator/ir/walk.h"

namespace warpdiff::rules {
namespace {

using NameViews = std::unordered_set<std::string_view>;

constexpr size_t kPointerBytes = 8;

bool is_array_parameter(Storage storage) { return storage == Storage::kBuffer || storage == Storage::kRow; }
bool is_constant(Storage storage) { return storage == Storage::kConstant || storage == Storage::kHostConstant; }
bool can_be_filled(Storage storage) { return is_constant(storage) || is_kernel_parameter(storage); }

// Whether the host can write a value of this type from its scalars alone.
bool is_plain_data(const Program& program, const Type& type) {
  if (type.pointer != Pointer::kNone) return false;
  if (type.record.empty()) return true;
  const Record& record = *find_named(program.records, type.record);
  if (record.kind == Record::Kind::kUnion || record.kind == Record::Kind::kClass) return false;
  return std::ranges::all_of(
      record.fields, [&](const Field& field) { return field.bit_width == 0 && is_plain_data(program, field.type); });
}

bool holds_pointer(const Program& program, const Type& type) {
  if (type.pointer != Pointer::kNone) return true;
  const Record* record = record_of(program, type);
  return record != nullptr &&
         std::ranges::any_of(record->fields, [&](const Field& field) { return holds_pointer(program, field.type); });
}

void declare(const std::string& name, NameViews& names, CheckedPart& position) {
  position.declaration = &name;
  check_name(name);
  require(names.insert(name).second, "'{}' is declared twice", name);
}

void check_variable(const Program& program, const Variable& variable) {
  const Storage storage = variable.storage;
  check_type(program, variable.type, program.records.size());
  require(!variable.is_const || storage == Storage::kReference || is_array_parameter(storage),
          "only a reference, a buffer or a row can be const");
  const bool holds_scalars = variable.type.record.empty() && variable.type.pointer == Pointer::kNone;
  require(!variable.is_volatile ||
              (holds_scalars && (storage == Storage::kLocal || is_shared(storage) || storage == Storage::kDevice)),
          "only scalars in local, shared or device memory can be volatile");
  require(!variable.is_restrict || storage == Storage::kRow || (storage == Storage::kBuffer && variable.is_const),
          "only a row or a const buffer can be restrict");
  require(!variable.decays || (storage == Storage::kReference && variable.type.is_array()),
          "only a parameter that stands for an array can decay");
  require(!variable.is_grid_constant || storage == Storage::kArgument, "only an argument can be grid_constant");
  const bool is_declared_here = storage == Storage::kLocal || is_shared(storage) || storage == Storage::kDevice;
  require(variable.alignment == 0 || (holds_scalars && variable.type.is_array() && is_declared_here),
          "only an array of scalars in local, shared or device memory can be aligned");
  require(variable.alignment == 0 || (std::has_single_bit(variable.alignment) && variable.alignment <= kMaxAlignment &&
                                      variable.alignment >= alignment_of(program, variable.type)),
          "an array's alignment is a power of two from its element's size to {}", kMaxAlignment);
  require(variable.fill == Fill{} || can_be_filled(storage), "only constants and kernel parameters have a fill");
}

size_t copies_of(const Program& program, const Variable& global) {
  return global.storage == Storage::kRow ? program.shape.threads() : 1;
}

void check_fill(const Program& program, const Variable& global) {
  for (const Word value : global.fill.near) {
    require(global.fill.seed && global.storage == Storage::kRow && global.type.record.empty(),
            "only a row of scalars with a seed has values to be near");
    require(truncate(value, global.type.scalar) == value, "a value of '{}' does not fit its type", global.name);
  }
  const std::vector<Word>& values = global.fill.values;
  if (values.empty()) return;
  require(!global.fill.seed, "a fill has a seed or values, not both");
  const std::vector<Leaf> leaves = leaves_of(program, {global.type.scalar, global.type.record});
  size_t count = leaves.size() * copies_of(program, global);
  for (const uint32_t extent : global.type.extents) count *= extent;
  require(values.size() == count, "'{}' needs {} values, not {}", global.name, count, values.size());
  for (size_t index = 0; index < count; ++index) {
    const Scalar type = leaves[index % leaves.size()].type;
    require(truncate(values[index], type) == values[index], "value {} of '{}' does not fit {}", index, global.name,
            info(type).name);
  }
}

void check_global(const Program& program, const Variable& global) {
  const Storage storage = global.storage;
  const Type& type = global.type;
  require(storage != Storage::kLocal && storage != Storage::kReference, "a global cannot be a local or a reference");
  check_variable(program, global);
  require(storage != Storage::kHostConstant || global.name != kKernelName, "'{}' is the kernel's symbol", kKernelName);
  require(type.extents.size() == 1 || !(is_array_parameter(storage) || storage == Storage::kDynamicShared),
          "'{}' must be an array with one extent", global.name);
  require(storage != Storage::kArgument || !type.is_array(), "an argument cannot be an array");
  require(!can_be_filled(storage) || is_plain_data(program, type),
          "constants and kernel parameters hold no pointer, union, class or bit-field");
  require(!is_output(global) || (type.record.empty() && is_integer(type.scalar)),
          "the output '{}' must hold integers; an input is const", global.name);
}

// The parameter space and global memory that the globals so far take.
class Budget {
 public:
  void charge(const Program& program, const Variable& global) {
    const size_t size = size_of(program, global.type);
    const size_t alignment = alignment_of(program, global.type);
    if (global.storage == Storage::kArgument) parameters_ = round_up(parameters_, alignment) + size;
    if (is_array_parameter(global.storage)) parameters_ = round_up(parameters_, kPointerBytes) + kPointerBytes;
    require(parameters_ <= kMaxParameterBytes, "the kernel's parameters take more than {} bytes", kMaxParameterBytes);
    if (is_array_parameter(global.storage) || global.storage == Storage::kDevice)
      global_ += size * copies_of(program, global);
    require(global_ <= kMaxGlobalBytes, "global memory exceeds {} MiB", kMaxGlobalBytes >> 20);
  }

 private:
  size_t parameters_ = 0;
  size_t global_ = 0;
};

void check_function(const Program& program, const Function& function) {
  require(function.parameters.size() + function.locals.size() <= kMaxDeclarations,
          "a function has at most {} variables", kMaxDeclarations);
  require(!function.is_template || (!function.parameters.empty() && function.parameters[0].type.is_scalar()),
          "a template's first parameter is a scalar");
  if (!function.result) return;
  check_type(program, *function.result, program.records.size());
  require(!function.result->is_array(), "a function cannot return an array");
  require(!function.body.empty() && std::holds_alternative<Return>(function.body.back().node),
          "'{}' must end with a return", function.name);
}

// Pointers reach a child only as its parameters, where the interpreter can see what they lead to.
void check_child(const Program& program, const Function& child) {
  require(!child.result && child.inlining == Inlining::kDefault && !child.is_template,
          "a child has no result or inlining, and is no template");
  size_t bytes = 0;
  for (const Variable& parameter : child.parameters) {
    const Type& type = parameter.type;
    require(parameter.storage == Storage::kLocal && (type.is_pointer() || is_plain_data(program, type)),
            "a child takes pointers, and values that hold no pointer, union, class or bit-field");
    const size_t alignment = alignment_of(program, type);
    require(alignment <= kMaxChildParameterAlignment, "a child's parameter is aligned to at most {} bytes",
            kMaxChildParameterAlignment);
    bytes = round_up(bytes, alignment) + size_of(program, type);
  }
  require(bytes <= kMaxParameterBytes, "a child's parameters take more than {} bytes", kMaxParameterBytes);
  for (const Variable& global : program.globals) {
    require(global.storage != Storage::kDevice || !holds_pointer(program, global.type),
            "in a program with children, the device variable '{}' cannot hold a pointer", global.name);
  }
}

// Gives the bytes that they take.
size_t check_own_variables(const Program& program, const Function& function, const NameViews& outer,
                           CheckedPart& position) {
  NameViews own;
  size_t bytes = 0;
  const auto check = [&](const Variable& variable) {
    declare(variable.name, own, position);
    require(!outer.contains(variable.name), "'{}' hides a global or a function", variable.name);
    check_variable(program, variable);
    if (variable.storage == Storage::kLocal) bytes += size_of(program, variable.type);
    require(bytes <= kMaxLocalBytes, "local variables exceed {} KiB", kMaxLocalBytes >> 10);
  };
  for (const Variable& parameter : function.parameters) {
    check(parameter);
    require(parameter.storage == Storage::kReference ||
                (parameter.storage == Storage::kLocal && !parameter.type.is_array()),
            "a parameter is a reference, or a value that is not an array");
  }
  for (const Variable& local : function.locals) {
    check(local);
    require(local.storage == Storage::kLocal, "'{}' must be a plain local", local.name);
  }
  return bytes;
}

}  // namespace

void check_globals(const Program& program, CheckedPart& position) {
  require(program.globals.size() <= kMaxDeclarations, "a program has at most {} globals", kMaxDeclarations);
  Budget budget;
  const std::string* last_constant = nullptr;
  const std::string* last_shared = nullptr;
  int dynamic_arrays = 0;
  for (const Variable& global : program.globals) {
    position.declaration = &global.name;
    check_global(program, global);
    budget.charge(program, global);
    check_fill(program, global);
    if (is_constant(global.storage)) last_constant = &global.name;
    if (is_shared(global.storage)) last_shared = &global.name;
    if (global.storage == Storage::kDynamicShared)
      require(++dynamic_arrays == 1, "a program has one dynamic shared array at most");
  }
  position.declaration = last_shared;
  require(shared_bytes(program) <= kMaxSharedBytes, "shared memory exceeds {} KiB", kMaxSharedBytes >> 10);
  position.declaration = last_constant;
  require(constant_bytes(program) <= kMaxConstantBytes, "constant memory exceeds {} KiB", kMaxConstantBytes >> 10);
}

void check_signatures(const Program& program, CheckedPart& position) {
  require(program.functions.size() <= kMaxDeclarations, "a program has at most {} functions", kMaxDeclarations);
  NameViews names;
  for (const Variable& global : program.globals) declare(global.name, names, position);
  for (const Function& function : program.functions) declare(function.name, names, position);
  const Function& kernel = program.kernel;
  position.declaration = &kernel.name;
  require(kernel.name == kKernelName && kernel.parameters.empty() && !kernel.result &&
              kernel.inlining == Inlining::kDefault && !kernel.is_child,
          "the kernel is named '{}' and has no parameters, result or inlining", kKernelName);
  size_t bytes = 0;
  for_each_function(program, [&](const Function& function) {
    position.declaration = &function.name;
    check_function(program, function);
    bytes += check_own_variables(program, function, names, position);
    position.declaration = &function.name;
    if (function.is_child) check_child(program, function);
    require(bytes <= kMaxLocalBytes, "local variables exceed {} KiB", kMaxLocalBytes >> 10);
  });
}

}  // namespace warpdiff::rules
