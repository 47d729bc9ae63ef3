#include "corpus/dedup/wrong_instructions.h"

#include <algorithm>
#include <map>

#include "corpus/failure.h"

namespace warpdiff {
namespace {

std::string name_in(const std::string& instruction) { return instruction.substr(0, instruction.find(' ')); }

// "min" for min.16x2 and "IMAD" for IMAD+negation. Conversions are too many kinds to be one.
std::string kind_of_instruction(const std::string& instruction) {
  return instruction.substr(0, instruction.find_first_of(".+ ", instruction.starts_with("cvt.") ? 4 : 0));
}

// Moves, loads, logic, shifts, comparisons, branches, address arithmetic and the like, which a remedy brings in too.
bool is_everyday(const std::string& instruction) {
  static const Labels sass = {"IADD3",
                              "IADD3+predicate",
                              "IADD3+negation",
                              "IADD3+predicate+negation",
                              "VIADD",
                              "VIADD+negation",
                              "IMAD",
                              "IMAD+negation",
                              "LEA",
                              "LEA+predicate",
                              "LOP3",
                              "LOP3+predicate",
                              "PLOP3",
                              "PRMT",
                              "SHF",
                              "SEL",
                              "ISETP",
                              "ULOP3",
                              "UPRMT",
                              "BRA",
                              "CALL",
                              "RET",
                              "LD",
                              "ST",
                              "R2UR",
                              "CS2R",
                              "S2R",
                              "S2UR"};
  static const Labels ptx = {"add", "and", "or",   "xor",  "not",  "shl", "shr",
                             "mul", "mad", "setp", "selp", "prmt", "bra"};
  const auto has = [&](const char* modifier) { return instruction.find(modifier) != std::string::npos; };
  if (ptx.contains(kind_of_instruction(instruction))) return !has("x2") && !has(".sat") && !has(".hi") && !has(".cc");
  return sass.contains(name_in(instruction)) || instruction == "IMAD.WIDE 0 rir";
}

// The names that are rarer in `to` than in `from`.
Labels names_lost(const Instructions& from, const Instructions& to) {
  std::map<std::string, int> lost;
  for (const std::string& instruction : from) lost[name_in(instruction)] += is_everyday(instruction) ? 0 : 1;
  for (const std::string& instruction : to) lost[name_in(instruction)] -= is_everyday(instruction) ? 0 : 1;
  Labels names;
  for (const auto& [name, count] : lost) {
    if (count > 0) names.insert(name);
  }
  return names;
}

// One that the twin has too is wrong in its variant, unless it is unusual in any.
void add_removed(const CodeChange& change, Labels& wrong) {
  const Labels gone = names_lost(change.removed, change.added);
  for (const std::string& instruction : change.removed) {
    const std::string name = name_in(instruction);
    if (!is_everyday(instruction))
      wrong.insert(gone.contains(name) || name.find('+') != std::string::npos ? name : instruction);
  }
}

// Of a culprit that is one instruction: "abs." for abs.16. A conversion is another operation at another width.
std::string without_width(const WrongInstructions& wrong) {
  if (wrong.mistreated.size() != 1 || wrong.is_culprit_mixed || wrong.mistreated.begin()->starts_with("cvt")) return "";
  const std::string& instruction = *wrong.mistreated.begin();
  return instruction.substr(0, instruction.find_last_not_of("0123456789") + 1);
}

bool loses_mistreated_of(const WrongInstructions& one, const WrongInstructions& other) {
  // With a wrong instruction of its own, it has only lost that PTX on the way.
  return one.emitted.empty() && !other.is_culprit_mixed && std::ranges::includes(one.suspected, other.mistreated);
}

}  // namespace

WrongInstructions wrong_instructions(const DedupEvidence& evidence) {
  WrongInstructions wrong;
  std::ranges::remove_copy_if(evidence.culprit, std::inserter(wrong.mistreated, wrong.mistreated.end()), is_everyday);
  std::ranges::remove_copy_if(evidence.ptx, std::inserter(wrong.sources, wrong.sources.end()), is_everyday);
  wrong.is_culprit_mixed = wrong.mistreated != evidence.culprit;
  const bool is_ptxas = is_in_ptxas(evidence.stage);
  for (const Twin& twin : evidence.twins) {
    const CodeChange& change = is_ptxas ? twin.sass : twin.ptx;
    add_removed(change, wrong.emitted);
    const Labels gained = names_lost(change.added, change.removed);
    wrong.missing = &twin == evidence.twins.data() ? gained : shared(wrong.missing, gained);
    if (is_ptxas) add_removed(twin.ptx, wrong.suspected);
  }
  // Those are the case's PTX too, which its simplified form may have lost.
  if (!is_ptxas) wrong.sources.insert(wrong.emitted.begin(), wrong.emitted.end());
  for (const std::string& instruction : wrong.sources) wrong.made_from.insert(kind_of_instruction(instruction));
  return wrong;
}

std::optional<std::string> same_mistreated_ptx(const WrongInstructions& one, const WrongInstructions& other) {
  if (!other.mistreated.empty() && (one.mistreated == other.mistreated || loses_mistreated_of(one, other))) {
    return *other.mistreated.begin();
  }
  const bool is_alike = !without_width(one).empty() && without_width(one) == without_width(other);
  if (is_alike || (!one.mistreated.empty() && loses_mistreated_of(other, one))) return *one.mistreated.begin();
  return std::nullopt;
}

}  // namespace warpdiff
