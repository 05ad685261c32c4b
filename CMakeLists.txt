cmake_minimum_required(VERSION 3.25)

find_program(CCACHE ccache)
if(CCACHE)
    foreach(language C CXX CUDA)
        # With relative paths, pip's copy of the source finds what ./run has compiled.
        set(CMAKE_${language}_COMPILER_LAUNCHER env CCACHE_BASEDIR=${CMAKE_SOURCE_DIR}
                                                CCACHE_SLOPPINESS=pch_defines,time_macros ${CCACHE})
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

# With this analysis, GCC 14.2 at -O1 loses what is written through a chain of calls that return *this, as in the plain
# filter of the Kalman tests.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
    add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-fno-ipa-modref>)
endif()

if(SKBUILD)
    include(cmake/wheel.cmake)
endif()
include(cmake/cuda.cmake)
include(cmake/dependencies.cmake)
include(cmake/embed.cmake)
include(cmake/sanitize.cmake)

include(cmake/libraries.cmake)
include(cmake/gdal_module.cmake)
include(cmake/laszip.cmake)

# One library a folder. docs/architecture.md says which may include which, and scripts/check-includes holds them to it.
vs_library(core full glm::glm fmt::fmt PRIVATE PkgConfig::geographiclib PkgConfig::proj PkgConfig::icu)
vs_library(cpu full vs_core PRIVATE PkgConfig::highway)
if(VOXELSCOPE_HAS_CUDA)
    file(GLOB_RECURSE kernels CONFIGURE_DEPENDS cuda/*.cu cuda/*.cpp)
    list(FILTER kernels EXCLUDE REGEX "/absent\\.cpp$")
    add_library(vs_cuda STATIC ${kernels})
    target_link_libraries(vs_cuda PUBLIC vs_core PRIVATE vs_cuda_toolkit)
else()
    add_library(vs_cuda STATIC cuda/absent.cpp)
    target_link_libraries(vs_cuda PUBLIC vs_core)
endif()
vs_set_effort(vs_cuda full)
vs_library(scene light vs_core PRIVATE PkgConfig::tomlplusplus)
vs_library(io light vs_scene PRIVATE PkgConfig::ffmpeg PkgConfig::tomlplusplus PkgConfig::stb PkgConfig::proj ${yaml_LINK_LIBRARIES}
                               pugixml::pugixml nlohmann_json::nlohmann_json ${lzf_LINK_LIBRARIES} ${gnutls_LINK_LIBRARIES}
                               ${tiff_LINK_LIBRARIES} ${zlib_LINK_LIBRARIES} ${exif_LINK_LIBRARIES}
                               ${mosquitto_LINK_LIBRARIES} ${CMAKE_DL_LIBS})
vs_optimise_fully(io/video/converter.cpp)
vs_optimise_fully(io/video/fields.cpp)
add_dependencies(vs_io vs_gdal)
vs_library(track full vs_core PRIVATE PkgConfig::highway)
vs_library(calibrate full vs_scene vs_track PRIVATE Eigen3::Eigen)
vs_library(store light vs_scene PRIVATE PkgConfig::sqlite)
vs_library(demo full vs_io)
vs_library(engine light vs_calibrate vs_store vs_demo PRIVATE vs_cpu vs_cuda Threads::Threads nlohmann_json::nlohmann_json
                                   ${zlib_LINK_LIBRARIES})
vs_embed(vs_engine report_template ${PROJECT_SOURCE_DIR}/assets/report.html)
# The device waits while these run.
vs_optimise_fully(engine/engine.cpp engine/stages/processor.cpp engine/stages/channel.cpp engine/stages/spotter.cpp
                  engine/stages/sight/glance.cpp engine/stages/sight/swatch.cpp engine/stages/sight/sway_gauge.cpp
                  engine/keeping/evidence_log.cpp engine/nodes/messages.cpp store/store_writer.cpp store/track_ledger.cpp
                  render/view/sketch.cpp render/view/scenery.cpp render/view/trails.cpp render/view/scene_view.cpp
                  app/window/panels/wall/marks.cpp)
vs_library(render light vs_core volk PRIVATE imgui)
vs_embed_shaders(vs_render march.comp probe.comp overlay.vert overlay.frag points_splat.comp points_colour.comp
                           points.vert points.frag terrain.vert terrain.frag)
vs_embed(vs_render font_regular ${FONT_REGULAR})
vs_embed(vs_render font_bold ${FONT_BOLD})
vs_embed(vs_render font_icons ${FONT_ICONS})
add_subdirectory(bench)
vs_library(app light vs_engine vs_render PRIVATE vs_bench vs_cuda imgui_glfw nlohmann_json::nlohmann_json)
vs_embed(vs_app icon ${PROJECT_SOURCE_DIR}/assets/voxelscope.svg)

add_executable(voxelscope app/main.cpp)
vs_set_effort(voxelscope light)
target_link_libraries(voxelscope PRIVATE vs_app CLI11::CLI11)
target_compile_definitions(voxelscope PRIVATE VOXELSCOPE_VERSION="${PROJECT_VERSION}")

if(VOXELSCOPE_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
if(VOXELSCOPE_PYTHON)
    add_subdirectory(python)
endif()
include(cmake/install.cmake)
