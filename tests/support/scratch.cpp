#include "tests/support/scratch.hpp"

#include <cstdlib>
#include <fstream>
#include <sstream>

#include "core/base/error.hpp"

namespace vs::test {

Scratch::Scratch() {
    std::string name = (std::filesystem::temp_directory_path() / "voxelscope-XXXXXX").string();
    if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot create " + name);
    path_ = std::filesystem::canonical(name);
}

Scratch::~Scratch() {
    std::error_code ignored;
    remove_all(path_, ignored);
}

std::filesystem::path Scratch::put(const std::filesystem::path& name, const std::string& contents) const {
    create_directories((path_ / name).parent_path());
    std::ofstream(path_ / name, std::ios::binary) << contents;
    return path_ / name;
}

std::string Scratch::get(const std::filesystem::path& name) const {
    std::ostringstream contents;
    contents << std::ifstream(path_ / name, std::ios::binary).rdbuf();
    return contents.str();
}

void Scratch::ffmpeg(const std::string& arguments) const {
    const std::string command = fmt::format("cd '{}' && ffmpeg -nostdin -v error -y {}", path_.string(), arguments);
    if (std::system(command.c_str()) != 0) throw std::runtime_error("failed: " + command);
}

std::string error_of(const std::function<void()>& work) {
    try {
        work();
    } catch (const Error& error) {
        return error.what();
    }
    return "no error";
}

testing::AssertionResult has_text(const std::string& text, const std::string& part) {
    if (text.find(part) != std::string::npos) return testing::AssertionSuccess();
    return testing::AssertionFailure() << '"' << part << "\" is not in:\n" << text;
}

}  // namespace vs::test
