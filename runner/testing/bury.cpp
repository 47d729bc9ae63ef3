#include "runner/testing/bury.h"

#include <algorithm>

#include "corpus/store/files.h"
#include "generator/ir/build.h"
#include "generator/ir/walk.h"
#include "generator/rng.h"

namespace warpdiff {
namespace {

bool is_store_to_row(const Stmt& stmt, const Program& program) {
  const auto* assign = std::get_if<Assign>(&stmt.node);
  const Expr* root = assign == nullptr ? nullptr : root_variable(assign->place);
  return root != nullptr && find_variable(program, program.kernel, root->name)->storage == Storage::kRow;
}

}  // namespace

Program known_bug(const std::string& name) { return read_program("runner/testdata/known-bugs/" + name + ".wd"); }

Program buried(const Program& bug, Program host, uint64_t seed) {
  Rng rng(seed);
  std::ranges::remove_copy_if(bug.globals, std::back_inserter(host.globals), is_output);
  std::ranges::copy(bug.kernel.locals, std::back_inserter(host.kernel.locals));
  Block& body = host.kernel.body;
  size_t position = 0;
  for (const Stmt& stmt : bug.kernel.body) {
    if (!is_store_to_row(stmt, bug)) {
      position += rng.below((body.size() - position) / 2 + 1);
      body.insert(body.begin() + static_cast<ptrdiff_t>(position++), stmt);
      continue;
    }
    Expr result = std::get<Assign>(stmt.node).value;
    const auto store = std::find_if(body.begin() + static_cast<ptrdiff_t>(position), body.end(),
                                    [&](const Stmt& one) { return is_store_to_row(one, host); });
    if (store == body.end()) {
      body.push_back(store_to_new_output(host, std::move(result)));
      continue;
    }
    auto& [place, value] = std::get<Assign>(store->node);
    value = binary("xor", value, convert(std::move(result), place.type.scalar));
  }
  return host;
}

}  // namespace warpdiff
