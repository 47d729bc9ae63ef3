#pragma once

#include <functional>
#include <optional>

#include "corpus/compiler_feature.h"
#include "corpus/reduce/reduce.h"
#include "generator/ir/feature.h"

namespace warpdiff {

// A program that was built alone, as its test will be.
struct Assayed {
  Program program;
  CompilerFeatures features;
  FeatureNames names = {};
  bool passes = false;
};

// All that mining can ask of a compiler and a GPU.
struct Assay {
  // Builds the specimens together, and runs nothing.
  std::function<std::vector<CompilerFeatures>(std::span<const Specimen>)> measure;
  // Builds one alone and, if there is a GPU, runs it against its right answer.
  std::function<Assayed(const Specimen&)> examine;
};

inline constexpr int kDefaultEffort = 6;

struct DistilOptions {
  int effort = kDefaultEffort;  // The most compiles spent on making one program's code smaller.
  FeatureSet required = {};     // What its source must go on using.
};

// A small, passing form of the program, on few threads, with as much of `duty` as the program itself has.
// Nothing if no form of it passes.
std::optional<Assayed> distil(const Program& program, const CompilerFeatures& duty, const Assay& assay,
                              const DistilOptions& options);

}  // namespace warpdiff
