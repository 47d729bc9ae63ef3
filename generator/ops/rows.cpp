#include "generator/ops/rows.h"

#include <limits>

namespace warpdiff::ops {

Op& add_row(Rows& rows, const Traits& traits, std::string_view family, Scalar type, Scalar result,
            std::vector<Operand> operands, std::string cuda, Evaluator evaluate) {
  Op& op = rows.emplace_back();
  op.name = join({family, ".", info(type).name});
  op.result = result;
  op.operands = std::move(operands);
  op.cuda = std::move(cuda);
  op.feature = traits.feature;
  op.weight = traits.weight;
  op.needs = traits.needs;
  op.meaning = std::move(evaluate);
  return op;
}

Op& add_uniform(Rows& rows, const Traits& traits, std::string_view family, Scalar type, size_t arity, std::string cuda,
                Evaluator evaluate) {
  return add_row(rows, traits, family, type, type, std::vector<Operand>(arity, {type}), std::move(cuda),
                 std::move(evaluate));
}

Evaluator op_evaluator(const Rows& rows, std::string_view name) {
  const Op& op = rows.at(std::ranges::find(rows, name, &Op::name) - rows.begin());
  return [meaning = op.meaning, type = op.result](In in) { return truncate(meaning(in), type); };
}

std::string join(std::initializer_list<std::string_view> parts) {
  std::string text;
  for (const std::string_view part : parts) text += part;
  return text;
}

std::string cast(Scalar type, std::string_view text) { return join({"(", info(type).cuda, ")", text}); }

std::string unpromoted(Scalar type, std::string_view text) {
  if (bits_of(type) >= 32) return std::string(text);
  const bool is_binary = text.starts_with('$');
  return is_binary ? cast(type, join({"(", text, ")"})) : cast(type, text);
}

std::string call_text(std::string_view function, size_t arity) {
  std::string text = join({function, "("});
  for (size_t position = 0; position < arity; ++position) {
    text += join({position > 0 ? ", $" : "$", std::to_string(position)});
  }
  return text + ")";
}

std::string device_function(std::string_view signature, std::initializer_list<std::string_view> statements) {
  const std::string head = join({"__device__ __forceinline__ ", signature, " {"});
  if (statements.size() == 1) return join({head, " ", *statements.begin(), " }"});
  std::string text = head;
  for (const std::string_view statement : statements) text += join({"\n  ", statement});
  return text + "\n}";
}

Domain convertible_range(Scalar to, Scalar from) {
  const int precision = from == kF32 ? std::numeric_limits<float>::digits : std::numeric_limits<double>::digits;
  const int width = std::min(bits_of(to) - (is_signed(to) ? 1 : 0), 63);  // A domain's limits are signed.
  const Word largest = low_mask(width) & ~low_mask(std::max(width - precision, 0));
  return Domain::range(static_cast<int64_t>(lowest(to)), static_cast<int64_t>(largest));
}

}  // namespace warpdiff::ops
