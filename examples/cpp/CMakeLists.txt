cmake_minimum_required(VERSION 3.26)
project(consensus LANGUAGES CXX)

# In another project, replace ../.. with the path of a pyrank checkout.
add_subdirectory(../.. pyrank)

add_executable(consensus consensus.cpp)
target_link_libraries(consensus PRIVATE pyrank::pyrank)

enable_testing()
add_test(NAME consensus COMMAND consensus)
set_tests_properties(consensus PROPERTIES PASS_REGULAR_EXPRESSION "^0 1 2 3 4 5 6 7 is proved best")
