// libFuzzer wants to run each mutant at once, but programs are compiled by the dozen. So a delay line lies between its
// mutator and its target: the mutator orders a mutant of the input that libFuzzer chose, and hands back in its place an
// earlier one whose features have come in. The target replays those into the extra counters.
#include "runner/guide/guide_worker.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <unordered_map>

// NOLINTNEXTLINE(readability-identifier-naming): the name is libFuzzer's.
extern "C" int LLVMFuzzerRunDriver(int* argc, char*** argv, int (*target)(const uint8_t*, size_t));

namespace warpdiff {
namespace {

// libFuzzer tells 2^21 features apart, and takes eight for each counter.
constexpr size_t kCounters = size_t{1} << 18;
// Its own first input, which also stands in when no lesson is waiting. It sets counter 0.
constexpr std::string_view kIdle = "\n";

[[gnu::used, gnu::section("__libfuzzer_extra_counters")]] alignas(64) std::array<uint8_t, kCounters> counters;

class DelayLine {
 public:
  explicit DelayLine(Channel& channel) : channel_(channel) { receive(); }

  // Writes the next input to `out`, and gives its size.
  size_t exchange(std::string_view parent, std::string_view donor, uint8_t* out) {
    current_ = {std::string(kIdle)};
    if (taught_ < lessons_.size()) {
      // The parent was chosen without what is still to be learnt, so it is passed over.
      current_ = std::move(lessons_[taught_++]);
    } else if (orders_.size() < wanted_) {
      orders_.push_back(parent == kIdle ? Parents()
                                        : Parents{std::string(parent), std::string(donor == kIdle ? "" : donor)});
    } else {
      channel_.send(orders_);
      receive();
    }
    std::ranges::copy(current_.text, out);
    return current_.text.size();
  }

  void replay() {
    if (current_.text == kIdle) {
      counters[0] = 1;
    } else if (current_.features.empty()) {
      counters[new_counter()] = 1;
    }
    for (const CompilerFeature feature : current_.features) {
      const auto [known, is_new] = counter_of_.try_emplace(feature);
      if (is_new) known->second = new_counter();
      counters[known->second] = 1;
    }
  }

 private:
  void receive() {
    std::optional<WireReader> message = channel_.receive();
    if (!message) _exit(0);  // libFuzzer takes exit() for a crash.
    message->read(lessons_, wanted_);
    std::erase_if(lessons_,
                  [](const Lesson& lesson) { return lesson.text.empty() || lesson.text.size() > kLongestParent; });
    taught_ = 0;
    orders_.clear();
  }

  size_t new_counter() { return 1 + counters_used_++ % (kCounters - 1); }

  Channel& channel_;
  std::vector<Lesson> lessons_;
  size_t taught_ = 0;
  size_t wanted_ = 0;
  std::vector<Parents> orders_;
  Lesson current_ = {std::string(kIdle)};
  std::unordered_map<CompilerFeature, size_t> counter_of_;
  size_t counters_used_ = 0;
};

// libFuzzer's callbacks take no context. Nothing else runs in its process.
DelayLine* delay_line = nullptr;

std::string_view text_of(const uint8_t* data, size_t size) { return {reinterpret_cast<const char*>(data), size}; }

std::vector<std::string> driver_arguments(const std::string& seed) {
  std::vector<std::string> arguments = {
      "warpdiff", "-seed=" + seed, fmt::format("-max_len={}", kLongestParent), "-len_control=0", "-verbosity=0",
      // A shorter program takes a feature over, and one that is left with none is dropped.
      "-shrink=1",
      // Both would take what the target shows for the work of the input that was just chosen.
      "-entropic=0", "-mutate_depth=1",
      // The target cannot be slow or leak, and the supervisor deals with the rest.
      "-timeout=0", "-report_slow_units=1000000000", "-rss_limit_mb=0", "-detect_leaks=0"};
  for (const char* signal : {"segv", "bus", "abrt", "ill", "fpe", "int", "term", "xfsz", "usr1", "usr2"}) {
    arguments.push_back(fmt::format("-handle_{}=0", signal));
  }
  return arguments;
}

}  // namespace

void serve_guidance(Channel& channel, const std::string& seed) {
  DelayLine line(channel);
  delay_line = &line;
  std::vector<std::string> arguments = driver_arguments(seed);
  std::vector<char*> pointers(arguments.size() + 1);
  std::ranges::transform(arguments, pointers.begin(), [](std::string& argument) { return argument.data(); });
  auto argc = static_cast<int>(arguments.size());
  char** argv = pointers.data();
  _exit(LLVMFuzzerRunDriver(&argc, &argv, [](const uint8_t*, size_t) {
    delay_line->replay();
    return 0;
  }));
}

// NOLINTBEGIN(readability-identifier-naming): the names are libFuzzer's.
extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t, unsigned) {
  return delay_line->exchange(text_of(data, size), {}, data);
}

extern "C" size_t LLVMFuzzerCustomCrossOver(const uint8_t* parent, size_t parent_size, const uint8_t* donor,
                                            size_t donor_size, uint8_t* out, size_t, unsigned) {
  return delay_line->exchange(text_of(parent, parent_size), text_of(donor, donor_size), out);
}
// NOLINTEND(readability-identifier-naming)

}  // namespace warpdiff
