cmake_minimum_required(VERSION 3.25)

find_program(CCACHE ccache)
if(CCACHE)
    foreach(language C CXX CUDA)
        # With relative paths, pip's copy of the source finds what ./run has compiled.
        set(CMAKE_${language}_COMPILER_LAUNCHER env CCACHE_BASEDIR=${CMAKE_SOURCE_DIR} ${CCACHE} CACHE STRING "")
    endforeach()
endif()

project(voxelscope VERSION 0.1.0 LANGUAGES C CXX)

option(VOXELSCOPE_CUDA "Build the CUDA backend if the toolkit is found" ON)
option(VOXELSCOPE_TESTS "Build the tests" ON)
option(VOXELSCOPE_PYTHON "Build the Python packages" OFF)
option(VOXELSCOPE_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

if(SKBUILD)
    include(cmake/wheel.cmake)
endif()
include(cmake/cuda.cmake)
include(cmake/dependencies.cmake)
include(cmake/embed.cmake)
include(cmake/sanitize.cmake)

# Warnings and the include path for the project's own code.
add_library(vs_options INTERFACE)
target_include_directories(vs_options INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_options(vs_options INTERFACE
    "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wshadow;-Wno-missing-field-initializers;-fno-math-errno;-fno-trapping-math>"
    "$<$<AND:$<COMPILE_LANGUAGE:CXX>,$<BOOL:${VOXELSCOPE_WERROR}>>:-Werror>")

# One library a folder, from every source in it.
function(vs_library folder)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
    list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
    add_library(vs_${folder} STATIC ${sources})
    target_link_libraries(vs_${folder} PUBLIC vs_options ${ARGN})
endfunction()

vs_library(core glm::glm fmt::fmt)
vs_library(cpu vs_core PRIVATE TBB::tbb PkgConfig::highway)
vs_library(io vs_core PRIVATE PkgConfig::ffmpeg PkgConfig::tomlplusplus PkgConfig::stb ${CMAKE_DL_LIBS})
target_link_libraries(vs_io PRIVATE PkgConfig::geographiclib PkgConfig::proj yaml-cpp pugixml::pugixml
                                    nlohmann_json::nlohmann_json)

if(VOXELSCOPE_HAS_CUDA)
    file(GLOB kernels CONFIGURE_DEPENDS cuda/*.cu cuda/*.cpp)
    list(FILTER kernels EXCLUDE REGEX "/absent\\.cpp$")
    add_library(vs_cuda STATIC ${kernels})
    target_link_libraries(vs_cuda PUBLIC vs_core PRIVATE vs_cuda_toolkit)
else()
    add_library(vs_cuda STATIC cuda/absent.cpp)
    target_link_libraries(vs_cuda PUBLIC vs_core)
endif()

vs_library(render vs_core volk PRIVATE imgui)
vs_embed_shaders(vs_render march.comp overlay.vert overlay.frag)
include(cmake/world.cmake)
vs_library(pipeline vs_io vs_render PRIVATE vs_cpu vs_cuda Threads::Threads)
vs_library(refine vs_pipeline PRIVATE Ceres::ceres)
add_subdirectory(bench)
include(bench/world.cmake)
vs_library(app vs_refine PRIVATE vs_bench vs_cuda imgui nlohmann_json::nlohmann_json)
vs_embed(vs_app font_regular ${FONT_REGULAR})
vs_embed(vs_app font_bold ${FONT_BOLD})
vs_embed(vs_app font_icons ${FONT_ICONS})

add_executable(voxelscope app/main.cpp)
target_link_libraries(voxelscope PRIVATE vs_app CLI11::CLI11)
target_compile_definitions(voxelscope PRIVATE VOXELSCOPE_VERSION="${PROJECT_VERSION}")
target_compile_options(voxelscope PRIVATE $<$<CONFIG:Release>:-O1>)  # CLI11 is slow to optimise

if(VOXELSCOPE_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
if(VOXELSCOPE_PYTHON)
    add_subdirectory(python)
endif()
include(cmake/install.cmake)
