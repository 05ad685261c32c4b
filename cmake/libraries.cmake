# How the project's own code is compiled.
#
# Each target has one of two efforts. `full` is the build type's own, for what runs for each pixel, voxel or candidate.
# `light` is -O1, which compiles in half the time, for what runs once for a file, a moment or a click.

add_library(vs_options INTERFACE)
target_include_directories(vs_options INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_options(vs_options INTERFACE
    "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wshadow;-Wno-missing-field-initializers;-fno-math-errno;-fno-trapping-math>"
    "$<$<AND:$<COMPILE_LANGUAGE:CXX>,$<BOOL:${VOXELSCOPE_WERROR}>>:-Werror>")
# GCC otherwise collects its garbage from 128 MB on, which costs a large source a tenth of its time.
target_compile_options(vs_options INTERFACE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:--param=ggc-min-heapsize=524288>)

set(vs_common_headers
    <algorithm> <array> <atomic> <bit> <chrono> <cmath> <condition_variable> <cstring> <deque> <filesystem> <functional>
    <map> <memory> <mutex> <numeric> <optional> <span> <string> <thread> <utility> <vector> <fmt/format.h>
    <glm/common.hpp> <glm/geometric.hpp> <glm/mat3x3.hpp> <glm/matrix.hpp> <glm/vec4.hpp>)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/precompiled.cpp CONTENT "")

# Defines an effort. Reading the standard library is most of what a small source costs, so GCC does that once for each
# effort, with the further headers that follow `flags`. The linter works without, and so notices a missing include.
function(vs_define_effort effort flags)
    add_library(vs_effort_${effort} OBJECT ${PROJECT_BINARY_DIR}/precompiled.cpp)
    target_link_libraries(vs_effort_${effort} PRIVATE vs_options glm::glm fmt::fmt)
    # GCC takes the header only with the same flags, and a program would otherwise get -fPIE.
    target_compile_options(vs_effort_${effort} PUBLIC "$<$<COMPILE_LANGUAGE:CXX>:-fPIC;$<$<CONFIG:Release>:${flags}>>")
    if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
        target_compile_options(vs_effort_${effort} PUBLIC $<$<COMPILE_LANGUAGE:CXX>:-fpch-preprocess>)  # for ccache
        target_precompile_headers(vs_effort_${effort} PRIVATE ${vs_common_headers} ${ARGN})
    endif()
endfunction()
vs_define_effort(full "")
vs_define_effort(light -O1)

function(vs_set_effort target effort)
    target_compile_options(${target} PRIVATE $<TARGET_PROPERTY:vs_effort_${effort},INTERFACE_COMPILE_OPTIONS>)
    set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE OFF)
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-fPIC>)
    if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
        target_precompile_headers(${target} REUSE_FROM vs_effort_${effort})
    endif()
endfunction()

# Gives the full effort to those sources of a `light` target that match these patterns.
function(vs_optimise_fully)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${ARGN})
    if(NOT VOXELSCOPE_SANITIZE)
        set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>
                                                          SKIP_PRECOMPILE_HEADERS ON)
    endif()
endfunction()

# One library a folder, from every source in it but the entry point of a program or a module.
function(vs_library folder effort)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
    list(FILTER sources EXCLUDE REGEX "/(main|module)\\.cpp$")
    add_library(vs_${folder} STATIC ${sources})
    target_link_libraries(vs_${folder} PUBLIC vs_options ${ARGN})
    vs_set_effort(vs_${folder} ${effort})
endfunction()
