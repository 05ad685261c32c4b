#include "tests/app/pictures.hpp"

#include "io/export/png.hpp"

namespace vs::test {

void save_png(const Path& file, const Picture& picture) {
    create_directories(file.parent_path());
    OutputFile output(file);
    write_png(output, picture);
    output.commit();
}

}  // namespace vs::test
