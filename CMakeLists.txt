cmake_minimum_required(VERSION 3.26)
project(pyrank LANGUAGES CXX)

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 11)
  message(FATAL_ERROR "pyrank requires GCC 11 or later; found ${CMAKE_CXX_COMPILER_VERSION}")
endif()
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

option(PYRANK_TESTS "Build the C++ tests" OFF)
option(PYRANK_SANITIZE "Run the C++ tests under ASan and UBSan" OFF)

# A system Eigen will do. Otherwise cmeel-eigen, from PyPI, has it under Python's search path.
find_package(Python COMPONENTS Interpreter OPTIONAL_COMPONENTS Development.Module)
if(Python_FOUND)
  execute_process(COMMAND ${Python_EXECUTABLE} -m cmeel cmake
    OUTPUT_VARIABLE cmeel_prefix OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
endif()
find_package(Eigen3 REQUIRED NO_MODULE HINTS ${cmeel_prefix})
find_package(Threads REQUIRED)

add_library(pyrank INTERFACE)
add_library(pyrank::pyrank ALIAS pyrank)
target_include_directories(pyrank INTERFACE ${PROJECT_SOURCE_DIR}/cpp/include)
target_compile_features(pyrank INTERFACE cxx_std_20)
target_link_libraries(pyrank INTERFACE Eigen3::Eigen Threads::Threads)

if(MSVC)
  add_compile_options(/W3 /utf-8)
else()
  # Without fused multiply-adds, every vector path gives the same draws from a seed.
  # Neither errno nor traps are used, and allowing for them keeps loops from vectorising.
  add_compile_options(-Wall -Wextra -Wshadow -ffp-contract=off -fno-math-errno
    -fno-trapping-math)
endif()

if(SKBUILD)
  find_package(pybind11 CONFIG REQUIRED)
  file(GLOB binding_sources CONFIGURE_DEPENDS cpp/bindings/*.cpp)
  pybind11_add_module(_core NO_EXTRAS ${binding_sources})
  target_link_libraries(_core PRIVATE pyrank)
  install(TARGETS _core DESTINATION pyrank)
endif()

if(PYRANK_TESTS)
  enable_testing()
  add_subdirectory(cpp/tests)
endif()
