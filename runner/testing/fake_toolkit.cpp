#include "runner/testing/fake_toolkit.h"

namespace warpdiff {
namespace {

namespace fs = std::filesystem;

constexpr const char* kNvcc = R"sh(
for word; do
  case $word in *.cu) source=${source:-$word} ;; esac
  build=$word
done
eval "$(sed -n 's|^//nvcc ||p' "$source")"
{ printf '#!/bin/sh\nbuild=%s\n' "$build"; sed -n 's|^//run ||p' "$source"; } >"$build"
chmod +x "$build"
)sh";

constexpr const char* kSanitizerOptions = R"sh(
while :; do
  case $1 in
    --tool=*) tool=${1#*=} ;;
    --log-file=*) exec >"${1#*=}" ;;
    --*) ;;
    *) break ;;
  esac
  shift
done
echo '========= COMPUTE-SANITIZER'
)sh";

}  // namespace

FakeToolkit::FakeToolkit(const std::string& compiler_script, const std::string& gpu_script)
    : compiler_(compiler_script), gpu_(gpu_script) {
  // A link would lead to another root.
  create_directory(folder_ / "lib");
  copy_file(FakeNvrtc::library(), folder_ / "lib/libnvrtc.so");
  add_program("nvcc", kNvcc);
  add_sanitizer("");
}

void FakeToolkit::add_sanitizer(const std::string& script) {
  add_program("compute-sanitizer", kSanitizerOptions + script + "\necho '========= ERROR SUMMARY: 0 errors'");
}

void FakeToolkit::add_program(const std::string& name, const std::string& script) {
  permissions(folder_.write("bin/" + name, "#!/bin/sh\n" + script + "\n"), fs::perms::owner_all);
}

}  // namespace warpdiff
