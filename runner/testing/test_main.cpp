#include <gmock/gmock.h>

#include "runner/process/run_as_worker.h"

int main(int argc, char** argv) {
  if (const auto status = warpdiff::run_as_worker(argc, argv)) return *status;
  testing::InitGoogleMock(&argc, argv);
  return RUN_ALL_TESTS();
}
