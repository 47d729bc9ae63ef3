#include "generator/ir/rules/expressions.h"

#include <span>

#include "generator/ir/build.h"
#include "generator/ir/limits.h"
#include "generator/ir/names.h"

namespace warpdiff::rules {
namespace {

using enum Expr::Kind;

constexpr size_t kUnknownExtent = 0;

void require_type(bool holds, const Type& wanted, const Type& found) {
  if (!holds) throw Broken(fmt::format("expected {}, found {}", type_name(wanted), type_name(found)));
}

bool can_stand_for(const Type& found, const Type& wanted) {
  if (!found.is_pointer() || !wanted.is_pointer()) return found == wanted;
  return found.element() == wanted.element() && (found.pointer == wanted.pointer || wanted.pointer == Pointer::kConst);
}

void require_operands(const Expr& expr, size_t count, std::string_view what) {
  require(expr.operands.size() == count, "{} takes {} operand{}, not {}", what, count, count == 1 ? "" : "s",
          expr.operands.size());
}

// The text form has no room for a member that the kind does not use.
void check_unused_members(const Expr& expr) {
  const Expr::Kind kind = expr.kind;
  const bool has_name = kind == kBuiltin || kind == kVariable || kind == kField || kind == kSpace || expr.is_call();
  require((kind == kConstant || expr.bits == 0) && (has_name || expr.name.empty()) &&
              (kind == kCallEither || expr.other_name.empty()) && (kind == kApply) == (expr.op != nullptr),
          "an expression's members do not suit its kind");
}

Type type_of_constant(const Expr& expr) {
  require_operands(expr, 0, "a constant");
  require(truncate(expr.bits, expr.type.scalar) == expr.bits, "a constant does not fit {}",
          info(expr.type.scalar).name);
  return {expr.type.scalar};
}

bool same_signature(const Function& left, const Function& right) {
  const auto same = [](const Variable& one, const Variable& other) {
    return one.type == other.type && one.storage == other.storage && one.is_const == other.is_const &&
           one.decays == other.decays;
  };
  return left.result == right.result && std::ranges::equal(left.parameters, right.parameters, same);
}

}  // namespace

ExpressionRules::ExpressionRules(const Program& program, const Function& function, const std::vector<bool>& purity,
                                 const CheckedPart& position)
    : program_(program),
      function_(function),
      purity_(purity),
      position_(position),
      variables_(variables_of(program, function)) {}

const Variable& ExpressionRules::variable_named(const std::string& name) const {
  const auto found = variables_.find(name);
  require(found != variables_.end(), "unknown variable '{}'", name);
  require(&function_ == &program_.kernel || !is_kernel_parameter(found->second->storage), "only the kernel sees '{}'",
          name);
  return *found->second;
}

void ExpressionRules::check_value(const Expr& expr, bool may_have_effects) {
  check(expr, may_have_effects);
  require(!expr.type.is_array(), "an array is not a value");
  require(!expr.is_call() || find_named(program_.functions, expr.name)->result.has_value(), "'{}' returns nothing",
          expr.name);
}

void ExpressionRules::check_value(const Expr& expr, const Type& wanted, bool may_have_effects) {
  check_value(expr, may_have_effects);
  require_type(can_stand_for(expr.type, wanted), wanted, expr.type);
}

PlaceTraits ExpressionRules::check_place(const Expr& expr) {
  require(expr.is_place(), "expected a variable, an element, a field or a byte");
  check(expr, false);
  return traits_of(program_, variables_, expr);
}

void ExpressionRules::check_discarded_call(const Expr& expr) {
  require(expr.is_call(), "only a call can stand as a statement");
  check(expr, true);
}

void ExpressionRules::check_launched_call(const Expr& expr) {
  require(expr.kind == kCall, "a launch names one child");
  require(expr.name != function_.name, "a child cannot launch itself");
  launched_ = &expr;
  check(expr, true);
}

void ExpressionRules::check(const Expr& expr, bool may_have_effects) {
  require(++depth_ <= kMaxNesting, "expressions nest at most {} deep", kMaxNesting);
  check_unused_members(expr);
  const Type type = type_of(expr, may_have_effects);
  if (type != expr.type) {
    throw Broken(fmt::format("an expression of type {} is marked {}", type_name(type), type_name(expr.type)));
  }
  --depth_;
}

Type ExpressionRules::type_of(const Expr& expr, bool may_have_effects) {
  switch (expr.kind) {
    case kConstant: return type_of_constant(expr);
    case kBuiltin:
      require_operands(expr, 0, "a builtin");
      require(find_named(kBuiltins, expr.name) != nullptr, "unknown builtin '{}'", expr.name);
      return {Scalar::kU32};
    case kVariable: require_operands(expr, 0, "a variable"); return variable(variable_named(expr.name)).type;
    case kIndex: return type_of_element(expr);
    case kField: return type_of_field(expr);
    case kByte: return type_of_byte(expr);
    case kAddress: return type_of_address(expr);
    case kApply: return type_of_application(expr);
    case kChoose: return type_of_choice(expr);
    case kCall:
    case kCallEither: return type_of_call(expr, may_have_effects);
    case kSpace: return type_of_space(expr);
  }
  throw Broken("unknown kind of expression");
}

uint32_t ExpressionRules::extent_of(const Expr& array) const {
  return (array.kind == kVariable ? variable_named(array.name).type : array.type).extents[0];
}

// A compiler may refuse an access that it can see is out of bounds, even in code that never runs.
void ExpressionRules::check_index(const Expr& index, size_t extent) {
  check_value(index);
  require(index.type.is_scalar() && is_integer(index.type.scalar), "an index is an integer");
  if (index.kind != kConstant || extent == kUnknownExtent) return;
  const int64_t value = to_integer(index.bits, index.type.scalar);
  require(static_cast<size_t>(value) < extent, "index {} is outside 0 to {}", value, extent - 1);
}

Type ExpressionRules::type_of_element(const Expr& expr) {
  require_operands(expr, 2, "indexing");
  const Expr& base = expr.operands[0];
  if (base.type.is_array()) {
    check_place(base);
    check_index(expr.operands[1], extent_of(base));
  } else {
    check_value(base);
    require(base.type.is_pointer(), "only an array or a pointer can be indexed");
    check_index(expr.operands[1], kUnknownExtent);
  }
  return base.type.element();
}

Type ExpressionRules::type_of_field(const Expr& expr) {
  require_operands(expr, 1, "a field");
  const Expr& whole = expr.operands[0];
  check_place(whole);
  require(whole.type.is_record(), "only a record has fields");
  const Field* field = find_named(find_named(program_.records, whole.type.record)->fields, expr.name);
  require(field != nullptr, "{} has no field '{}'", whole.type.record, expr.name);
  return field->type;
}

Type ExpressionRules::type_of_byte(const Expr& expr) {
  require_operands(expr, 2, "@byte");
  const Expr& whole = expr.operands[0];
  require(!check_place(whole).is_bit_field, "a bit-field has no bytes");
  const Type part = whole.type.is_array() ? whole.type.element() : whole.type;
  require(part.is_scalar() && is_integer(part.scalar), "@byte takes an integer or a 1-D array of them");
  const size_t parts = whole.type.is_array() ? extent_of(whole) : 1;
  check_index(expr.operands[1], parts * bytes_of(part.scalar));
  return {Scalar::kU8};
}

Type ExpressionRules::type_of_address(const Expr& expr) {
  require_operands(expr, 1, "an address");
  const Expr& place = expr.operands[0];
  const PlaceTraits traits = check_place(place);
  require(place.type.is_scalar() || place.type.is_record(), "only a scalar or a record has an address");
  require(traits.is_addressable(), "a volatile, a bit-field or a union's member has no address");
  const bool is_const = expr.type.pointer == Pointer::kConst;
  require(is_const || !traits.is_read_only, "the address of a read-only place must be const");
  escaped_.insert(traits.root);
  return {place.type.scalar, place.type.record, is_const ? Pointer::kConst : Pointer::kMutable};
}

void ExpressionRules::check_operand(const Expr& operand, const Operand& wanted, size_t index, std::string_view of) {
  check_value(operand);
  if (operand.type != Type{wanted.type}) {
    throw Broken(fmt::format("operand {} of {} must be {}, not {}", index + 1, of, info(wanted.type).name,
                             type_name(operand.type)));
  }
  require(!wanted.domain.literal || (operand.kind == kConstant && contains(wanted.domain, wanted.type, operand.bits)),
          "operand {} of {} must be a constant in its range", index + 1, of);
}

Type ExpressionRules::type_of_application(const Expr& expr) {
  const Op& op = *expr.op;
  require_operands(expr, op.operands.size(), op.name);
  for (size_t index = 0; index < op.operands.size(); ++index) {
    check_operand(expr.operands[index], op.operands[index], index, op.name);
  }
  return {op.result};
}

Type ExpressionRules::type_of_choice(const Expr& expr) {
  require_operands(expr, 3, "a choice");
  check_value(expr.operands[0], {Scalar::kBool});
  const Type& second = expr.operands[2].type;
  const Type& type = second.pointer == Pointer::kConst ? second : expr.operands[1].type;
  check_value(expr.operands[1], type);
  check_value(expr.operands[2], type);
  require(!type.is_record(), "a choice is between scalars or pointers");
  return type;
}

const Function& ExpressionRules::check_callee(const std::string& name, bool may_have_effects) {
  const Function* callee = find_named(program_.functions, name);
  require(callee != nullptr, "unknown function '{}'", name);
  if (callee == &function_) {
    require(callee->inlining != Inlining::kForced, "a recursive function cannot be forceinline");
    if (!may_have_effects) assumes_own_purity_ = position_.statement;
    return *callee;
  }
  const auto index = static_cast<size_t>(callee - program_.functions.data());
  require(index < purity_.size(), "'{}' is defined after its caller", name);
  require(may_have_effects || purity_[index],
          "'{}' is not pure, so its call must stand alone or be assigned whole to a place with constant indices", name);
  return *callee;
}

void ExpressionRules::check_argument(const Expr& argument, const Variable& parameter) {
  if (parameter.storage != Storage::kReference) {
    check_value(argument, parameter.type);
    return;
  }
  const PlaceTraits traits = check_place(argument);
  const Type& type = argument.kind == kVariable ? traits.root->type : argument.type;
  require_type(type == parameter.type, parameter.type, type);
  require(traits.is_addressable(), "a reference cannot bind a volatile, a bit-field or a union's member");
  if (parameter.is_const) return;
  require(!traits.is_read_only, "the mutable reference '{}' cannot bind a read-only place", parameter.name);
  escaped_.insert(traits.root);
}

Type ExpressionRules::type_of_call(const Expr& expr, bool may_have_effects) {
  const Function& callee = check_callee(expr.name, may_have_effects);
  require(callee.is_child || &expr != launched_, "'{}' is not a child, so it cannot be launched", callee.name);
  require(!callee.is_child || &expr == launched_, "the child '{}' can only be launched", callee.name);
  std::span<const Expr> arguments = expr.operands;
  if (expr.kind == kCallEither) {
    const Function& other = check_callee(expr.other_name, may_have_effects);
    require(!other.is_child, "the child '{}' can only be launched", other.name);
    require(same_signature(callee, other), "'{}' and '{}' differ in signature", callee.name, other.name);
    require(!callee.is_template && !other.is_template, "a template cannot be called through a pointer");
    require(!arguments.empty(), "a call through a pointer needs its condition");
    check_value(arguments[0], {Scalar::kBool});
    arguments = arguments.subspan(1);
  }
  require(arguments.size() == callee.parameters.size(), "'{}' takes {} arguments, not {}", callee.name,
          callee.parameters.size(), arguments.size());
  for (size_t index = 0; index < arguments.size(); ++index) check_argument(arguments[index], callee.parameters[index]);
  return callee.result.value_or(Type{});
}

Type ExpressionRules::type_of_space(const Expr& expr) {
  const SpaceOp* row = find_named(kSpaceOps, expr.name);
  require(row != nullptr, "unknown address-space operation '{}'", expr.name);
  require_operands(expr, 1, expr.name);
  check_value(expr.operands[0]);
  require(expr.operands[0].type.is_pointer(), "{} takes a pointer", expr.name);
  return row->is_query ? Type{Scalar::kBool} : expr.operands[0].type;
}

}  // namespace warpdiff::rules
