// Launches a test's kernel and compares what it wrote with the expected values.
//
// Built by nvcc, a test holds its own device code. Built by the host compiler, which is much faster, it loads the cubin
// that lies beside it. Exit status: 0 right, 1 wrong, 2 a CUDA error, 3 a hang, 77 no GPU to run on.
#pragma once

#include <dlfcn.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <initializer_list>

#ifdef __CUDACC__
#define KERNEL(name) \
  suite::Symbol { #name, (const void*)name }
#define VARIABLE(name) \
  suite::Symbol { #name, (const void*)&name }
#else
#define KERNEL(name) \
  suite::Symbol { #name }
#define VARIABLE(name) \
  suite::Symbol { #name }
#endif

namespace suite {

constexpr unsigned kHangSeconds = 5;
constexpr size_t kGuardBytes = 512;  // Before and after each buffer, to catch a stray write.
constexpr unsigned char kGuard = 0xa5;
constexpr int kLongestWaitForGpu = 45;  // Seconds.
constexpr int kDeviceUnavailable = 46;
constexpr int kNoBinaryForGpu = 209;
constexpr int kNotPermitted = 800;
constexpr int kNotSupported = 801;
constexpr int kChildLaunchesNotSupported = 811;

struct Symbol {
  const char* name;
  const void* on_host;
};

[[noreturn]] inline void skip(const char* why) {
  printf("SKIPPED: %s\n", why);
  exit(77);
}

inline void require(int error, const char* action) {
  if (error == 0) return;
  if (error == kNoBinaryForGpu) skip("built for another architecture than this GPU's");
  if (error == kNotPermitted || error == kNotSupported) skip("this GPU does not allow what the test does");
  if (error == kChildLaunchesNotSupported) skip("this GPU allows no child launches, as under MPS");
  printf("%s failed with CUDA error %d\n", action, error);
  exit(2);
}

// The driver is opened at run time, so that a test starts, and skips, on a machine without one.
template <typename... Arguments>
int try_driver(const char* function, Arguments... arguments) {
  static void* const driver = dlopen("libcuda.so.1", RTLD_NOW);
  if (driver == nullptr) skip("no CUDA driver");
  return reinterpret_cast<int (*)(Arguments...)>(dlsym(driver, function))(arguments...);
}

template <typename... Arguments>
void driver(const char* function, Arguments... arguments) {
  require(try_driver(function, arguments...), function);
}

// Calls to value, input and output give the kernel's parameters in order. A table lists bits, and what it leaves out
// of its `count` elements is zero.
class Test {
 public:
  template <typename T>
  using Table = std::initializer_list<T>;

  explicit Test(Symbol kernel) : kernel_(kernel) {}

  void grid(unsigned x, unsigned y, unsigned z) { grid_ = {x, y, z}; }
  void block(unsigned x, unsigned y, unsigned z) { block_ = {x, y, z}; }
  void dynamic_shared(unsigned bytes) { shared_bytes_ = bytes; }
  void stack(size_t bytes) { stack_bytes_ = bytes; }

  template <typename T>
  void value(const char* name, size_t count, Table<T> values) {
    add({kValue, {name}, sizeof(T), count, filled(count, values)});
  }
  template <typename T>
  void input(const char* name, size_t count, Table<T> values) {
    add({kInput, {name}, sizeof(T), count, filled(count, values)});
  }
  template <typename T>
  void output(const char* name, size_t count, Table<T> before, Table<T> expected) {
    add({kOutput, {name}, sizeof(T), count, filled(count, before), filled(count, expected)});
  }
  template <typename T>
  void variable(Symbol symbol, size_t count, Table<T> values) {
    add({kVariable, symbol, sizeof(T), count, filled(count, values)});
  }

  int run() {
    start_gpu();
    void* function = load_kernel();
    lay_out_buffers();
    launch(function);
    require_child_launches();
    int wrong = 0;
    for (const Item& item : *this) wrong += item.is_buffer() ? count_wrong(item) : 0;
    printf("%d wrong\n", wrong);
    return wrong != 0;
  }

 private:
  enum Role { kValue, kInput, kOutput, kVariable };
  struct Extent {
    unsigned x, y, z;
  };
  struct Item {
    Role role;
    Symbol symbol;
    size_t width;
    size_t count;
    unsigned char* contents;
    unsigned char* expected;
    size_t offset;  // In the memory that holds all buffers.
    char* on_gpu;

    size_t bytes() const { return width * count; }
    size_t padded_bytes() const { return (bytes() + kGuardBytes - 1) / kGuardBytes * kGuardBytes; }
    bool is_buffer() const { return role == kInput || role == kOutput; }
  };

  template <typename T>
  static unsigned char* filled(size_t count, Table<T> values) {
    if (values.size() > count) {
      printf("a table has %zu values for %zu elements\n", values.size(), count);
      exit(2);
    }
    void* bytes = calloc(count + 1, sizeof(T));
    if (values.size() > 0) memcpy(bytes, values.begin(), values.size() * sizeof(T));
    return static_cast<unsigned char*>(bytes);
  }

  void add(const Item& item) {
    items_ = static_cast<Item*>(realloc(items_, (item_count_ + 1) * sizeof(Item)));
    items_[item_count_++] = item;
  }
  Item* begin() const { return items_; }
  Item* end() const { return items_ + item_count_; }

  void start_gpu() const {
    int device = 0;
    void* context = nullptr;
    if (try_driver("cuInit", 0U) != 0 || try_driver("cuDeviceGet", &device, 0) != 0) skip("no GPU");
    // A GPU in exclusive-process mode takes the tests of `ctest -j` one at a time.
    int error = 0;
    for (int tries = 0; tries < kLongestWaitForGpu * 20; ++tries, usleep(50000)) {
      error = try_driver("cuDevicePrimaryCtxRetain", &context, device);
      if (error != kDeviceUnavailable) break;
    }
    require(error, "cuDevicePrimaryCtxRetain");
    driver("cuCtxSetCurrent", context);
    if (stack_bytes_ > 0) driver("cuCtxSetLimit", 0 /* CU_LIMIT_STACK_SIZE */, stack_bytes_);
  }

#ifdef __CUDACC__
  void* load_kernel() {
    cudaFunction_t function = nullptr;
    require(cudaGetFuncBySymbol(&function, kernel_.on_host), "loading the kernel");
    for (Item& item : *this) {
      if (item.role != kVariable) continue;
      require(cudaGetSymbolAddress(reinterpret_cast<void**>(&item.on_gpu), item.symbol.on_host), item.symbol.name);
    }
    return function;
  }
#else
  static void* read_cubin() {
    char path[4200] = {};
    FILE* file = readlink("/proc/self/exe", path, 4096) > 0 ? fopen(strcat(path, ".cubin"), "rb") : nullptr;
    if (file == nullptr) {
      perror(path);
      exit(2);
    }
    fseek(file, 0, SEEK_END);
    const size_t size = ftell(file);
    rewind(file);
    void* cubin = calloc(size + 1, 1);
    fread(cubin, 1, size, file);
    fclose(file);
    return cubin;
  }

  void* load_kernel() {
    void* module = nullptr;
    void* function = nullptr;
    driver("cuModuleLoadData", &module, read_cubin());
    driver("cuModuleGetFunction", &function, module, kernel_.name);
    for (Item& item : *this) {
      size_t size = 0;
      if (item.role == kVariable) driver("cuModuleGetGlobal_v2", &item.on_gpu, &size, module, item.symbol.name);
    }
    return function;
  }
#endif

  void lay_out_buffers() {
    for (Item& item : *this) {
      if (!item.is_buffer()) continue;
      item.offset = memory_bytes_ + kGuardBytes;
      memory_bytes_ = item.offset + item.padded_bytes() + kGuardBytes;
    }
    memory_bytes_ += kGuardBytes;  // The driver refuses to allocate nothing.
    memory_ = static_cast<unsigned char*>(memset(malloc(memory_bytes_), kGuard, memory_bytes_));
    driver("cuMemAlloc_v2", &memory_on_gpu_, memory_bytes_);
    for (Item& item : *this) {
      if (!item.is_buffer()) continue;
      memcpy(memory_ + item.offset, item.contents, item.bytes());
      item.on_gpu = memory_on_gpu_ + item.offset;
    }
  }

  static void report_hang(int) {
    constexpr char kMessage[] = "the kernel hangs\n";
    _exit(write(STDOUT_FILENO, kMessage, sizeof kMessage - 1) < 0 ? 2 : 3);
  }

  void launch(void* function) {
    void* const stream = nullptr;
    void** const parameters = static_cast<void**>(calloc(item_count_ + 1, sizeof(void*)));
    void** parameter = parameters;
    for (Item& item : *this) {
      if (item.role == kVariable) {
        driver("cuMemcpyHtoDAsync_v2", item.on_gpu, item.contents, item.bytes(), stream);
      } else {
        *parameter++ = item.is_buffer() ? static_cast<void*>(&item.on_gpu) : item.contents;
      }
    }
    driver("cuMemcpyHtoDAsync_v2", memory_on_gpu_, memory_, memory_bytes_, stream);
    if (shared_bytes_ > 0) {
      driver("cuFuncSetAttribute", function, 8 /* CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES */, shared_bytes_);
    }
    driver("cuLaunchKernel", function, grid_.x, grid_.y, grid_.z, block_.x, block_.y, block_.z, shared_bytes_, stream,
           parameters, static_cast<void**>(nullptr));
    signal(SIGALRM, report_hang);
    alarm(kHangSeconds);
    driver("cuStreamSynchronize", stream);
    alarm(0);
    driver("cuMemcpyDtoHAsync_v2", memory_, memory_on_gpu_, memory_bytes_, stream);
    driver("cuStreamSynchronize", stream);
  }

  // A kernel that launches others notes there what the device runtime refused.
  void require_child_launches() const {
    for (const Item& item : *this) {
      if (item.role != kVariable || strcmp(item.symbol.name, "launch_error") != 0) continue;
      void* const stream = nullptr;
      int error = 0;
      driver("cuMemcpyDtoHAsync_v2", &error, item.on_gpu, sizeof error, stream);
      driver("cuStreamSynchronize", stream);
      require(error, "a launch from the device");
    }
  }

  static bool is_guard(const unsigned char* first, const unsigned char* last) {
    while (first != last && *first == kGuard) ++first;
    return first == last;
  }

  int count_wrong(const Item& item) const {
    const unsigned char* actual = memory_ + item.offset;
    int wrong = 0;
    for (size_t index = 0; index < item.count && item.role == kOutput; ++index) {
      unsigned long long got = 0;
      unsigned long long expected = 0;
      memcpy(&got, actual + index * item.width, item.width);
      memcpy(&expected, item.expected + index * item.width, item.width);
      if (got != expected && ++wrong <= 8) {
        printf("%s[%zu]: expected %#llx, got %#llx\n", item.symbol.name, index, expected, got);
      }
    }
    const unsigned char* guard_end = actual + item.padded_bytes() + kGuardBytes;
    if (is_guard(actual - kGuardBytes, actual) && is_guard(actual + item.bytes(), guard_end)) return wrong;
    printf("the kernel wrote just outside %s\n", item.symbol.name);
    return wrong + 1;
  }

  Symbol kernel_;
  Extent grid_ = {1, 1, 1};
  Extent block_ = {1, 1, 1};
  unsigned shared_bytes_ = 0;
  size_t stack_bytes_ = 0;
  Item* items_ = nullptr;
  size_t item_count_ = 0;
  size_t memory_bytes_ = 0;
  unsigned char* memory_ = nullptr;
  char* memory_on_gpu_ = nullptr;
};

}  // namespace suite
