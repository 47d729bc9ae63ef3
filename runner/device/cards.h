#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "corpus/tally.h"
#include "runner/device/executor.h"

namespace warpdiff {

struct Card {
  explicit Card(const Gpu& which)
      : gpu(which),
        executor(std::make_shared<Executor>(which)),
        bulk_executor(which.admits_one_process() ? executor : std::make_shared<Executor>(which)),
        quarantine(which.admits_one_process() ? executor : std::make_shared<Executor>(which)) {}

  Gpu gpu;
  std::shared_ptr<Executor> executor;
  std::shared_ptr<Executor> bulk_executor;
  std::shared_ptr<Executor> quarantine;
};

// GPUs of one architecture, which can check and stand in for each other. The last is never retired. Thread-safe.
class Cards {
 public:
  using Say = std::function<void(const std::string&)>;

  Cards(std::span<const Gpu> gpus, Say say);

  [[nodiscard]] Card card_of(const Gpu& gpu) const { return members_[place_of(gpu)].card; }
  // The next in the ring that is not retired, which may be this one.
  [[nodiscard]] Card after(const Gpu& gpu) const;
  [[nodiscard]] size_t size() const { return members_.size(); }

  // It could not run what another could. Retires it.
  void note_loss(const Gpu& gpu, const std::string& why);
  // A program failed on it, and not when tried again. Retires it if that happens far more often than on the others.
  void note_flaky(const Gpu& gpu);

  // All events so far.
  [[nodiscard]] Counts health() const;

 private:
  struct Member {
    Card card;
    uint64_t flaky_results = 0;
    std::string retired_as = {};  // Empty while it is in use.
  };

  [[nodiscard]] size_t place_of(const Gpu& gpu) const;
  [[nodiscard]] size_t place_after(size_t place) const;
  void retire(size_t place, const std::string& as, const std::string& why);

  Say say_;
  mutable std::mutex mutex_;
  std::vector<Member> members_;
};

}  // namespace warpdiff
