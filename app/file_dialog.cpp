#include "app/file_dialog.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <utility>

#include <imgui.h>
#include <imgui_stdlib.h>

#include "app/widgets.hpp"

namespace vs {

FileDialog::~FileDialog() {
    if (child_ == 0) return;
    kill(child_, SIGTERM);
    waitpid(child_, nullptr, 0);
    close(pipe_);
}

void FileDialog::ask(Question question) {
    if (is_open()) return;
    question_ = std::move(question);
    typed_ = question_.suggestion.string();
    std::vector<std::string> words{"zenity",
                                   "--file-selection",
                                   "--title=" + question_.title,
                                   "--filename=" + typed_,
                                   "--file-filter=*" + question_.extension,
                                   "--file-filter=*"};
    if (question_.saves) words.insert(words.end(), {"--save", "--confirm-overwrite"});
    std::vector<char*> arguments(words.size() + 1);
    std::transform(words.begin(), words.end(), arguments.begin(), [](std::string& word) { return word.data(); });

    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC | O_NONBLOCK) != 0) return;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    if (posix_spawnp(&child_, arguments[0], &actions, nullptr, arguments.data(), environ) != 0) child_ = 0;
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    pipe_ = ends[0];
    if (child_ == 0) close(pipe_);
}

void FileDialog::update() {
    if (is_open()) child_ != 0 ? poll_child() : draw_fallback();
}

void FileDialog::poll_child() {
    int status = 0;
    if (waitpid(child_, &status, WNOHANG) == 0) return;
    child_ = 0;
    std::string path(8192, '\0');
    path.resize(static_cast<std::size_t>(std::max<ssize_t>(read(pipe_, path.data(), path.size()), 0)));
    close(pipe_);
    if (path.ends_with('\n')) path.pop_back();
    // 1 is Cancel. After any other failure the question stays open, and is asked in the window.
    if (WIFEXITED(status) && WEXITSTATUS(status) <= 1) finish(path);
}

void FileDialog::draw_fallback() {
    const char* title = question_.title.c_str();
    if (!ImGui::IsPopupOpen(title)) ImGui::OpenPopup(title);
    ImGui::SetNextWindowPos(ImGui::GetIO().DisplaySize / 2, ImGuiCond_Always, {0.5F, 0.5F});
    if (!ImGui::BeginPopupModal(title, nullptr, ImGuiWindowFlags_AlwaysAutoResize)) return;
    if (ImGui::IsWindowAppearing()) ImGui::SetKeyboardFocusHere();
    ImGui::SetNextItemWidth(ui::px(520));
    bool accepted =
        ImGui::InputText("##path", &typed_, ImGuiInputTextFlags_EnterReturnsTrue | ImGuiInputTextFlags_AutoSelectAll);
    std::error_code ignored;
    const bool replaces = question_.saves && is_regular_file(Path(typed_), ignored);
    ui::text(
        replaces ? "This file exists, and will be replaced." : "Type a path. Installing zenity gives a file browser.",
        replaces ? theme::caution : theme::muted);
    accepted = ImGui::Button(question_.saves ? "Save" : "Open") || accepted;
    ImGui::SameLine();
    const bool cancelled = ImGui::Button("Cancel") || ImGui::IsKeyPressed(ImGuiKey_Escape);
    if (accepted || cancelled) ImGui::CloseCurrentPopup();
    ImGui::EndPopup();
    if (accepted || cancelled) finish(accepted ? typed_ : "");
}

void FileDialog::finish(const std::string& path) {
    const Question question = std::exchange(question_, {});
    if (path.empty()) return;
    // The user has not agreed to replace a file with the longer name.
    std::error_code ignored;
    const Path completed = path + question.extension;
    question.answer(question.saves && !Path(path).has_extension() && !exists(completed, ignored) ? completed
                                                                                                 : Path(path));
}

}  // namespace vs
