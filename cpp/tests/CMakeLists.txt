find_package(doctest REQUIRED)

if(PYRANK_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()

add_library(test_main OBJECT main.cpp)
target_link_libraries(test_main PUBLIC doctest::doctest pyrank)

# One executable for each file: area/test_unit.cpp becomes area_test_unit.
file(GLOB_RECURSE test_sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS test_*.cpp)
foreach(test_source IN LISTS test_sources)
  cmake_path(REMOVE_EXTENSION test_source OUTPUT_VARIABLE test_path)
  string(REPLACE "/" "_" test_name ${test_path})
  add_executable(${test_name} ${test_source})
  target_link_libraries(${test_name} PRIVATE test_main)
  add_test(NAME ${test_name} COMMAND ${test_name})
endforeach()
