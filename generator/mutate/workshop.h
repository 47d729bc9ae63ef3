#pragma once

#include "generator/gen/context.h"
#include "generator/mutate/freedom.h"
#include "generator/mutate/survey.h"

namespace warpdiff::mutation {

// A program being mutated, and the generator's own machinery to write new code into it.
class Workshop {
 public:
  // `subject` has been through free_slot_names(). `source` must outlive this.
  Workshop(Program subject, const Program& source, const GenerationOptions& options, uint64_t seed);
  Workshop(const Workshop&) = delete;
  Workshop& operator=(const Workshop&) = delete;

  Program program;
  const Program& donor;  // Where spliced code comes from.
  gen::Context context;
  // For the variables assigned so far in a pass over the statements. See gen/variety.h.
  std::unordered_map<std::string, int> varied_bits;

  Rng& rng() { return context.rng; }
  [[nodiscard]] bool allows(Feature feature) const { return allowed_.has(feature); }
  [[nodiscard]] bool is_kernel(const Position& position) const { return position.function == &program.kernel; }

  // Whether the code there is sure to run in the kernel's grid, and not in a child's.
  [[nodiscard]] bool has_kernels_launch(const Position& position) const;

  const std::vector<Position>& positions();
  Freedom& freedom();
  // After a change to anything but a site.
  void survey_again();

  std::vector<Site> sites_at(const Position& position);
  // Makes the generator's expressions read what has a value there.
  void enter(const Position& position);

  // The statements that `fill` has the generator add, fit to go before the position. Their results stay live.
  // Empty if no variable there can take a result.
  Block write(const Position& position, const std::function<void()>& fill);
  Expr new_local(Function& function, const Type& type, char prefix = 'v');

 private:
  void note_names();
  void adopt_declarations(Function& function);

  FeatureSet allowed_;
  bool reads_constants_ = false;
  std::vector<Position> positions_;
  const Position* entered_ = nullptr;
  std::optional<Freedom> freedom_;
};

}  // namespace warpdiff::mutation
