#include "runner/process/abandon.h"

#include <atomic>

namespace warpdiff {
namespace {

std::atomic<bool> is_abandoning = false;

}  // namespace

void abandon_children() { is_abandoning = true; }

void throw_if_abandoned() {
  if (is_abandoning) throw Abandoned();
}

}  // namespace warpdiff
