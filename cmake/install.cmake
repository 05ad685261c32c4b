# What `cmake --install`, the .deb and the wheel hold. python/ adds its packages to the wheel.
include(cmake/notices.cmake)

if(SKBUILD)
    install(TARGETS voxelscope DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT wheel)
    install(TARGETS vs_gdal DESTINATION ${SKBUILD_DATA_DIR}/${vs_module_folder} COMPONENT wheel)
    install(FILES ${vs_laszip} DESTINATION ${SKBUILD_DATA_DIR}/${vs_module_folder} COMPONENT wheel)
    install(FILES ${notices_file} DESTINATION ${SKBUILD_METADATA_DIR}/licenses COMPONENT wheel)
    return()
endif()

include(GNUInstallDirs)
install(TARGETS voxelscope)
cmake_path(SET module_destination NORMALIZE ${CMAKE_INSTALL_BINDIR}/../${vs_module_folder})
install(TARGETS vs_gdal DESTINATION ${module_destination})
install(FILES ${vs_laszip} DESTINATION ${module_destination})
install(FILES assets/voxelscope.desktop DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/applications)
install(FILES assets/voxelscope.svg DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/icons/hicolor/scalable/apps)
install(FILES assets/voxelscope@.service assets/voxelscope-report@.service assets/voxelscope-report@.timer
              assets/voxelscope-node@.service
        DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/systemd/user)
install(FILES README.md CHANGELOG.md LICENSE ${notices_file} TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright)
install(DIRECTORY docs TYPE DOC)
install(DIRECTORY python/examples DESTINATION ${CMAKE_INSTALL_DOCDIR}/python FILES_MATCHING PATTERN *.py)

set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE
                                                WORLD_READ WORLD_EXECUTE)
set(CPACK_PACKAGE_CONTACT "The voxelscope contributors" CACHE STRING "The maintainer of the .deb")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "finds small moving things in 3D from several cameras")
set(CPACK_PACKAGE_DESCRIPTION "It projects the motion that ordinary cameras see into a voxel volume, shows
that volume as the footage plays, and tracks what the cameras agree on:
drones, birds, bats or balls. Without an NVIDIA GPU it computes on the CPU.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)

# dpkg-shlibdeps cannot see what is loaded at run time: Vulkan, and FFmpeg's capture devices. It does see that our
# module needs GDAL, and is told to leave that out. CPack has no option for it, so the command itself is set.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libvulkan1, mesa-vulkan-drivers | vulkan-icd, proj-data")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS zenity)
set(shlibdeps /usr/bin/dpkg-shlibdeps)
foreach(name avdevice gdal)
    find_library(${name}_LIBRARY ${name})
    file(REAL_PATH ${${name}_LIBRARY} library)
    execute_process(COMMAND dpkg-query --search ${library} OUTPUT_VARIABLE owner ERROR_QUIET)
    if(owner MATCHES "^([^:]+):")
        string(APPEND CPACK_DEBIAN_PACKAGE_RECOMMENDS ", ${CMAKE_MATCH_1}")
        list(APPEND shlibdeps -x${CMAKE_MATCH_1})
    endif()
endforeach()
set(CPACK_PROJECT_CONFIG_FILE ${PROJECT_BINARY_DIR}/shlibdeps.cmake)
file(WRITE ${CPACK_PROJECT_CONFIG_FILE} "set(SHLIBDEPS_EXECUTABLE ${shlibdeps})\n")
include(CPack)
