// A libcuda for tests. It has one sm_90 GPU, or those that WARPDIFF_FAKE_ARCHS lists, as in "90,90,80", and honours
// numbers in CUDA_VISIBLE_DEVICES. It loads real cubins, but its kernels leave their buffers as they are, unless the
// file that WARPDIFF_FAKE_ANSWERS names has their answer, or WARPDIFF_FAKE_GPU says:
//   echo                          copy the first word of each other argument, then of each symbol, into the last buffer
//   answer                        fill the last buffer from the file WARPDIFF_FAKE_OUTPUTS/G or .../optimised
//   wrong                         change the first byte of each buffer
//   overrun, underrun             write into the guard after the last buffer, or before it
//   fault, hang, lost, killed     end in an illegal address, never, in an unknown error, or in SIGKILL
//   load-failure, load-crash      refuse the module or one of its kernels, or crash on the module
//   launch-error                  report that a launch from the device has failed
//   no-children                   refuse a module with child launches, as under MPS
//   mps                           say that MPS is in use
//   no-device, out-of-memory      fail from the start
//   absent                        leave this GPU out when numbering them
//   old-driver                    be one for CUDA 11.8, not 13.0
// If WARPDIFF_FAKE_EXCLUSIVE names a file, the GPU is in exclusive-process mode: a context is a lock on that file.

#include <elf.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <map>
#include <numeric>
#include <sstream>
#include <utility>

#include "runner/compile/cubin.h"
#include "runner/device/driver.h"
#include "runner/fakes/answers.h"
#include "runner/fakes/script.h"

namespace {

using namespace warpdiff;
using namespace warpdiff::cuda;

constexpr size_t kWord = 4;

struct LoadedModule {
  std::string image;
  bool is_debug = false;
  std::vector<CubinKernel> kernels;
  std::map<std::string, Bytes> symbols;
};

LoadedModule loaded;
Bytes memory;
std::string_view uploaded;
std::string running;
Result sticky = kSuccess;
Device current = 0;

bool says(std::string_view action, std::string_view kernel = {}) {
  return fakes::script_says(
      "WARPDIFF_FAKE_GPU", action,
      {.is_debug = loaded.is_debug, .kernel = kernel, .code = loaded.image, .input = uploaded, .gpu = current});
}

std::vector<int> numbers_in(const char* variable, const std::vector<int>& if_unset) {
  const char* text = std::getenv(variable);
  if (text == nullptr) return if_unset;
  std::vector<int> numbers;
  std::istringstream list(text);
  for (int number = 0; list >> number; list.ignore()) numbers.push_back(number);
  return numbers;
}

std::vector<int> archs() { return numbers_in("WARPDIFF_FAKE_ARCHS", {90}); }

std::vector<Device> visible_devices() {
  std::vector<Device> all(archs().size());
  std::iota(all.begin(), all.end(), 0);
  // A test that does not ask for GPUs gets its one, whatever real ones it is allowed.
  if (std::getenv("WARPDIFF_FAKE_ARCHS") != nullptr) all = numbers_in("CUDA_VISIBLE_DEVICES", all);
  std::erase_if(all, [](Device device) { return fakes::script_says("WARPDIFF_FAKE_GPU", "absent", {.gpu = device}); });
  return all;
}

bool is_device_memory(const void* pointer) {
  return pointer >= memory.data() && pointer < memory.data() + memory.size();
}

size_t image_size(const void* image) {
  Elf64_Ehdr header;
  std::memcpy(&header, image, sizeof(header));
  return std::max(header.e_shoff + size_t{header.e_shnum} * header.e_shentsize,
                  header.e_phoff + size_t{header.e_phnum} * header.e_phentsize);
}

// Where each argument's data is: in device memory for a buffer, in the parameter itself for a value.
std::vector<uint8_t*> data_of(const CubinKernel& kernel, void** parameters) {
  std::vector<uint8_t*> data;
  for (size_t index = 0; index < kernel.parameter_sizes.size(); ++index) {
    uint8_t* pointer = nullptr;
    if (kernel.parameter_sizes[index] == sizeof(pointer)) std::memcpy(&pointer, parameters[index], sizeof(pointer));
    data.push_back(is_device_memory(pointer) ? pointer : static_cast<uint8_t*>(parameters[index]));
  }
  return data;
}

void echo(const std::vector<uint8_t*>& data) {
  uint8_t* out = data.back();
  for (size_t index = 0; index + 1 < data.size(); ++index) out = std::copy_n(data[index], kWord, out);
  for (const auto& [name, contents] : loaded.symbols) out = std::copy_n(contents.data(), kWord, out);
}

void give_answer(const std::vector<uint8_t*>& data, const char* file) {
  std::ostringstream stream;
  stream << std::ifstream(file, std::ios::binary).rdbuf();
  const std::string text = stream.str();
  const auto holds = [](const Bytes& expected, const uint8_t* actual) {
    const bool fits = !is_device_memory(actual) || expected.size() <= memory.size() - (actual - memory.data());
    return fits && std::equal(expected.begin(), expected.end(), actual);
  };
  const ByteView bytes(reinterpret_cast<const uint8_t*>(text.data()), text.size());
  for (const fakes::Answer& answer : WireReader(bytes).next<std::vector<fakes::Answer>>()) {
    if (!std::ranges::equal(answer.before, data, holds)) continue;
    for (size_t index = 0; index < data.size(); ++index) std::ranges::copy(answer.after[index], data[index]);
    return;
  }
}

void answer(uint8_t* buffer) {
  const std::filesystem::path folder = std::getenv("WARPDIFF_FAKE_OUTPUTS");
  std::ifstream file(folder / (loaded.is_debug ? "G" : "optimised"), std::ios::binary);
  std::copy(std::istreambuf_iterator<char>(file), {}, buffer);
}

void run(const CubinKernel& kernel, void** parameters) {
  running = kernel.symbol;
  std::vector<uint8_t*> data = data_of(kernel, parameters);
  if (const char* file = std::getenv("WARPDIFF_FAKE_ANSWERS")) give_answer(data, file);
  if (says("echo", running)) echo(data);
  std::erase_if(data, [](const uint8_t* start) { return !is_device_memory(start); });
  if (says("answer", running)) answer(data.back());
  if (says("wrong", running)) std::ranges::for_each(data, [](uint8_t* start) { *start ^= 1; });
  if (says("overrun", running)) memory[uploaded.size() - 1] ^= 1;
  if (says("underrun", running)) data.back()[-1] ^= 1;
  if (says("fault", running)) sticky = kIllegalAddress;
  if (says("launch-error", running)) loaded.symbols.at(std::string(kLaunchErrorSymbol))[0] = 1;
  if (says("lost", running)) sticky = kUnknown;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are the driver's.
extern "C" {

Result cuGetErrorName(Result result, const char** name) {
  static const std::map<Result, const char*> names = {{kInvalidValue, "CUDA_ERROR_INVALID_VALUE"},
                                                      {kOutOfMemory, "CUDA_ERROR_OUT_OF_MEMORY"},
                                                      {kDeviceUnavailable, "CUDA_ERROR_DEVICE_UNAVAILABLE"},
                                                      {kNoDevice, "CUDA_ERROR_NO_DEVICE"},
                                                      {kInvalidDevice, "CUDA_ERROR_INVALID_DEVICE"},
                                                      {kInvalidImage, "CUDA_ERROR_INVALID_IMAGE"},
                                                      {kUnknown, "CUDA_ERROR_UNKNOWN"},
                                                      {kIllegalAddress, "CUDA_ERROR_ILLEGAL_ADDRESS"}};
  if (!names.contains(result)) return kInvalidValue;
  *name = names.at(result);
  return kSuccess;
}

Result cuInit(unsigned /*flags*/) { return says("no-device") ? kNoDevice : kSuccess; }

Result cuDriverGetVersion(int* version) {
  *version = says("old-driver") ? 11080 : 13000;
  return kSuccess;
}

Result cuDeviceGetCount(int* count) {
  *count = static_cast<int>(visible_devices().size());
  return kSuccess;
}

Result cuDeviceGet(Device* device, int index) {
  const std::vector<Device> devices = visible_devices();
  if (std::cmp_greater_equal(index, devices.size())) return kInvalidDevice;
  *device = devices[index];
  return kSuccess;
}

Result cuDeviceGetUuid_v2(void* uuid, Device device) {
  std::memset(uuid, 0xf0 + device, 16);
  return kSuccess;
}

Result cuDeviceGetName(char* name, int size, Device /*device*/) {
  std::strncpy(name, "Fake GPU", size);
  return kSuccess;
}

Result cuDeviceGetAttribute(int* value, int attribute, Device device) {
  *value = 0;
  if (attribute == kComputeCapabilityMajor) *value = archs().at(device) / 10;
  if (attribute == kComputeCapabilityMinor) *value = archs().at(device) % 10;
  if (attribute == kComputeMode && std::getenv("WARPDIFF_FAKE_EXCLUSIVE") != nullptr) *value = 3;
  if (attribute == kMpsEnabled && says("mps")) *value = 1;
  return kSuccess;
}

Result cuDevicePrimaryCtxSetFlags_v2(Device /*device*/, unsigned /*flags*/) { return kSuccess; }
Result cuDevicePrimaryCtxRetain(Context* /*context*/, Device device) {
  current = device;
  const char* file = std::getenv("WARPDIFF_FAKE_EXCLUSIVE");
  if (file == nullptr) return kSuccess;
  static const int lock = open(file, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
  if (flock(lock, LOCK_EX | LOCK_NB) == 0) return kSuccess;
  // A byte for each refusal, for tests to count.
  return write(lock, "x", 1) == 1 ? kDeviceUnavailable : kUnknown;
}
Result cuCtxSetCurrent(Context /*context*/) { return kSuccess; }
Result cuCtxSetLimit(int /*limit*/, size_t /*value*/) { return kSuccess; }

Result cuModuleLoadData(Module* /*module*/, const void* image) {
  if (sticky != kSuccess) return sticky;
  if (std::memcmp(image, ELFMAG, SELFMAG) != 0) return kInvalidImage;
  loaded = {.image = std::string(static_cast<const char*>(image), image_size(image))};
  const std::string target = "sm_" + std::to_string(archs().at(current) / 10);
  if (archs().size() > 1 && loaded.image.find(target) == std::string::npos) return kNoBinaryForGpu;
  loaded.is_debug = loaded.image.find(".debug_info") != std::string::npos;
  loaded.kernels = kernels_in(Bytes(loaded.image.begin(), loaded.image.end()));
  if (loaded.image.find("cudaCDP2LaunchDevice") != std::string::npos && says("no-children"))
    return kChildLaunchesNotSupported;
  if (says("load-crash")) std::raise(SIGSEGV);
  return says("load-failure") ? kInvalidImage : kSuccess;
}

Result cuModuleUnload(Module /*module*/) { return sticky; }

Result cuModuleGetFunction(const CubinKernel** function, Module /*module*/, const char* name) {
  const auto found = std::ranges::find(loaded.kernels, name, &CubinKernel::symbol);
  if (found == loaded.kernels.end()) return kNotFound;
  *function = &*found;
  return says("load-failure", name) ? kInvalidImage : sticky;
}

Result cuModuleGetGlobal_v2(uint8_t** address, size_t* size, Module /*module*/, const char* name) {
  if (loaded.image.find('\0' + std::string(name) + '\0') == std::string::npos) return kNotFound;
  *size = size_t{64} << 10;
  *address = loaded.symbols.try_emplace(name, *size).first->second.data();
  return kSuccess;
}

Result cuFuncSetAttribute(const CubinKernel* /*function*/, int /*attribute*/, int /*value*/) { return kSuccess; }

Result cuFuncGetParamInfo(const CubinKernel* function, size_t index, size_t* /*offset*/, size_t* size) {
  if (index >= function->parameter_sizes.size()) return kInvalidValue;
  *size = function->parameter_sizes[index];
  return kSuccess;
}

Result cuMemAlloc_v2(uint8_t** address, size_t size) {
  memory.assign(size, UINT8_MAX);
  *address = memory.data();
  return says("out-of-memory") ? kOutOfMemory : kSuccess;
}

Result cuMemFree_v2(uint8_t* /*address*/) {
  uploaded = {};
  return kSuccess;
}

Result cuMemAllocHost_v2(void** address, size_t size) {
  *address = operator new(size);
  return kSuccess;
}

Result cuMemFreeHost(void* address) {
  operator delete(address);
  return kSuccess;
}

Result cuMemcpyHtoDAsync_v2(char* to, const void* from, size_t size, Stream /*stream*/) {
  std::memcpy(to, from, size);
  if (is_device_memory(to)) uploaded = {to, size};
  return sticky;
}

Result cuMemcpyDtoHAsync_v2(void* to, const void* from, size_t size, Stream /*stream*/) {
  std::memcpy(to, from, size);
  return kSuccess;
}

Result cuLaunchKernel(const CubinKernel* function, unsigned /*grid_x*/, unsigned /*grid_y*/, unsigned /*grid_z*/,
                      unsigned block_x, unsigned block_y, unsigned block_z, unsigned /*shared*/, Stream /*stream*/,
                      void** parameters, void** /*extra*/) {
  if (block_x * block_y * block_z > 1024) return kInvalidValue;
  run(*function, parameters);
  return kSuccess;
}

Result cuStreamQuery(Stream /*stream*/) { return sticky; }

Result cuStreamSynchronize(Stream /*stream*/) {
  const std::string kernel = std::exchange(running, "");
  if (!kernel.empty() && says("hang", kernel)) fakes::hang();
  if (!kernel.empty() && says("killed", kernel)) std::raise(SIGKILL);
  return sticky;
}

// For reproducers.
Result cuMemcpyHtoD_v2(char* to, const void* from, size_t size) { return cuMemcpyHtoDAsync_v2(to, from, size, {}); }
Result cuMemcpyDtoH_v2(void* to, const void* from, size_t size) { return cuMemcpyDtoHAsync_v2(to, from, size, {}); }
Result cuCtxSynchronize() { return cuStreamSynchronize({}); }

}  // extern "C"
// NOLINTEND(readability-identifier-naming)
