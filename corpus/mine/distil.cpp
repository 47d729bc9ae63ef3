#include "corpus/mine/distil.h"

#include <algorithm>

#include "corpus/mine/cover.h"
#include "corpus/reduce/window.h"
#include "generator/interp/interpret.h"
#include "generator/ir/usage.h"
#include "generator/launch/contents.h"

namespace warpdiff {
namespace {

// Smallest first. One thread would do for the features, but would try one input and never diverge.
std::vector<Shape> smaller_shapes(const Shape& shape) {
  const auto [x, y, z] = shape.block;
  std::vector<Shape> shapes;
  for (const Shape& small : {Shape{1, {8, 1, 1}}, Shape{1, {std::min(x, 4U), std::min(y, 2U), std::min(z, 2U)}},
                             Shape{1, {32, 1, 1}}, Shape{1, {64, 1, 1}}, Shape{1, shape.block}}) {
    const bool is_new = std::ranges::count(shapes, small) == 0;
    if (is_new && small.threads() >= 8 && small.threads() < shape.threads()) shapes.push_back(small);
  }
  return shapes;
}

// A test whose expected values are what its buffers held anyway would pass without running.
bool changes_an_output(const Program& program) {
  const Outputs outputs = interpret(program).outputs;
  auto output = outputs.begin();
  for (Argument& argument : launch_of(program).arguments) {
    if (argument.kind != Argument::Kind::kOutput) continue;
    argument.contents.resize(argument.size);
    if (argument.contents != *output++) return true;
  }
  return false;
}

class Distillation {
 public:
  Distillation(CompilerFeatures duty, const Assay& assay, const DistilOptions& options)
      : duty_(std::move(duty)), assay_(assay), options_(options) {}

  std::optional<Assayed> run(const Program& program) {
    std::optional<Assayed> start = starting_point(program);
    if (!start) return std::nullopt;
    duty_ = common_to(duty_, start->features);
    if (duty_.empty()) return start;
    must_change_output_ = changes_an_output(start->program);

    const Program reduced = with_less_code(start->program);
    if (reduced == start->program) return start;
    std::vector<Shape> shapes = smaller_shapes(reduced.shape);
    shapes.push_back(reduced.shape);
    for (const Shape& shape : shapes) {
      std::optional<Assayed> result = examine(window_of(reduced, 0, shape));
      if (result && does_its_duty(result->program, result->features)) return result;
    }
    return start;
  }

 private:
  // Nothing unless it is defined and passes.
  [[nodiscard]] std::optional<Assayed> examine(Program program) const {
    const std::optional<Specimen> specimen = specimen_of(std::move(program));
    if (!specimen || !features_of(specimen->program).has_all(options_.required)) return std::nullopt;
    Assayed assayed = assay_.examine(*specimen);
    return assayed.passes ? std::optional(std::move(assayed)) : std::nullopt;
  }

  // The fewest threads that keep as much of the duty as a whole block does. More blocks make the same code.
  [[nodiscard]] std::optional<Assayed> starting_point(const Program& program) const {
    const auto merit = [&](const Assayed& one) {
      return std::pair(common_to(duty_, one.features).size(), changes_an_output(one.program));
    };
    std::optional<Assayed> whole;
    for (const Shape& shape : smaller_shapes(program.shape)) {
      std::optional<Assayed> small = examine(window_of(program, 0, shape));
      if (!small) continue;
      if (merit(*small) == std::pair(duty_.size(), true) || shape.block == program.shape.block) return small;
      if (!whole) whole = examine(window_of(program, 0, {1, program.shape.block}));
      if (!whole || merit(*small) >= merit(*whole)) return small;
    }
    return whole ? whole : examine(program);
  }

  [[nodiscard]] bool does_its_duty(const Program& program, const CompilerFeatures& features) const {
    return std::ranges::includes(features, duty_) && features_of(program).has_all(options_.required) &&
           (!must_change_output_ || changes_an_output(program));
  }

  [[nodiscard]] Program with_less_code(const Program& program) const {
    int compiles = 0;
    const StillFails keeps_duty = [&](std::span<const Specimen> specimens) {
      ++compiles;
      std::vector<bool> keeps;
      for (const CompilerFeatures& features : assay_.measure(specimens)) {
        keeps.push_back(does_its_duty(specimens[keeps.size()].program, features));
      }
      return keeps;
    };
    return reduce_code(program, keeps_duty, {.should_stop = [&] { return compiles >= options_.effort; }});
  }

  CompilerFeatures duty_;
  const Assay& assay_;
  const DistilOptions& options_;
  bool must_change_output_ = false;
};

}  // namespace

std::optional<Assayed> distil(const Program& program, const CompilerFeatures& duty, const Assay& assay,
                              const DistilOptions& options) {
  return Distillation(duty, assay, options).run(program);
}

}  // namespace warpdiff
