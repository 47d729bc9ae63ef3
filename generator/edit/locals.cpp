#include "generator/edit/locals.h"

#include "generator/ir/build.h"

namespace warpdiff {

Expr new_local(const Program& program, Function& function, const Type& type) {
  for (size_t number = function.locals.size();; ++number) {
    const std::string name = "t" + std::to_string(number);
    if (find_variable(program, function, name) == nullptr && find_named(program.functions, name) == nullptr) {
      return variable(function.locals.emplace_back(Variable{.name = name, .type = type}));
    }
  }
}

}  // namespace warpdiff
