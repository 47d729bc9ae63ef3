#include <algorithm>
#include <iostream>

#include "corpus/dedup/same_bug.h"
#include "corpus/store/stored_record.h"
#include "corpus/triage/recheck.h"
#include "reports/comparison.h"
#include "runner/campaign/interrupt.h"
#include "runner/cli/setup.h"
#include "runner/harness/triage_backend.h"
#include "runner/machine_error.h"
#include "runner/suite/in_parallel.h"

namespace warpdiff {
namespace {

// The user's own ids name the bugs that the catalogue has too.
Ledger bugs_to_compare(const std::vector<std::string>& folders) {
  Ledger all = catalogue().as_foreign();
  for (const std::string& folder : folders) {
    const Ledger more = read_known(folder, warn);
    for (const Link& link : links_between(more, all)) all.add(link);
    all.add(more);
  }
  return all;
}

Ledger try_cases(std::span<const CaseRef> cases, const std::vector<Testbed>& testbeds, int jobs) {
  const std::vector<std::vector<CaseRef>> lots = lots_of(cases);
  std::vector<std::vector<Sighting>> sightings(lots.size());
  in_parallel(lots.size(), jobs, testbeds,
              [&](size_t index, Harness& harness) { sightings[index] = recheck(lots[index], backends_on(harness)); });
  if (is_interrupted()) throw MachineError("interrupted before the comparison was complete");
  Ledger seen;
  for (const std::vector<Sighting>& of_lot : sightings) {
    for (const Sighting& sighting : of_lot) seen.add(sighting);
  }
  return seen;
}

// What one toolkit does with the cases today. Nothing that was stored counts.
class Trials {
 public:
  Trials(const std::vector<Testbed>& hardware, const Toolkit& toolkit, int jobs) : jobs_(jobs) {
    for (const Testbed& testbed : hardware) testbeds_.push_back(equip(testbed, toolkit));
  }

  [[nodiscard]] Setting setting() const { return testbeds_.front().setting(); }
  [[nodiscard]] const Ledger& seen() const { return seen_; }
  [[nodiscard]] Standing standing(const Case& one) const {
    return unconfirmed_.contains(one.id) ? Standing::kNotTried : standing_in(setting(), one, seen_);
  }
  [[nodiscard]] Standing standing(const Bug& bug) const {
    std::vector<Standing> cases;
    for (const auto& [id, one] : bug.cases()) cases.push_back(standing(*one));
    return standing_of(cases);
  }

  void run(std::span<const CaseRef> cases) { seen_ = try_cases(cases, testbeds_, jobs_); }

  // A case that goes another way in fresh processes is left untried.
  void confirm(std::span<const CaseRef> cases) {
    std::vector<Testbed> fresh;
    for (const Testbed& testbed : testbeds_) fresh.push_back(testbed.fresh());
    const Ledger again = try_cases(cases, fresh, jobs_);
    for (const CaseRef& one : cases) {
      if (standing_in(setting(), *one, again) != standing(*one)) unconfirmed_.insert(one->id);
    }
  }

 private:
  std::vector<Testbed> testbeds_;
  int jobs_;
  Ledger seen_;
  Labels unconfirmed_;
};

}  // namespace

ExitStatus compare_command(const Flags& flags) {
  catch_interrupts();
  const std::array toolkits = {open_toolkit(flags.toolkits.at(0)), open_toolkit(flags.toolkits.at(1))};
  Ledger ledger = bugs_to_compare(flags.targets);
  const std::vector<Testbed> hardware = hardware_from(flags);
  Trials before(hardware, toolkits[0], jobs_from(flags));
  Trials after(hardware, toolkits[1], jobs_from(flags));

  std::vector<CaseRef> cases;
  for (const auto& [id, one] : ledger.cases()) cases.push_back(one);
  before.run(cases);
  after.run(cases);
  std::erase_if(cases, [&](const CaseRef& one) { return before.standing(*one) == after.standing(*one); });
  for (Trials* trials : {&before, &after}) {
    trials->confirm(cases);
    // Crashes that were found on different toolkits are now seen on the same.
    Ledger known = ledger;
    known.add(trials->seen());
    for (const Link& link : links_between(trials->seen(), known)) ledger.add(link);
  }

  ToolkitComparison comparison = {before.setting(), after.setting()};
  for (const Bug& bug : bugs_in(ledger)) {
    if (bug.is_announced() && bug.is_for_filing()) comparison.add(bug, before.standing(bug), after.standing(bug));
  }
  if (flags.json) std::cout << comparison_json(comparison);
  (flags.json ? std::cerr : std::cout) << (flags.json ? "" : comparison_table(comparison))
                                       << comparison_totals(comparison);
  return std::ranges::count(comparison.bugs, Change::kNew, &ComparedBug::change) > 0 ? kFinding : kNoFinding;
}

}  // namespace warpdiff
