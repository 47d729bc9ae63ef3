#include "corpus/dedup/same_cure.h"

#include <fmt/format.h>

#include <algorithm>

#include "corpus/dedup/wrong_instructions.h"
#include "generator/ir/intrinsic.h"

namespace warpdiff {
namespace {

using CureEnd = std::vector<std::string>;

std::string width_of(Scalar type, Widths widths) {
  if (widths == Widths::kIgnored && type != Scalar::kBool) return is_integer(type) ? "integer" : "float";
  return is_integer(type) ? std::to_string(bits_of(type)) : std::string(info(type).name);
}

// Such as "neg.16" for ptx_neg.i16 and for neg_nsw.i16. Compilers handle such variants in one place.
std::string operation_class(const std::string& label, bool is_consumer, Widths widths) {
  if (const IntrinsicRow* row = label.starts_with('@') ? find_intrinsic(label) : nullptr)
    return std::string(row->label);
  const Op* op = find_op(label);
  if (op == nullptr) return label.starts_with(kConstantLabel) ? kConstantLabel : label;
  const Scalar type = op->operands.front().type;
  const bool reads_halves = op->operands.front().format != nullptr;
  std::string family = widths == Widths::kIgnored ? stem_of(*op) : std::string(op->family());
  if (family == "swizzle") return family;
  if (family.starts_with("ptx_")) family.erase(0, 4);
  if (family.ends_with("_nsw")) family.erase(family.size() - 4);
  if (family.starts_with("sub")) family.replace(0, 3, "add");
  if (family == "max" || family.starts_with("max_")) family.replace(0, 3, "min");
  const bool has_carry = family.starts_with("addc") || family.starts_with("madc") || family.ends_with("_cc");
  if (widths == Widths::kIgnored && has_carry) return "carry";
  const bool is_set = op->family().starts_with("ptx_set_");
  if (is_set && !is_consumer) return "set";
  if (type != Scalar::kBool && (op->result == Scalar::kBool || is_set))
    return is_float(type) || reads_halves ? "float comparison" : "comparison";
  if (reads_halves || op->format != nullptr) return family + ".half";
  if (op->family() != "cvt") return fmt::format("{}.{}", family, width_of(type, widths));
  if (type == Scalar::kBool) return "number from bool";
  if (widths == Widths::kIgnored && is_integer(type) && is_integer(op->result))
    return bits_of(op->result) > bits_of(type) ? "widening" : "narrowing";
  return fmt::format("cvt.{}.{}", width_of(op->result, widths), width_of(type, widths));
}

bool agree(const CureEnd& one, const CureEnd& other, CureSet::Match match) {
  if (match != CureSet::Match::kWithStandIns) return one.front() == other.front();
  return std::ranges::count(one, other.front()) > 0 || std::ranges::count(other, one.front()) > 0;
}

std::vector<const Cure*> those_in(const std::vector<Cure>& ours, const std::vector<Cure>& theirs,
                                  CureSet::Match match) {
  std::vector<const Cure*> found;
  for (const Cure& cure : ours) {
    const auto is_alike = [&](const Cure& other) {
      return cure.remedy == other.remedy && agree(cure.producer, other.producer, match) &&
             (match == CureSet::Match::kProducersOnly || agree(cure.consumer, other.consumer, match));
    };
    if (std::ranges::any_of(theirs, is_alike)) found.push_back(&cure);
  }
  return found;
}

// Reduction makes a constant 0 or 1 where any will do, and an operation on nothing but one value is a constant too.
bool is_odd_operand(const Cure& cure, std::span<const Cure> all) {
  const Op* op = find_op(cure.consumer.front());
  if (op == nullptr || op->feature == Feature::kCore) return false;
  const std::string& operand = cure.producer.front();
  if (operand == kRepeatedValue) return std::ranges::count(all, cure) < std::ssize(op->operands);
  return operand.starts_with(kConstantLabel) && operand != constant_label(0) && operand != constant_label(1);
}

bool is_constant_beside_result(const Cure& cure, std::span<const Cure> all) {
  const Op* op = find_op(cure.consumer.front());
  return op != nullptr && op->feature != Feature::kCore && cure.producer.front().starts_with(kConstantLabel) &&
         std::ranges::any_of(all, [&](const Cure& other) {
           return other.consumer == cure.consumer && !other.producer.empty() &&
                  find_op(other.producer.front()) != nullptr;
         });
}

// The constants among the operands of the cure's producer whose hiding cures too.
Labels constants_under(const Cure& cure, std::span<const Cure> all) {
  Labels constants;
  for (const Cure& other : all) {
    if (other.consumer == cure.producer && !other.producer.empty() &&
        other.producer.front().starts_with(kConstantLabel))
      constants.insert(other.producer.front());
  }
  return constants;
}

bool carries(Carriers carriers, const std::string& label) {
  const Op* op = find_op(label);
  if (op == nullptr) return false;
  return op->family() == "select" || (carriers == Carriers::kChoicesAndWidths && op->family() == "cvt" &&
                                      is_integer(op->result) && is_integer(op->operands.front().type));
}

}  // namespace

std::vector<Cure> seen_through(Carriers carriers, std::span<const Cure> cures) {
  std::vector<Cure> joined;
  // Cures are listed from the root of their tree down.
  for (const Cure& cure : cures) {
    const auto feeds = [&](const Cure& above) { return above.producer == cure.consumer; };
    const auto above = std::find_if(joined.rbegin(), joined.rend(), feeds);
    if (above != joined.rend() && carries(carriers, cure.consumer.front())) {
      joined.push_back({cure.remedy, above->consumer, cure.producer});
    } else {
      joined.push_back(cure);
    }
  }
  std::erase_if(joined, [&](const Cure& cure) {
    return !cure.producer.empty() && carries(carriers, cure.producer.front()) &&
           std::ranges::count(cures, cure.producer, &Cure::consumer) > 0;
  });
  return joined;
}

CureSet::CureSet(std::span<const Cure> cures, Widths widths) {
  for (const Cure& seen : cures) {
    if (seen.producer.empty()) continue;
    Cure cure = seen;
    // Which of the two it takes depends on how the build loads the selector.
    if (cure.remedy == Remedy::kOpaqueLane) cure.remedy = Remedy::kOpaque;
    for (std::string& label : cure.consumer) label = operation_class(label, true, widths);
    for (std::string& label : cure.producer) label = operation_class(label, false, widths);
    if (is_odd_operand(seen, cures))
      odd_operands_.insert(fmt::format("{} from {}", seen.producer.front(), cure.consumer.front()));
    if (is_constant_beside_result(seen, cures))
      with_constant_and_result_.insert(fmt::format("{}, {}", cure.consumer.front(), seen.producer.front()));
    if (const Labels constants = constants_under(seen, cures); constants.size() > 1) {
      with_two_constants_.insert(
          fmt::format("{} of {} from {}", cure.producer.front(), fmt::join(constants, " and "), cure.consumer.front()));
    }
    std::vector<Cure>& kind = find_op(seen.producer.front()) != nullptr ? between_operations_ : at_leaves_;
    if (those_in(kind, {cure}, Match::kAsSeen).empty()) kind.push_back(std::move(cure));
  }
}

std::optional<std::string> CureSet::shared_with(const CureSet& other, Match match) const {
  // How an operand comes to be known varies with the spelling, so leaves count only where there is nothing else.
  const bool has_only_leaves = between_operations_.empty() && other.between_operations_.empty();
  const std::vector<Cure>& ours = has_only_leaves ? at_leaves_ : between_operations_;
  const std::vector<Cure>& theirs = has_only_leaves ? other.at_leaves_ : other.between_operations_;
  const std::vector<const Cure*> found = those_in(ours, theirs, match);
  const size_t found_of_theirs = those_in(theirs, ours, match).size();
  const bool is_most_of_both = 2 * found.size() > ours.size() && 2 * found_of_theirs > theirs.size();
  const bool is_all_of_one = found.size() == ours.size() || found_of_theirs == theirs.size();
  if (found.empty()) return std::nullopt;
  // One pair of operations also occurs inside other bugs, unless it is wrong under any consumer.
  const bool is_telling = found.size() > 1 || found.front()->consumer.front() == kAnyConsumer;
  if (!is_most_of_both && !(is_all_of_one && is_telling)) return std::nullopt;
  const auto& [remedy, consumer, producer] = *found.front();
  return fmt::format("hiding {} from {}", producer.front(), consumer.front());
}

std::optional<std::string> CureSet::odd_operand_shared_with(const CureSet& other) const {
  const Labels both = shared(odd_operands_, other.odd_operands_);
  return both.empty() ? std::nullopt : std::optional("hiding " + *both.begin());
}

std::optional<std::string> CureSet::operands_shared_with(const CureSet& other) const {
  const Labels both = shared(with_constant_and_result_, other.with_constant_and_result_);
  return both.empty() ? std::nullopt : std::optional("hiding the same operands of " + *both.begin());
}

std::optional<std::string> CureSet::constants_shared_with(const CureSet& other) const {
  const Labels both = shared(with_two_constants_, other.with_two_constants_);
  return both.empty() ? std::nullopt : std::optional("hiding " + *both.begin());
}

Labels CureSet::uncommon_operations() const {
  Labels operations;
  for (const Cure& cure : between_operations_) operations.insert({cure.consumer.front(), cure.producer.front()});
  for (const Cure& cure : at_leaves_) operations.insert(cure.consumer.front());
  std::erase_if(operations, [](const std::string& name) {
    static const Labels everyday = {"add",       "and",      "or",        "xor",       "bits",
                                    "from_bits", "widening", "narrowing", "comparison"};
    return everyday.contains(name.substr(0, name.find('.')));
  });
  return operations;
}

size_t CureSet::count_shared_with(const CureSet& other) const {
  return those_in(between_operations_, other.between_operations_, Match::kAsSeen).size();
}

bool CureSet::is_all_in(const CureSet& other) const {
  return !between_operations_.empty() && count_shared_with(other) == between_operations_.size();
}

bool CureSet::hides_like_operations(const CureSet& other) const {
  const auto is_half_in = [](const std::vector<Cure>& ours, const std::vector<Cure>& theirs) {
    return !ours.empty() && 2 * those_in(ours, theirs, Match::kProducersOnly).size() >= ours.size();
  };
  return is_half_in(between_operations_, other.between_operations_) &&
         is_half_in(other.between_operations_, between_operations_);
}

}  // namespace warpdiff
