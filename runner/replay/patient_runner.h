#pragma once

#include <set>

#include "runner/replay/file_subject.h"

namespace warpdiff {

// Runs builds of a file. A busy GPU can hold a run up for long, so one that passes the time limit gets more time before
// it counts as a hang.
class PatientRunner {
 public:
  explicit PatientRunner(FileSubject& subject) : subject_(subject), usual_limit_(subject.time_limit) {}

  FileRun run(const Build& build);

  // A line, if a run has needed that time.
  [[nodiscard]] const std::string& note() const { return note_; }

 private:
  FileSubject& subject_;
  std::chrono::milliseconds usual_limit_;
  std::set<std::string> hanging_;  // By label.
  std::string note_;
};

}  // namespace warpdiff
