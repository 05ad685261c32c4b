# Makes `file` a part of `target`, as `std::span<const std::byte> vs::embedded::NAME()`.
function(vs_embed target name file)
    set(source ${PROJECT_BINARY_DIR}/embedded/${name}.cpp)
    set(script ${PROJECT_SOURCE_DIR}/cmake/embed_file.cmake)
    add_custom_command(OUTPUT ${source} DEPENDS ${file} ${script} VERBATIM
                       COMMAND ${CMAKE_COMMAND} -Dname=${name} -Dfile=${file} -Dsource=${source} -P ${script})
    target_sources(${target} PRIVATE ${source})
endfunction()

# Compiles shaders/STEM.STAGE to SPIR-V, and embeds it as STEM_STAGE.
function(vs_embed_shaders target)
    foreach(shader ${ARGN})
        string(REPLACE "." "_" name ${shader})
        set(spirv ${PROJECT_BINARY_DIR}/embedded/${name}.spv)
        add_custom_command(OUTPUT ${spirv} DEPENDS ${PROJECT_SOURCE_DIR}/shaders/${shader} DEPFILE ${spirv}.d VERBATIM
                           COMMAND ${GLSLC} --target-env=vulkan1.2 -O -Werror -MD -MF ${spirv}.d -o ${spirv}
                                   ${PROJECT_SOURCE_DIR}/shaders/${shader})
        vs_embed(${target} ${name} ${spirv})
    endforeach()
endfunction()

file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/embedded)
