#include "runner/process/crash_site.h"

#include <dlfcn.h>
#include <fmt/format.h>
#include <ucontext.h>
#include <unistd.h>
#include <unwind.h>

#include <bit>
#include <string_view>

#include "runner/process/descriptor.h"

namespace warpdiff {
namespace {

constexpr std::string_view kMarker = "\ncrashed ";

// The heap may be what broke, so nothing in the handler allocates.
template <typename... Args>
void report(fmt::format_string<Args...> format, Args&&... args) {
  std::array<char, 128> line = {};
  char* end = std::copy(kMarker.begin(), kMarker.end(), line.data());
  end = fmt::format_to_n(end, line.size() - kMarker.size() - 1, format, std::forward<Args>(args)...).out;
  *end++ = '\n';
  std::ignore = write(STDERR_FILENO, line.data(), end - line.data());
}

// Frames in libc, as under abort or memcpy, are passed over: they are the same for unrelated bugs.
_Unwind_Reason_Code report_if_in_compiler(_Unwind_Context* frame, void* /*unused*/) {
  const uintptr_t address = _Unwind_GetIP(frame);
  Dl_info library = {};
  if (dladdr(std::bit_cast<void*>(address), &library) == 0) return _URC_NO_REASON;
  std::string_view name = library.dli_fname;
  name.remove_prefix(name.rfind('/') + 1);
  if (!name.starts_with("libnv")) return _URC_NO_REASON;
  report("at {}+{:#x}", name.substr(0, name.find('.')), address - std::bit_cast<uintptr_t>(library.dli_fbase));
  return _URC_END_OF_STACK;
}

// Memory near the stack pointer is out of reach only when the stack is used up.
bool is_stack_overflow(const siginfo_t& info, const ucontext_t& context) {
#if defined(__aarch64__)
  const auto stack_pointer = static_cast<intptr_t>(context.uc_mcontext.sp);
#else
  const intptr_t stack_pointer = context.uc_mcontext.gregs[REG_RSP];
#endif
  constexpr intptr_t kLargestFrame = 1 << 18;
  const auto address = std::bit_cast<intptr_t>(info.si_addr);
  return info.si_signo == SIGSEGV && address > stack_pointer - kLargestFrame && address < stack_pointer + kLargestFrame;
}

void on_crash(int signal, siginfo_t* info, void* context) {
  const bool sent_from_outside = info->si_code <= 0 && info->si_pid != getpid();
  if (sent_from_outside) raise(SIGKILL);
  if (is_stack_overflow(*info, *static_cast<ucontext_t*>(context))) {
    report("from a stack overflow");
  } else {
    _Unwind_Backtrace(report_if_in_compiler, nullptr);
  }
  raise(signal);
}

}  // namespace

void report_crash_sites() {
  static std::array<char, 1 << 17> handler_stack;
  const stack_t stack = {.ss_sp = handler_stack.data(), .ss_size = handler_stack.size()};
  if (sigaltstack(&stack, nullptr) != 0) system_call_failed("sigaltstack");
  struct sigaction action = {};
  action.sa_sigaction = on_crash;
  action.sa_flags = static_cast<int>(SA_SIGINFO | SA_ONSTACK | SA_RESETHAND);
  for (const int signal : kCrashSignals) sigaction(signal, &action, nullptr);
}

std::string crash_signature(const ProgramResult& ending) {
  const size_t marker = ending.errors.rfind(kMarker);
  if (marker == std::string::npos) return how_it_ended(ending);
  const size_t start = marker + kMarker.size();
  return how_it_ended(ending) + " " + ending.errors.substr(start, ending.errors.find('\n', start) - start);
}

}  // namespace warpdiff
