#pragma once

#include <filesystem>
#include <string>

namespace warpdiff {

// A library opened at run time and never closed. Only workers open any.
class SharedLibrary {
 public:
  class Symbol {
   public:
    explicit Symbol(void* address) : address_(address) {}
    template <typename Function>
    operator Function*() const {
      return reinterpret_cast<Function*>(address_);
    }

   private:
    void* address_;
  };

  // A bare name is looked up on the loader's path. MachineError, with the loader's words, if it cannot be loaded.
  explicit SharedLibrary(const std::filesystem::path& file);

  [[nodiscard]] Symbol required(const std::string& name) const;
  [[nodiscard]] Symbol optional(const std::string& name) const;  // Null if it is missing.
  [[nodiscard]] std::filesystem::path file() const;

 private:
  void* handle_;
};

}  // namespace warpdiff
