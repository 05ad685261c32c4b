#pragma once

#include <sys/types.h>

#include <functional>

#include "core/base/files.hpp"

namespace vs {

/// `path`, with `extension` after it unless it has one. The end of "flight 2.5" is none.
Path with_extension(const Path& path, const std::string& extension);

/// Asks for a path with the desktop's dialog (zenity), or in the window where that is missing. Never blocks.
class FileDialog {
public:
    /// With `files`, the answer is called for each.
    enum class Choice : std::uint8_t { file, files, folder };

    struct Question {
        std::string title;
        Path suggestion;
        std::string extension;  ///< With the dot; empty for any.
        bool saves = false;
        std::function<void(const Path&)> answer;
        Choice choice = Choice::file;
    };

    FileDialog() = default;
    ~FileDialog();
    FileDialog(const FileDialog&) = delete;
    FileDialog& operator=(const FileDialog&) = delete;

    /// Does nothing while a question is open.
    void ask(Question question);
    /// Closes the question without an answer.
    void cancel();
    /// Once a frame. Calls the answer when there is one.
    void update();
    [[nodiscard]] bool is_open() const { return static_cast<bool>(question_.answer); }

private:
    void poll_child();
    void draw_fallback();
    /// Empty cancels.
    void finish(const std::string& path);

    Question question_;
    pid_t child_ = 0;
    int pipe_ = -1;
    std::string typed_;
};

}  // namespace vs
