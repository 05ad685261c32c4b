# The module that is linked to GDAL, which io/terrain/gdal/module.hpp describes. It is loaded by its name alone, so
# every program and the Python extension have a run path that leads to it, in the build folder and once installed.

# A private folder beside bin/. The wheel has it too, as its program cannot know where Python keeps packages.
set(vs_module_folder lib/voxelscope)
set(CMAKE_INSTALL_RPATH $ORIGIN/modules $ORIGIN/../${vs_module_folder})
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
# Otherwise CMake pads the run path with empty entries, which stand for the working directory.
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
# Only the older kind of run path also holds when a sanitizer or a profiler makes the call to dlopen.
add_link_options(LINKER:--disable-new-dtags)

add_library(vs_gdal MODULE io/terrain/gdal/module.cpp)
target_link_libraries(vs_gdal PRIVATE vs_options glm::glm fmt::fmt PkgConfig::gdal)
vs_set_effort(vs_gdal light)
set_target_properties(vs_gdal PROPERTIES OUTPUT_NAME voxelscope-gdal PREFIX "" INSTALL_RPATH ""
                                         LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/modules)
