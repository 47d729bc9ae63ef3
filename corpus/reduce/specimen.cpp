#include "corpus/reduce/reduce.h"
#include "generator/interp/interpret.h"
#include "generator/ir/validate.h"

namespace warpdiff {

std::optional<Specimen> specimen_of(Program program) {
  if (validate(program)) return std::nullopt;
  const Interpretation interpretation = interpret(program);
  if (!interpretation.defined()) return std::nullopt;
  return Specimen{std::move(program), digest_of(interpretation.outputs)};
}

}  // namespace warpdiff
