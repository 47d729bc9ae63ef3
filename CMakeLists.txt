cmake_minimum_required(VERSION 3.22)
# Nearly all time is spent inside NVRTC, so more would only make the first build longer.
set(CMAKE_CXX_FLAGS_RELEASE "-Og" CACHE STRING "Flags of a release build")
project(warpdiff VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

option(WARPDIFF_TESTS "Build the tests" ON)
option(CMAKE_UNITY_BUILD "Compile many files as one unit: much quicker from clean, slower after a small edit" ON)
cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
cmake_host_system_information(RESULT megabytes QUERY TOTAL_PHYSICAL_MEMORY)
if(cores LESS_EQUAL 4 AND megabytes GREATER 7000)
  set(large_units_pay ON)
endif()
option(WARPDIFF_LARGE_UNITS "A unit for each library, not for each folder: less CPU time, more memory" ${large_units_pay})
option(WARPDIFF_WERROR "Treat warnings as errors" OFF)

find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_library(WARPDIFF_ZSTD REQUIRED NAMES libzstd.a)
find_program(CMAKE_CXX_COMPILER_LAUNCHER ccache)
if(NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER "")
endif()
# From clang's runtime (libclang-rt-dev). The libFuzzer.a of libfuzzer-dev would replace memcmp and its kin everywhere.
file(GLOB clang_runtimes /usr/lib/llvm-*/lib/clang/*/lib/linux /usr/lib/clang/*/lib/${CMAKE_SYSTEM_PROCESSOR}-*
  ${CMAKE_PREFIX_PATH}/lib/clang/*/lib/linux)
find_library(WARPDIFF_LIBFUZZER REQUIRED
  NAMES libclang_rt.fuzzer_no_main-${CMAKE_SYSTEM_PROCESSOR}.a libclang_rt.fuzzer_no_main.a PATHS ${clang_runtimes})

# The reference interpreter rounds as the GPU does only if the host never fuses a product with a sum.
add_compile_options(-ffp-contract=off)
if(WARPDIFF_TESTS)
  add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)
else()
  # Warnings and the checks of format strings are for those who change the code, and take time.
  add_compile_options(-w)
  add_compile_definitions(FMT_CONSTEVAL=)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # These passes, and collecting garbage often, take an eighth of the time of a large unit.
    add_compile_options(-fno-inline-functions-called-once -fno-tree-pta -fno-ipa-modref -fno-tree-dominator-opts
      -fno-tree-dse -fno-dse -fno-thread-jumps --param=ggc-min-heapsize=1000000)
  endif()
endif()
if(WARPDIFF_WERROR)
  add_compile_options(-Werror)
endif()
# Users copy the program to servers that have another C++ runtime, or none.
add_link_options(-static-libstdc++ -static-libgcc)

if(WARPDIFF_TESTS)
  enable_testing()
  find_package(GTest REQUIRED)
  include(GoogleTest)
endif()

# Marks these files to be compiled together with the others of their folder.
function(group_by_folder)
  foreach(source IN LISTS ARGN)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(RELATIVE_PATH folder)
    string(MAKE_C_IDENTIFIER ${folder} group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# One library for some folders, and for each a test program from its *_test.cpp files and its testing/ helpers.
function(warpdiff_library name)
  add_library(${name} STATIC)
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR})
  set_target_properties(${name} PROPERTIES UNITY_BUILD_MODE GROUP)
  foreach(folder IN LISTS ARGN)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
    list(FILTER sources EXCLUDE REGEX "/(main\\.cpp|fakes/[^/]*|reports/findings/.*)$")
    group_by_folder(${sources})
    set(tests ${sources})
    set(test_pattern "(_test\\.cpp|/testing/[^/]*)$")
    list(FILTER tests INCLUDE REGEX ${test_pattern})
    list(FILTER sources EXCLUDE REGEX ${test_pattern})
    target_sources(${name} PRIVATE ${sources})
    if(WARPDIFF_LARGE_UNITS)
      set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${name})
    endif()
    if(WARPDIFF_TESTS)
      add_executable(${folder}_test ${tests})
      set_target_properties(${folder}_test PROPERTIES UNITY_BUILD_MODE GROUP)
      target_link_libraries(${folder}_test PRIVATE ${name} GTest::gmock GTest::gtest_main)
      gtest_discover_tests(${folder}_test WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} DISCOVERY_MODE PRE_TEST)
    endif()
  endforeach()
endfunction()

warpdiff_library(generator generator)
target_link_libraries(generator PUBLIC fmt::fmt-header-only)
# The exception: checking by the reference spends a quarter of its time in the interpreter.
target_compile_options(generator PRIVATE $<$<CONFIG:Release>:-O1>)
warpdiff_library(runner corpus reports runner)
target_link_libraries(runner PUBLIC generator nlohmann_json::nlohmann_json CLI11::CLI11 ${WARPDIFF_ZSTD}
  ${WARPDIFF_LIBFUZZER} Threads::Threads ${CMAKE_DL_LIBS})

# The rows of embedded_files().
file(GLOB_RECURSE embedded CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} seeds/* reports/assets/* runner/assets/*
  reports/findings/finding.json reports/findings/record.json)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${embedded})
set(rows "")
foreach(path IN LISTS embedded)
  file(READ ${path} text)
  string(APPEND rows "{\"${path}\", R\"embedded(${text})embedded\"},\n")
endforeach()
file(CONFIGURE OUTPUT generated/embedded_files.inc CONTENT "@rows@" @ONLY)
target_include_directories(generator PRIVATE ${PROJECT_BINARY_DIR}/generated)

add_executable(warpdiff runner/cli/main.cpp)
# The linker keeps the first copy of an inline function, and the generator's are the optimised ones.
target_link_libraries(warpdiff PRIVATE -Wl,--whole-archive generator -Wl,--no-whole-archive runner)
execute_process(COMMAND git --git-dir=${PROJECT_SOURCE_DIR}/.git rev-parse --git-path logs/HEAD --short HEAD
  OUTPUT_VARIABLE head ERROR_QUIET)
set(commit "unknown commit")
if(head MATCHES "^([^\n]+)\n([0-9a-f]+)")
  set(commit ${CMAKE_MATCH_2})
  file(GLOB history ${CMAKE_MATCH_1})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${history})
endif()
target_compile_definitions(warpdiff PRIVATE WARPDIFF_VERSION="${PROJECT_VERSION} \(${commit}\)")
add_custom_command(TARGET warpdiff POST_BUILD BYPRODUCTS warpdiff.1 warpdiff.bash _warpdiff
  COMMAND warpdiff help --man > warpdiff.1
  COMMAND warpdiff completion bash > warpdiff.bash
  COMMAND warpdiff completion zsh > _warpdiff)

# A test double for one of NVIDIA's libraries, alone in a folder where nothing finds it by accident.
function(warpdiff_fake name file)
  add_library(fake_${name} MODULE runner/fakes/fake_${name}.cpp runner/fakes/script.cpp ${ARGN})
  target_include_directories(fake_${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(fake_${name} PRIVATE fmt::fmt-header-only ${CMAKE_DL_LIBS})
  target_link_options(fake_${name} PRIVATE LINKER:--exclude-libs,ALL)
  set_target_properties(fake_${name} PROPERTIES
    UNITY_BUILD OFF PREFIX "" SUFFIX "" OUTPUT_NAME ${file} LIBRARY_OUTPUT_DIRECTORY fakes/${name})
  add_dependencies(runner_test fake_${name})
endfunction()

if(WARPDIFF_TESTS)
  warpdiff_fake(driver libcuda.so.1 runner/compile/cubin.cpp)
  warpdiff_fake(nvrtc libnvrtc.so)
  warpdiff_fake(nvjitlink libnvJitLink.so.13)
  add_dependencies(runner_test warpdiff)
endif()

include(GNUInstallDirs)
install(TARGETS warpdiff)
# conda-forge's compiler writes its own folder into every program.
install(CODE "file(RPATH_REMOVE FILE \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${CMAKE_INSTALL_BINDIR}/warpdiff\")")
install(PROGRAMS scripts/fetch-nvrtc TYPE BIN RENAME warpdiff-fetch-nvrtc)
install(PROGRAMS scripts/slurm TYPE BIN RENAME warpdiff-slurm)
install(FILES ${PROJECT_BINARY_DIR}/warpdiff.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${PROJECT_BINARY_DIR}/warpdiff.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
  RENAME warpdiff)
install(FILES ${PROJECT_BINARY_DIR}/_warpdiff DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)
install(FILES README.md TYPE DOC OPTIONAL)
install(DIRECTORY docs TYPE DOC)
install(DIRECTORY reports/findings DESTINATION ${CMAKE_INSTALL_DOCDIR}/reports)
set(CPACK_GENERATOR TGZ)
set(CPACK_STRIP_FILES ON)
set(CPACK_SYSTEM_NAME linux-${CMAKE_SYSTEM_PROCESSOR})
include(CPack)
