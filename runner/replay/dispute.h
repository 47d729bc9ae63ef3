#pragma once

#include "runner/replay/file_subject.h"

// Holding runs of a user's file against each other.
namespace warpdiff {

// The run that the others are held against, and the last one that departs from it.
struct Dispute {
  const FileRun& reference;
  const FileRun& blamed;
  Outcome outcome;
};

Outcome against(const FileSubject& subject, const FileRun& run, const FileRun& reference);
Ruling ruling_on(const FileSubject& subject, std::span<const FileRun> runs, const FileRun& reference);
// The reference is the first run that succeeded. Nothing if they all agree.
std::optional<Dispute> dispute_in(const FileSubject& subject, std::span<const FileRun> runs);
Difference evidence_of(const FileSubject& subject, const Dispute& dispute);

// "exit status 1", or "a fault (SIGSEGV)".
std::string describe_ending(const FileRun& run);

}  // namespace warpdiff
