// Files that a test makes for itself, and the errors that bad ones give.
#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include <gtest/gtest.h>

namespace vs::test {

/// A new folder, which is removed with all in it.
class Scratch {
public:
    Scratch();
    ~Scratch();
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;

    [[nodiscard]] const std::filesystem::path& path() const { return path_; }
    std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }
    /// Creates the folders on the way.
    std::filesystem::path put(const std::filesystem::path& name, const std::string& contents) const;
    [[nodiscard]] std::string get(const std::filesystem::path& name) const;
    /// Runs the ffmpeg program in the folder, and throws if it fails. A shell splits the arguments.
    void ffmpeg(const std::string& arguments) const;

private:
    std::filesystem::path path_;
};

/// The message of the Error that `work` throws, or "no error".
std::string error_of(const std::function<void()>& work);
testing::AssertionResult has_text(const std::string& text, const std::string& part);

}  // namespace vs::test
