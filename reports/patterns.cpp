#include "reports/patterns.h"

#include <fmt/format.h>

#include "corpus/store/record_json.h"
#include "generator/text/text.h"

namespace warpdiff {
namespace {

// Scripts depend on these keys, though some have lost their use and stay empty.
nlohmann::json example_of(const Case& one, const Bug& bug) {
  nlohmann::json example = one.cause;
  example.update({{"case", one.id},
                  {"program", print(one.program)},
                  {"construct", ""},
                  {"code", ""},
                  {"instructions", Labels()},
                  {"culprit_instructions", Labels()},
                  {"passing", Labels()},
                  {"grouped_because", ""}});
  for (const Sighting& sighting : bug.sightings_of(one.id)) {
    if (!sighting.evidence) continue;
    example.update({{"code", sighting.evidence->code},
                    {"instructions", sighting.evidence->ptx},
                    {"culprit_instructions", sighting.evidence->culprit}});
  }
  for (const auto& [pair, link] : bug.links()) {
    if (link.one == one.id && bug.cases().contains(link.other)) example["grouped_because"] = link.why;
  }
  return example;
}

}  // namespace

std::string patterns_text(const Summary& summary) {
  std::string text;
  for (const BugSummary& bug : summary.findings) {
    for (const auto& [id, one] : bug.record.cases()) {
      const auto& [pattern, excluded] = one->cause;
      if (!excluded.empty()) {
        text += fmt::format("{:<25} {} build {} no program with all of: {}.\n", bug.id,
                            pattern ? "Once it keeps coming back, give" : "Give", one->failure.build,
                            fmt::join(excluded, ", "));
      }
      if (!pattern) continue;
      text += fmt::format("{:<25} {}", bug.id, describe_workaround(*pattern));
      text += pattern->context.empty() ? "\n" : fmt::format(" Only with: {}.\n", fmt::join(pattern->context, ", "));
    }
  }
  return text.empty() ? "No patterns.\n" : text;
}

std::string patterns_json(const Summary& summary) {
  std::string text;
  for (const BugSummary& bug : summary.findings) {
    for (const auto& [id, one] : bug.record.cases()) {
      nlohmann::json record = one->failure;
      record.update({{"id", bug.id}, {"stage", bug.explanation.stage}});
      record["examples"].push_back(example_of(*one, bug.record));
      text += json_line(record);
    }
  }
  return text;
}

}  // namespace warpdiff
