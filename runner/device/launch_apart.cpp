#include "runner/device/launch_apart.h"

#include <fstream>
#include <sstream>

#include "corpus/store/files.h"
#include "runner/device/device_worker.h"
#include "runner/device/parameters.h"
#include "runner/process/worker.h"

namespace warpdiff {

void start_first_gpu(const Driver& driver) {
  cuda::Device device = 0;
  driver.check(driver.init(0), "starting the driver");
  driver.check(driver.device_at(&device, 0), "looking for a GPU");
  driver.enter_context(device);
  driver.check(driver.set_limit(cuda::kLimitStackSize, kStackBytes), "reserving the threads' stacks");
}

void launch_apart(const Driver& driver, cuda::Module module, Launch launch) {
  const auto check = [&](cuda::Result result) { driver.check(result, launch.kernel); };
  for (const SymbolContents& table : launch.symbols) {
    cuda::Address address = 0;
    size_t size = 0;
    check(driver.find_symbol(&address, &size, module, table.symbol.c_str()));
    check(driver.upload(address, table.contents.data(), table.contents.size(), nullptr));
  }
  std::vector<cuda::Address> buffers;
  Parameters parameters;
  for (Argument& argument : launch.arguments) {
    argument.contents.resize(argument.size);
    if (argument.kind == Argument::Kind::kValue) {
      parameters.add_value(argument.contents, argument.is_field);
      continue;
    }
    cuda::Address& buffer = buffers.emplace_back();
    check(driver.allocate(&buffer, argument.size));
    check(driver.upload(buffer, argument.contents.data(), argument.size, nullptr));
    parameters.add_pointer(buffer, argument.is_field);
  }
  cuda::Function function = nullptr;
  check(driver.find_function(&function, module, launch.kernel.c_str()));
  const auto shared = static_cast<int>(launch.dynamic_shared_bytes);
  if (shared > 0) check(driver.set_function_attribute(function, cuda::kMaxDynamicSharedBytes, shared));
  check(driver.launch(function, launch.grid[0], launch.grid[1], launch.grid[2], launch.block[0], launch.block[1],
                      launch.block[2], shared, nullptr, parameters.pointers(), nullptr));
  check(driver.synchronize(nullptr));
  for (const cuda::Address buffer : buffers) check(driver.free(buffer));
}

std::vector<std::string> command_to_launch(const Bytes& cubin, std::span<const Launch> launches,
                                           const std::filesystem::path& file) {
  Bytes message(wire_size(cubin, launches));
  WireWriter(message.data()).write(cubin, launches);
  write_file(file, std::string(message.begin(), message.end()));
  return {std::filesystem::read_symlink("/proc/self/exe"), std::string(kWorkerFlag), std::string(kLaunchApartRole),
          absolute(file)};
}

void launch_from_file(const std::filesystem::path& file) {
  std::ifstream stream(file, std::ios::binary);  // It may be larger than read_file allows.
  const Bytes message(std::istreambuf_iterator<char>(stream), {});
  Bytes cubin;
  std::vector<Launch> launches;
  WireReader(message).read(cubin, launches);
  const Driver driver;
  start_first_gpu(driver);
  for (Launch& launch : launches) {
    cuda::Module module = nullptr;
    driver.check(driver.load_module(&module, cubin.data()), "loading the module");
    launch_apart(driver, module, std::move(launch));
    driver.check(driver.unload_module(module), "unloading the module");
  }
}

}  // namespace warpdiff
