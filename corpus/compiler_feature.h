#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

// Facts about the code that a compiler made of a program. It is closed, so these stand in for its coverage.
namespace warpdiff {

// Stored corpora depend on this order.
enum class FactKind : uint8_t {
  kPtxForm,
  kPtxPair,
  kSassForm,
  kSassPair,
  kVanished,
  kFused,
  kUniform,
  kConvergence,
  kSpill,
};

inline constexpr auto kFactKindNames = std::to_array<std::string_view>(
    {"ptx-form", "ptx-pair", "sass-form", "sass-pair", "vanished", "fused", "uniform", "convergence", "spill"});

// Its kind, above a hash of its words: the same in every run and on every machine.
using CompilerFeature = uint32_t;
using CompilerFeatures = std::vector<CompilerFeature>;  // Sorted, each once.
// Such as "sass-pair IMAD.2 > IADD3 b".
using FeatureNames = std::map<CompilerFeature, std::string>;

inline constexpr int kFactHashBits = 28;

constexpr FactKind kind_of(CompilerFeature feature) { return static_cast<FactKind>(feature >> kFactHashBits); }
constexpr std::string_view name_of(FactKind kind) { return kFactKindNames[static_cast<size_t>(kind)]; }

// Those that guide a campaign and make its corpus. The other kinds are far more, and no rarer in programs that fail.
CompilerFeatures guiding_among(CompilerFeatures features);

// Collects one program's features.
class Facts {
 public:
  // Adds to `names`, if any, the name of each feature.
  explicit Facts(FeatureNames* names = nullptr) : names_(names) {}

  void add(FactKind kind, std::string_view words);
  [[nodiscard]] CompilerFeatures features() &&;

 private:
  FeatureNames* names_;
  CompilerFeatures features_;
};

// What features were measured with. They compare only within one.
struct CoverageKey {
  std::string toolkit;
  int arch = 0;
  std::string build;
  bool operator==(const CoverageKey&) const = default;
};

}  // namespace warpdiff
