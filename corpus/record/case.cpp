#include "corpus/record/case.h"

#include <fmt/format.h>

#include "corpus/hash.h"
#include "generator/emit/emit.h"
#include "generator/text/text.h"

namespace warpdiff {

std::vector<const Program*> Neighbours::around(const Program& program) const {
  std::vector<const Program*> module;
  module.reserve(programs.size() + 1);
  for (const Program& neighbour : programs) module.push_back(&neighbour);
  module.insert(module.begin() + static_cast<ptrdiff_t>(position), &program);
  return module;
}

std::string kernel_hash(const Program& program, const Neighbours& neighbours, const Failure& failure) {
  return long_hash(
      fmt::format("{} {}\n{}", failure.build, failure.needs_running(), emit_module(neighbours.around(program))));
}

CaseRef seal(Case content) {
  content.kernel = kernel_hash(content.program, content.neighbours, content.failure);
  if (content.id.empty()) {
    const auto& [pattern, excluded] = content.cause;
    std::string text = fmt::format("{} {} {} {}\n", name_of(content.failure.outcome.verdict), content.failure.build,
                                   pattern ? describe_workaround(*pattern) : "", fmt::join(excluded, ","));
    for (const Program* program : content.neighbours.around(content.program)) text += print(*program);
    content.id = long_hash(text);
  }
  return std::make_shared<const Case>(std::move(content));
}

}  // namespace warpdiff
