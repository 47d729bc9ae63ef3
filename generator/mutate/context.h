#pragma once

#include "generator/gen/context.h"
#include "generator/mutate/safety.h"
#include "generator/mutate/survey.h"

namespace warpdiff::mutation {

// A program being mutated, and the generator's own machinery to write new code into it.
class MutationContext {
 public:
  // `subject` has been through free_slot_names(). `source` must outlive this.
  MutationContext(Program subject, const Program& source, const GenerationOptions& options, uint64_t seed);
  MutationContext(const MutationContext&) = delete;
  MutationContext& operator=(const MutationContext&) = delete;

  Program program;
  const Program& donor;  // Where spliced code comes from.
  gen::Context context;
  // For the variables assigned so far in a pass over the statements. See gen/variety.h.
  std::unordered_map<std::string, int> varied_bits;

  Rng& rng() { return context.rng; }
  [[nodiscard]] bool allows(Feature feature) const { return allowed_.has(feature); }
  [[nodiscard]] bool is_kernel(const ProgramPoint& position) const { return position.function == &program.kernel; }

  // Whether the code there is sure to run in the kernel's grid, and not in a child's.
  [[nodiscard]] bool has_kernels_launch(const ProgramPoint& position) const;

  const std::vector<ProgramPoint>& positions();
  MutationSafety& safety();
  // After a change to anything but a site.
  void survey_again();

  std::vector<FreeOperand> sites_at(const ProgramPoint& position);
  // Makes the generator's expressions read what has a value there.
  void enter(const ProgramPoint& position);

  // The statements that `fill` has the generator add, fit to go before the position. Their results stay live.
  // Empty if no variable there can take a result.
  Block write(const ProgramPoint& position, const std::function<void()>& fill);

 private:
  void note_names();
  void adopt_declarations(Function& function);

  FeatureSet allowed_;
  bool reads_constants_ = false;
  std::vector<ProgramPoint> positions_;
  const ProgramPoint* entered_ = nullptr;
  std::optional<MutationSafety> safety_;
};

}  // namespace warpdiff::mutation
