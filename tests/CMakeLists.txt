find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
add_library(vs_test_support STATIC ${support})
target_link_libraries(vs_test_support PUBLIC vs_cpu vs_cuda GTest::gtest rapidcheck)

# One program a folder, test_FOLDER, from every source in it.
function(vs_tests folder)
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
    if(NOT sources)
        return()
    endif()
    add_executable(test_${folder} ${sources})
    target_link_libraries(test_${folder} PRIVATE vs_test_support GTest::gtest_main ${ARGN})
    target_compile_options(test_${folder} PRIVATE $<$<CONFIG:Release>:-O1>)  # builds in half the time
    gtest_discover_tests(test_${folder} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 600)
endfunction()

vs_tests(core)
vs_tests(backends vs_bench)
vs_tests(io vs_io)
target_compile_definitions(test_io PRIVATE VOXELSCOPE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
vs_tests(pipeline vs_pipeline)
target_sources(test_pipeline PRIVATE backends/allocations.cpp)
vs_tests(render vs_render imgui)
vs_tests(app vs_io PkgConfig::stb nlohmann_json::nlohmann_json)
add_dependencies(test_app voxelscope)
