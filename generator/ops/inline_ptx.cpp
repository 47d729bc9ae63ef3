#include "generator/ops/inline_ptx.h"

#include <fmt/core.h>

namespace warpdiff::ops {
namespace {

std::string_view constraint(Scalar type) {
  if (is_float(type)) return type == kF32 ? "f" : "d";
  if (bits_of(type) == 64) return "l";
  return bits_of(type) == 16 ? "h" : "r";
}

void append_item(std::string& list, std::string_view item) { list += join({list.empty() ? "" : ", ", item}); }

// A literal operand becomes the helper's template argument, which is what an immediate needs.
void write_helper(Op& op, const Assembly& assembly) {
  std::string name = op.name;
  std::ranges::replace(name, '.', '_');
  std::string header;
  std::string literal;
  std::string parameters;
  std::string arguments;
  std::string inputs;
  for (size_t position = 0; position < op.operands.size(); ++position) {
    const Operand& operand = op.operands[position];
    const std::string variable(1, "abcdef"[position]);
    const std::string declaration = join({info(operand.type).cuda, " ", variable});
    const std::string placeholder = "$" + std::to_string(position);
    if (operand.domain.literal) {
      header = join({"template <", declaration, ">\n"});
      literal = join({"<", placeholder, ">"});
    } else {
      append_item(parameters, declaration);
      append_item(arguments, placeholder);
    }
    append_item(inputs, join({"\"", operand.domain.literal ? "n" : constraint(operand.type), "\"(",
                              operand.type == kBool ? cast(kU32, variable) : variable, ")"}));
  }
  const std::string call = join({name, literal, "(", arguments, ")"});
  op.cuda = assembly.result_filter.empty() ? call : join({assembly.result_filter, "(", call, ")"});
  op.format = assembly.format;
  if (assembly.filters_only_nans) op.cuda_with_any_nan = call;
  op.helpers = assembly.filter_helpers;
  op.helpers.push_back(header + device_function(join({info(op.result).cuda, " ", name, "(", parameters, ")"}),
                                                {join({info(op.result == kBool ? kU32 : op.result).cuda, " r;"}),
                                                 join({"asm(\"", assembly.text, "\" : \"=", constraint(op.result),
                                                       "\"(r) : ", inputs, ");"}),
                                                 "return r;"}));
}

}  // namespace

Assembly with_canonical_nans(std::string text, const FloatFormat& format, Scalar result) {
  const std::string single = join({"canonical_", format.name});
  const std::string single_helper = device_function(
      fmt::format("{0} {1}({0} x)", info(integer_type(format.bits, false)).cuda, single),
      {fmt::format("return (x & {0:#x}) > {1:#x} ? {0:#x} : x;", format.canonical_nan(), format.largest())});
  if (bits_of(result) == format.bits) return {std::move(text), single, {single_helper}, &format, true};
  const std::string pair = single + "x2";
  const std::string pair_helper =
      device_function(fmt::format("{0} {1}({0} x)", info(result).cuda, pair),
                      {fmt::format("return (unsigned){0}(x >> {1}) << {1} | {0}(x);", single, format.bits)});
  return {std::move(text), pair, {single_helper, pair_helper}, &format, true};
}

Assembly with_unsigned_zeros(std::string text, const FloatFormat& format, Scalar result) {
  Assembly assembly = with_canonical_nans(std::move(text), format, result);
  const bool is_pair = bits_of(result) > format.bits;
  const std::string name = join({"unsigned_zeros_", format.name, is_pair ? "x2" : ""});
  const auto clear = [&](int shift) {
    return fmt::format("if ((x & {0:#x}) == {1:#x}) x ^= {1:#x};", low_mask(format.bits) << shift,
                       format.sign_bit() << shift);
  };
  const std::string signature = fmt::format("{0} {1}({0} x)", info(result).cuda, name);
  const std::string last = join({"return ", assembly.result_filter, "(x);"});
  assembly.filter_helpers.push_back(is_pair ? device_function(signature, {clear(format.bits), clear(0), last})
                                            : device_function(signature, {clear(0), last}));
  assembly.result_filter = name;
  assembly.filters_only_nans = false;
  return assembly;
}

std::string predicate_from(std::string_view statements) {
  return join({"{ .reg .pred p; ", statements, "; selp.u32 %0, 1, 0, p; }"});
}

std::string ptx_type(Scalar type) {
  return is_signed(type) ? "s" + std::to_string(bits_of(type)) : std::string(info(type).name);
}

std::string instruction(std::string_view opcode, size_t arity) {
  std::string text = join({opcode, " %0"});
  for (size_t position = 1; position <= arity; ++position) text += ", %" + std::to_string(position);
  return text + ";";
}

std::string ptx_family(std::string_view opcode) {
  std::string family = join({"ptx_", opcode});
  std::ranges::replace(family, '.', '_');
  return family;
}

Op& add_ptx(Rows& rows, const Traits& traits, std::string_view family, Scalar result, std::vector<Operand> operands,
            const Assembly& assembly, Evaluator evaluate) {
  const Scalar type = operands[0].type;
  Op& op = add_row(rows, traits, family, type, result, std::move(operands), "", std::move(evaluate));
  write_helper(op, assembly);
  return op;
}

Op& add_instruction(Rows& rows, const Traits& traits, std::string_view opcode, Scalar result,
                    std::vector<Operand> operands, Evaluator evaluate) {
  const Assembly assembly = {instruction(join({opcode, ".", ptx_type(operands[0].type)}), operands.size())};
  return add_ptx(rows, traits, ptx_family(opcode), result, std::move(operands), assembly, std::move(evaluate));
}

Op& add_bit_instruction(Rows& rows, const Traits& traits, std::string_view opcode, std::vector<Operand> operands,
                        Evaluator evaluate) {
  const Scalar type = operands[0].type;
  const Assembly assembly = {instruction(join({opcode, ".b", std::to_string(bits_of(type))}), operands.size())};
  return add_ptx(rows, traits, ptx_family(opcode), type, std::move(operands), assembly, std::move(evaluate));
}

void allow_extra_precision(Op& op, Evaluator promoted) {
  if (bits_of(op.result) != 16) return;
  op.ambiguity = {
      "A 16-bit PTX instruction has an operand that is negative, or a result that is negative or overflows. The PTX "
      "manual lets a GPU keep such a value's upper bits in a 32-bit register, where later instructions may see them.",
      [operands = op.operands, result = op.result, promoted = std::move(promoted)](In in) {
        for (size_t position = 0; position < operands.size(); ++position) {
          if (value_of(in[position], operands[position].type) < 0) return true;
        }
        return promoted(in) > highest(result);
      }};
}

Ambiguity negated_minimum() {
  return {"PTX's abs or neg is applied to the most negative integer. The PTX manual does not say what that gives.",
          [](In in) { return value_of(in[0], kI32) == lowest(kI32); }};
}

}  // namespace warpdiff::ops
