#include "runner/compile/toolkit_search.h"

#include <gmock/gmock.h>

#include "runner/testing/scratch.h"

namespace warpdiff {
namespace {

TEST(ToolkitSearch, FindsWheelsAndCondaEnvironments) {
  ScratchFolder home;
  const ScopedVariable home_variable("HOME", home.path());
  const ScopedVariable venv("VIRTUAL_ENV", home / "venv");
  home.write(".conda/environments.txt", (home / "elsewhere").string() + "\n/gone\n");
  const std::vector libraries = {
      home.write("venv/lib/python3.12/site-packages/nvidia/cu13/lib/libnvrtc.so.13", ""),
      home.write(".local/lib/python3.9/site-packages/nvidia/cuda_nvrtc/lib/libnvrtc.so.12", ""),
      home.write("miniforge3/envs/torch/lib/python3.11/site-packages/nvidia/cu13/lib/libnvrtc.so.13", ""),
      home.write("micromamba/envs/cuda/targets/x86_64-linux/lib/libnvrtc.so.12", ""),
      home.write("elsewhere/lib/libnvrtc.so.13", "")};
  EXPECT_THAT(candidate_nvrtcs(), testing::IsSupersetOf(libraries));
}

TEST(ToolkitSearch, GathersTheHeadersOfWheelsAndOffersTheNearestFirst) {
  ScratchFolder home;
  const ScopedVariable path("PYTHONPATH", (home / "old").string() + ":" + (home / "new").string());
  const auto add_headers = [&](const std::string& folder, const char* version) {
    home.write(folder + "/cuda_runtime_api.h", std::string("#define CUDART_VERSION  ") + version);
    return home.write(folder + "/cuda_runtime.h", "").parent_path();
  };
  const std::vector old = {add_headers("old/nvidia/cuda_runtime/include", "9020"),
                           home.write("old/nvidia/cuda_cccl/include/x", "").parent_path()};
  const std::vector newer = {add_headers("new/nvidia/cu13/include", "9060")};
  EXPECT_EQ(include_folders_under(home / "old/nvidia/cuda_nvrtc"), old);
  EXPECT_EQ(header_sets_near(904).front().folders, old);
  EXPECT_EQ(header_sets_near(905).front().folders, newer);
}

}  // namespace
}  // namespace warpdiff
