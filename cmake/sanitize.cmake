set(VOXELSCOPE_SANITIZE "" CACHE STRING "Sanitizers to build with: address,undefined or thread")

if(VOXELSCOPE_SANITIZE)
    add_compile_definitions(_GLIBCXX_ASSERTIONS)
    add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-O1;-g1;-fno-omit-frame-pointer;-fno-sanitize-recover=all>"
                        "$<$<COMPILE_LANGUAGE:CXX>:-fsanitize=${VOXELSCOPE_SANITIZE}>")
    add_link_options(-fsanitize=${VOXELSCOPE_SANITIZE})
    add_library(vs_sanitizer_defaults OBJECT tests/sanitizer_defaults.cpp)
    link_libraries($<TARGET_OBJECTS:vs_sanitizer_defaults>)
endif()

# Always a target, so that the linter knows its flags, but only Clang with fuzzer-no-link can link it.
add_executable(fuzz EXCLUDE_FROM_ALL tests/fuzz/fuzz.cpp app/window/editing/address.cpp engine/nodes/messages.cpp
                                    engine/nodes/clock_match.cpp)
target_link_libraries(fuzz PRIVATE vs_io ${zlib_LINK_LIBRARIES})
target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
