#include <cstdio>

#include "runner/process/run_as_worker.h"

int main(int argc, char** argv) {
  if (const auto status = warpdiff::run_as_worker(argc, argv)) return *status;
  std::puts("warpdiff " WARPDIFF_VERSION);
  return 0;
}
