
#include "corpus/reduce/passes.h"
#include "generator/edit/dead_code.h"
#include "generator/edit/declarations.h"

namespace warpdiff {

// All of it, or else only the unused declarations, or one of them.
void remove_dead_code(Program& program, Sites& sites) {
  if (sites.next_is_chosen()) return sweep_dead_code(program);
  if (sites.next_is_chosen()) return sweep_declarations(program);

  Program swept = program;
  sweep_declarations(swept);
  const auto remove_one = [&](auto& declarations, const auto& needed) {
    for (auto declared = declarations.begin(); declared != declarations.end(); ++declared) {
      if (find_named(needed, declared->name) == nullptr && sites.next_is_chosen()) {
        declarations.erase(declared);
        return;
      }
    }
  };
  remove_one(program.functions, swept.functions);
  remove_one(program.globals, swept.globals);
  remove_one(program.records, swept.records);
  remove_one(program.kernel.locals, swept.kernel.locals);
}

}  // namespace warpdiff
