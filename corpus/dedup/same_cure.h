#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "corpus/record/dedup_evidence.h"

namespace warpdiff {

// Whether integer operations of different widths have different names.
enum class Widths : uint8_t { kToldApart, kIgnored };

// Operations that may only carry a value from the one that makes it to the one that gets it wrong.
enum class Carriers : uint8_t { kChoices, kChoicesAndWidths };

// The same cures, with those on both sides of a carrier as one.
std::vector<Cure> seen_through(Carriers carriers, std::span<const Cure> cures);

// The values whose hiding cures a case, with each operation named apart from its sign and spelling.
class CureSet {
 public:
  explicit CureSet(std::span<const Cure> cures, Widths widths = Widths::kToldApart);

  // What two cases must have in common for a cure of one to count as the other's.
  enum class Match : uint8_t {
    kAsSeen,
    kWithStandIns,   // Or by an operation that was seen to fail in that place too.
    kProducersOnly,  // For cases with the same PTX, whose consumers only spell it differently.
  };

  // One of the cures in words, if most of the places that cure the one also cure the other.
  [[nodiscard]] std::optional<std::string> shared_with(const CureSet& other, Match match) const;
  // Likewise, if both need the same odd operand of an uncommon operation: a particular constant, or a repeated value.
  [[nodiscard]] std::optional<std::string> odd_operand_shared_with(const CureSet& other) const;
  // Likewise, if both need a constant and another operation's result as operands of the same uncommon operation.
  [[nodiscard]] std::optional<std::string> operands_shared_with(const CureSet& other) const;
  // Likewise, if both need one operation's result for another, and the same two constants as its operands.
  [[nodiscard]] std::optional<std::string> constants_shared_with(const CureSet& other) const;
  // Those at either end of a cure, but for the few that most code holds.
  [[nodiscard]] Labels uncommon_operations() const;
  // Of its cures between operations.
  [[nodiscard]] size_t count_shared_with(const CureSet& other) const;
  // Whether it has cures between operations, and each is the other's too.
  [[nodiscard]] bool is_all_in(const CureSet& other) const;
  [[nodiscard]] bool is_same_as(const CureSet& other) const { return is_all_in(other) && other.is_all_in(*this); }
  // Whether at least half of the operations whose hiding cures each are the other's too, whatever consumes them.
  [[nodiscard]] bool hides_like_operations(const CureSet& other) const;

 private:
  std::vector<Cure> between_operations_;
  std::vector<Cure> at_leaves_;
  Labels odd_operands_;
  Labels with_constant_and_result_;
  Labels with_two_constants_;
};

}  // namespace warpdiff
