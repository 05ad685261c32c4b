# Writes the C++ source for vs_embed(). The hash is there for ccache, which cannot see what .incbin reads.
file(SHA256 ${file} hash)
file(WRITE ${source} "#include <cstddef>
#include <span>
asm(R\"(
    # ${hash}
    .pushsection .rodata
    .balign 16
${name}_begin:
    .incbin \"${file}\"
${name}_end:
    .popsection
)\");
extern \"C\" __attribute__((visibility(\"hidden\"))) const std::byte ${name}_begin[], ${name}_end[];
namespace vs::embedded {
std::span<const std::byte> ${name}() { return {${name}_begin, ${name}_end}; }
}
")
