// Linked into a user's program, around the functions that are named with __wrap_ here.
//
// As the program ends, it writes to the file that WARPDIFF_CUDA_STATE names: the runtime's last unchecked error, the
// state of its context, and each answer that it was given about its own code, as "KEY VALUE". Such answers differ from
// build to build. If WARPDIFF_ANSWERS names a file of them, the program is given the more cautious of that and the true
// one: the lower for a key that starts with "<", else the higher.
#include <cuda_runtime_api.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

namespace {

enum { kMostKernels = 1024, kMostAnswers = 4096, kKeyLength = 96 };

struct Answer {
  char key[kKeyLength];
  long long value;
};

pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
const void* kernels[kMostKernels];
Answer answers[kMostAnswers];
int answer_count;

// Addresses differ between builds; the order in which the kernels are first asked about does not.
int number_of(const void* kernel) {
  int number = 0;
  while (number + 1 < kMostKernels && kernels[number] && kernels[number] != kernel) ++number;
  kernels[number] = kernel;
  return number;
}

long long cautious(const char* key, long long value) {
  const char* name = getenv("WARPDIFF_ANSWERS");
  FILE* file = name ? fopen(name, "r") : NULL;
  for (Answer other; file && fscanf(file, "%95s %lld", other.key, &other.value) == 2;) {
    if (strcmp(other.key, key) == 0 && (key[0] == '<') == (other.value < value)) value = other.value;
  }
  if (file) fclose(file);
  return value;
}

template <typename Number>
void answer(Number* value, const char* question, const void* kernel, long long first = 0, long long second = 0) {
  pthread_mutex_lock(&mutex);
  Answer given;
  snprintf(given.key, sizeof given.key, "%s,%d,%lld,%lld", question, kernel ? number_of(kernel) : -1, first, second);
  given.value = cautious(given.key, static_cast<long long>(*value));
  *value = static_cast<Number>(given.value);
  int index = 0;
  while (index < answer_count && strcmp(answers[index].key, given.key) != 0) ++index;
  if (index == answer_count && index < kMostAnswers) answers[answer_count++] = given;
  pthread_mutex_unlock(&mutex);
}

int noting_state(int status) {
  const char* last = cudaGetErrorName(cudaGetLastError());
  const char* context = cudaGetErrorName(cudaDeviceSynchronize());
  const char* name = getenv("WARPDIFF_CUDA_STATE");
  if (FILE* file = name ? fopen(name, "w") : NULL) {
    fprintf(file, "%s %s\n", last, context);
    for (int index = 0; index < answer_count; ++index)
      fprintf(file, "%s %lld\n", answers[index].key, answers[index].value);
    fclose(file);
  }
  return status;
}

}  // namespace

// The driver's functions are weak, since few programs link it.
#define AROUND(linkage, name, parameters, arguments, afterwards) \
  extern "C" int __real_##name parameters linkage;               \
  extern "C" int __wrap_##name parameters {                      \
    const int error = __real_##name arguments;                   \
    if (error == 0) {                                            \
      afterwards;                                                \
    }                                                            \
    return error;                                                \
  }
#define RUNTIME
#define DRIVER __attribute__((weak))

// clang-format off
AROUND(RUNTIME, cudaFuncGetAttributes, (cudaFuncAttributes* to, const void* kernel), (to, kernel),
       answer(&to->numRegs, ">registers", kernel);
       answer(&to->localSizeBytes, ">local", kernel);
       answer(&to->sharedSizeBytes, ">shared", kernel);
       answer(&to->constSizeBytes, ">constant", kernel);
       answer(&to->maxThreadsPerBlock, "<threads", kernel);
       answer(&to->maxDynamicSharedSizeBytes, "<dynamic", kernel))
AROUND(RUNTIME, cudaOccupancyMaxActiveBlocksPerMultiprocessor, (int* to, const void* kernel, int block, size_t shared),
       (to, kernel, block, shared), answer(to, "<blocks", kernel, block, shared))
AROUND(RUNTIME, cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags,
       (int* to, const void* kernel, int block, size_t shared, unsigned flags),
       (to, kernel, block, shared, flags), answer(to, "<blocks", kernel, block, shared))
AROUND(RUNTIME, cudaOccupancyAvailableDynamicSMemPerBlock, (size_t* to, const void* kernel, int blocks, int block),
       (to, kernel, blocks, block), answer(to, "<room", kernel, blocks, block))
AROUND(RUNTIME, cudaOccupancyMaxActiveClusters, (int* to, const void* kernel, const cudaLaunchConfig_t* launch),
       (to, kernel, launch), answer(to, "<clusters", kernel, launch->blockDim.x, launch->dynamicSmemBytes))
AROUND(RUNTIME, cudaOccupancyMaxPotentialClusterSize, (int* to, const void* kernel, const cudaLaunchConfig_t* launch),
       (to, kernel, launch), answer(to, "<cluster", kernel, launch->blockDim.x, launch->dynamicSmemBytes))
AROUND(RUNTIME, cudaMemGetInfo, (size_t* to, size_t* total), (to, total), if (to) answer(to, "<memory", NULL))
// Attribute 0 is the largest block, and 8 the most dynamic shared memory.
AROUND(DRIVER, cuFuncGetAttribute, (int* to, int which, const void* kernel), (to, which, kernel),
       answer(to, which == 0 || which == 8 ? "<attribute" : ">attribute", kernel, which))
AROUND(DRIVER, cuOccupancyMaxActiveBlocksPerMultiprocessor, (int* to, const void* kernel, int block, size_t shared),
       (to, kernel, block, shared), answer(to, "<blocks", kernel, block, shared))
AROUND(DRIVER, cuOccupancyMaxPotentialBlockSize,
       (int* grid, int* block, const void* kernel, void* shared_for, size_t shared, int most),
       (grid, block, kernel, shared_for, shared, most),
       answer(grid, "<grid", kernel, shared, most);
       answer(block, "<block", kernel, shared, most))
// clang-format on

extern "C" int __real_main(int, char**, char**);
extern "C" void __real_exit(int);
extern "C" int __wrap_main(int argc, char** argv, char** environment) {
  return noting_state(__real_main(argc, argv, environment));
}
extern "C" void __wrap_exit(int status) { __real_exit(noting_state(status)); }
