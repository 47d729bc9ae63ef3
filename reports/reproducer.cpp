#include "reports/reproducer.h"

#include <fmt/format.h>

#include <algorithm>

#include "generator/emit/emit.h"
#include "generator/emit/linkage.h"
#include "generator/emit/ptx_in_source.h"
#include "generator/ir/usage.h"
#include "generator/launch/contents.h"
#include "generator/launch/elements.h"

namespace warpdiff {
namespace {

constexpr std::string_view kCheckMacro = R"(#define CHECK(call) \
  if (int status = (call)) { \
    printf("%s failed with error %d\n", #call, status); \
    exit(2); \
  }
)";

constexpr std::string_view kToGpu = R"(
template <typename T, size_t N>
T* to_gpu(const T (&values)[N]) {{
  T* copy;
  CHECK({});
  CHECK({});
  return copy;
}}

template <typename T, size_t N>
int count_wrong(const char* name, const T* on_gpu, const T (&expected)[N]) {{
  static T actual[N];
  CHECK({});
  int wrong = 0;
  for (size_t i = 0; i < N; ++i) {{
    if (actual[i] != expected[i] && ++wrong <= 8) {{
      printf("%s[%zu]: expected %#llx, got %#llx\n", name, i, (unsigned long long)expected[i],
             (unsigned long long)actual[i]);
    }}
  }}
  return wrong;
}}
)";

constexpr std::string_view kStandardHeaders =
    "#include <dlfcn.h>\n\n#include <cstdio>\n#include <cstdlib>\n#include <fstream>\n#include <string>\n\n";

constexpr std::string_view kReadCode = R"(
int main() {{
  std::ifstream file("{}");
  std::string code((std::istreambuf_iterator<char>(file)), {{}});
)";

constexpr std::string_view kCompileWithNvrtc = R"(
template <typename GetSize, typename GetCode>
std::string compile(const std::string& source, std::initializer_list<const char*> flags, GetSize get_size,
                    GetCode get_code) {
  void* program;
  CHECK(nvrtcCreateProgram(&program, source.c_str(), "kernel.cu", 0, nullptr, nullptr));
  const int compilation = nvrtcCompileProgram(program, flags.size(), flags.begin());
  size_t size;
  CHECK(nvrtcGetProgramLogSize(program, &size));
  std::string text(size, 0);
  CHECK(nvrtcGetProgramLog(program, &text[0]));
  fputs(text.c_str(), stdout);
  CHECK(compilation);
  CHECK(get_size(program, &size));
  text.resize(size);
  CHECK(get_code(program, &text[0]));
  return text;
}
)";

constexpr std::string_view kSayVersion = R"(  int major, minor;
  CHECK(nvrtcVersion(&major, &minor));
  printf("NVRTC %d.%d\n", major, minor);
  fflush(stdout);
)";

constexpr std::string_view kCompileCode = R"(  {2} = compile(code, {{"{0}"}},
                 nvrtcGet{1}Size, nvrtcGet{1});
)";

constexpr std::string_view kHoldPtx = R"--(  // NVRTC takes no PTX, but hands a function's asm to its ptxas.
  code = code.c_str() + code.find("{0}") + {1};
  code = R"held({2})held" + code +
         R"held({3})held";
)--";

constexpr std::string_view kLinkCode = R"(
  enum {{ NVJITLINK_INPUT_CUBIN = 1, NVJITLINK_INPUT_LTOIR = 3, NVJITLINK_INPUT_LIBRARY = 6 }};
  const char* options[] = {{"{}"}};
  void* link;
  CHECK(nvJitLinkCreate(&link, sizeof options / sizeof *options, options));
  CHECK(nvJitLinkAddData(link, NVJITLINK_INPUT_{}, code.data(), code.size(), "kernel"));
{}  const int linking = nvJitLinkComplete(link);
  size_t size;
  CHECK(nvJitLinkGetErrorLogSize(link, &size));
  std::string log(size + 1, 0);
  CHECK(nvJitLinkGetErrorLog(link, &log[0]));
  fputs(log.c_str(), stdout);
  CHECK(linking);
  CHECK(nvJitLinkGetLinkedCubinSize(link, &size));
  code.resize(size);
  CHECK(nvJitLinkGetLinkedCubin(link, &code[0]));
)";

constexpr std::string_view kAddSecondFile =
    "  CHECK(nvJitLinkAddData(link, NVJITLINK_INPUT_{}, second.data(), second.size(), \"second\"));\n";

constexpr std::string_view kAddDeviceRuntime = R"(  Dl_info nvrtc;  // The device runtime lies beside it.
  CHECK(!dladdr((void*)nvrtcVersion, &nvrtc));
  std::string runtime = nvrtc.dli_fname;
  runtime.replace(runtime.rfind('/'), std::string::npos, "/libcudadevrt.a");
  CHECK(nvJitLinkAddFile(link, NVJITLINK_INPUT_LIBRARY, runtime.c_str()));
)";

constexpr std::string_view kLoadCubin = R"(
  void *context, *module, *kernel;
  CHECK(cuInit(0));
  CHECK(cuDevicePrimaryCtxRetain(&context, 0));
  CHECK(cuCtxSetCurrent(context));
  CHECK(cuModuleLoadData(&module, code.data()));
  CHECK(cuModuleGetFunction(&kernel, module, "{}"));
)";

std::string array_definition(const std::string& name, const Type& of, size_t bytes, const Bytes& contents) {
  constexpr size_t kValuesALine = 8;
  const Scalar type = bits_type(of);
  const size_t count = bytes / bytes_of(type);
  const bool is_zero = std::ranges::all_of(contents, [](uint8_t byte) { return byte == 0; });
  std::string values;
  for (size_t index = 0; index < count && !is_zero; ++index) {
    const bool starts_line = count > kValuesALine && index % kValuesALine == 0;
    if (index > 0) values += starts_line ? "," : ", ";
    values += fmt::format("{}{:#x}", starts_line ? "\n      " : "", element_of(contents, type, index));
  }
  return fmt::format("  static {} {}[{}] = {{{}}};\n", info(type).cuda, name, count, values);
}

// The parts of main that all reproducers share.
struct HostCode {
  Launch launch;
  std::string data;    // Arrays, and their copies on the GPU.
  std::string checks;  // From the end of the launch to the end of main.
  bool needs_stack = false;
};

HostCode host_code(const Dossier& finding, const Outputs& expected) {
  const Program& program = finding.reduced;
  const ModuleSlot slot = {finding.neighbours.position, finding.neighbours.programs.size() + 1};
  HostCode code = {.launch = launch_of(program, slot), .needs_stack = needs_stack(program)};
  std::string copies;
  std::vector<std::string> addresses;
  std::vector<std::string> counts;
  auto argument = code.launch.arguments.begin();
  auto symbol = code.launch.symbols.begin();
  for (const Variable& global : program.globals) {
    if (global.storage == Storage::kHostConstant) {
      code.data += array_definition(symbol->symbol + "_values", global.type, symbol->contents.size(), symbol->contents);
      ++symbol;
    }
    if (!is_kernel_parameter(global.storage)) continue;
    const std::string values = global.name + "_values";
    code.data += array_definition(values, global.type, argument->size, argument->contents);
    const bool is_buffer = (argument++)->kind != Argument::Kind::kValue;
    if (is_buffer) copies += fmt::format("  auto* {}_on_gpu = to_gpu({});\n", global.name, values);
    addresses.push_back(is_buffer ? fmt::format("&{}_on_gpu", global.name) : values);
    if (!is_output(global)) continue;
    const Bytes& right = expected[counts.size()];
    code.data += array_definition(global.name + "_expected", global.type, right.size(), right);
    counts.push_back(fmt::format(R"(count_wrong("{0}", {0}_on_gpu, {0}_expected))", global.name));
  }
  if (has_children(program)) code.launch.symbols.pop_back();  // kLaunchErrorSymbol, which starts as zero.
  if (addresses.empty()) addresses.emplace_back("nullptr");
  if (counts.empty()) counts.emplace_back("0");
  code.data += fmt::format("{}  void* arguments[] = {{{}}};\n", copies, fmt::join(addresses, ", "));
  code.checks = fmt::format("  const int wrong = {};\n  printf(\"%d wrong\\n\", wrong);\n  return wrong != 0;\n}}\n",
                            fmt::join(counts, " + "));
  return code;
}

// A title may quote a compiler's message. The full stop keeps a last backslash from continuing the comment.
std::string title_comment(const Dossier& finding) { return fmt::format("// {}.\n", finding.title); }

std::string host_program(const Dossier& finding, const std::string& code, const LibraryNames& libraries) {
  return fmt::format("{}{}{}\n{}{}", title_comment(finding), kStandardHeaders, bindings_for(code, libraries),
                     kCheckMacro, code);
}

std::string driver_copies() {
  return fmt::format(kToGpu, "cuMemAlloc(&copy, sizeof values)", "cuMemcpyHtoD(copy, values, sizeof values)",
                     "cuMemcpyDtoH(actual, on_gpu, sizeof actual)");
}

// They leave a cubin in `code`.
std::string build_steps(const Dossier& finding, const NvrtcRecipe& recipe) {
  constexpr std::string_view kBetweenFlags = R"(", ")";
  const auto& [compiler, assembler, linker, second_file, libraries] = recipe;
  const char* binary = std::ranges::count(linker, "-lto") > 0 ? "LTOIR" : "CUBIN";
  std::string text;
  if (!second_file.empty())
    text += fmt::format(kCompileCode, fmt::join(second_file, kBetweenFlags), binary, "const std::string second");
  if (!compiler.empty()) {
    text += fmt::format(kCompileCode, fmt::join(compiler, kBetweenFlags), assembler.empty() ? binary : "PTX", "code");
  }
  if (!assembler.empty()) {
    text += fmt::format(kHoldPtx, kPtxHeadEnd, kPtxHeadEnd.size(), kBeforeHeldPtx, kAfterHeldPtx);
    text += fmt::format(kCompileCode, fmt::join(assembler, kBetweenFlags), binary, "code");
  }
  if (linker.empty()) return text;
  const bool needs_runtime = linkage_of(finding.neighbours.around(finding.reduced)).has_children;
  std::string more_inputs(needs_runtime ? kAddDeviceRuntime : "");
  if (!second_file.empty()) more_inputs += fmt::format(kAddSecondFile, binary);
  return text + fmt::format(kLinkCode, fmt::join(linker, kBetweenFlags), binary, more_inputs);
}

// The rest of main, through the driver.
std::string load_and_check(const Dossier& finding, const Outputs& expected) {
  const HostCode code = host_code(finding, expected);
  const Launch& launch = code.launch;
  std::string text = fmt::format(kLoadCubin, launch.kernel) + "\n" + code.data;
  if (code.needs_stack) text += fmt::format("  CHECK(cuCtxSetLimit(/* stack size */ 0, {}));\n", kStackBytes);
  if (!launch.symbols.empty()) text += "  void* table;\n";
  for (const SymbolContents& table : launch.symbols) {
    text += fmt::format("  CHECK(cuModuleGetGlobal(&table, nullptr, module, \"{0}\"));\n", table.symbol);
    text += fmt::format("  CHECK(cuMemcpyHtoD(table, {0}_values, sizeof {0}_values));\n", table.symbol);
  }
  text += fmt::format("  CHECK(cuLaunchKernel(kernel, {}, {}, {}, nullptr, arguments, nullptr));\n",
                      fmt::join(launch.grid, ", "), fmt::join(launch.block, ", "), launch.dynamic_shared_bytes);
  text += "  CHECK(cuCtxSynchronize());\n";
  if (has_children(finding.reduced)) {
    text += fmt::format("  void* error;\n  CHECK(cuModuleGetGlobal(&error, nullptr, module, \"{}\"));\n",
                        kLaunchErrorSymbol);
    text += "  int child_error;\n  CHECK(cuMemcpyDtoH(&child_error, error, 4));\n  CHECK(child_error);\n";
  }
  return text + code.checks;
}

}  // namespace

bool needs_stack(const Program& program) {
  return features_of(program).has(Feature::kRecursion) || calls_indirectly(program) || has_children(program);
}

std::string nvcc_reproducer(const Dossier& finding, const Outputs& expected) {
  const HostCode code = host_code(finding, expected);
  const Launch& launch = code.launch;
  std::string text = title_comment(finding) + "#include <cstdio>\n#include <cstdlib>\n\n";
  text += emit_module(finding.neighbours.around(finding.reduced)) + "\n";
  text += kCheckMacro;
  text += fmt::format(kToGpu, "cudaMalloc(&copy, sizeof values)",
                      "cudaMemcpy(copy, values, sizeof values, cudaMemcpyHostToDevice)",
                      "cudaMemcpy(actual, on_gpu, sizeof actual, cudaMemcpyDeviceToHost)");
  text += "\nint main() {\n" + code.data;
  if (code.needs_stack) text += fmt::format("  CHECK(cudaDeviceSetLimit(cudaLimitStackSize, {}));\n", kStackBytes);
  for (const SymbolContents& table : launch.symbols) {
    text += fmt::format("  CHECK(cudaMemcpyToSymbol({0}, {0}_values, sizeof {0}_values));\n", table.symbol);
  }
  text += fmt::format("  CHECK(cudaLaunchKernel((void*){}, dim3({}), dim3({}), arguments, {}, 0));\n", launch.kernel,
                      launch.grid[0], fmt::join(launch.block, ", "), launch.dynamic_shared_bytes);
  text += "  CHECK(cudaDeviceSynchronize());\n";
  if (has_children(finding.reduced)) {
    text +=
        fmt::format("  int child_error;\n  CHECK(cudaMemcpyFromSymbol(&child_error, {}, 4));\n  CHECK(child_error);\n",
                    kLaunchErrorSymbol);
  }
  return text + code.checks;
}

std::string cubin_reproducer(const Dossier& finding, const Outputs& expected) {
  return host_program(finding,
                      driver_copies() + fmt::format(kReadCode, "kernel.cubin") + load_and_check(finding, expected), {});
}

std::string nvrtc_reproducer(const Dossier& finding, const Outputs& expected, const NvrtcRecipe& recipe) {
  const bool runs = finding.failure.needs_running();
  return host_program(finding,
                      fmt::format("{}{}{}{}{}{}", kCompileWithNvrtc, runs ? driver_copies() : "",
                                  fmt::format(kReadCode, recipe.compiler.empty() ? "kernel.ptx" : "kernel.cu"),
                                  kSayVersion, build_steps(finding, recipe),
                                  runs ? load_and_check(finding, expected) : "  puts(\"compiled\");\n}\n"),
                      recipe.libraries);
}

}  // namespace warpdiff
