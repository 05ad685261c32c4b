#pragma once

#include <functional>

#include "app/window/editing/history.hpp"

namespace vs {

class FileDialog;
class Forms;
class Notices;
class Player;
class SceneEditor;
struct Preferences;

/// Opens and saves the editor's document, and sees to it that no change is lost unasked.
class SceneFiles {
public:
    SceneFiles(SceneEditor& editor, Player& player, Preferences& preferences, FileDialog& dialog, Forms& forms,
               Notices& notices)
        : editor_(editor),
          player_(player),
          preferences_(preferences),
          dialog_(dialog),
          forms_(forms),
          notices_(notices) {}

    /// What would be cut short by leaving the scene.
    struct Ongoing {
        std::function<std::string()> describe;  ///< Empty for nothing that needs a question.
        std::function<void()> stop;
    };
    void mind(Ongoing ongoing) { ongoing_ = std::move(ongoing); }

    /// Where file dialogs start.
    [[nodiscard]] Path folder() const;
    /// For the names of exports.
    [[nodiscard]] std::string stem() const;
    [[nodiscard]] bool is_modified() const;

    void start_new(Scene first);
    /// A scene or a store; empty is the demo. Offers to leave out the sources that are not there.
    void open(const Path& file);
    void ask_to_open(bool for_store = false);
    /// Asks for a name if there is none or `rename` is set. Asks too before it replaces what another program has
    /// written since. `then` runs if the scene was saved.
    void save(bool rename, const std::function<void()>& then = {});
    /// They replace those of the cameras that the file names. Throws an Error.
    void load_landmarks(const Path& file);
    void quit();
    [[nodiscard]] bool has_quit() const { return has_quit_; }

    /// Once the editor has a scene that has just been opened.
    void take_opened();
    /// Whether it is asking what becomes of unsaved changes.
    [[nodiscard]] bool is_asking() const { return static_cast<bool>(after_leaving_); }
    void draw_question();

private:
    /// Runs `work` now, or after the questions about what is going on and about unsaved changes.
    void leave_scene(const char* verb, std::function<void()> work);
    void open_checked(const Path& file);
    void write_scene(const Path& file, const std::function<void()>& then);
    // Those in the file beside the scene's.
    void open_own_landmarks();
    void save_own_landmarks(const Document& saving);

    SceneEditor& editor_;
    Player& player_;
    Preferences& preferences_;
    FileDialog& dialog_;
    Forms& forms_;
    Notices& notices_;
    Document saved_;
    Path landmarks_file_;
    std::function<void()> after_leaving_;
    Ongoing ongoing_;
    bool is_in_store_ = false;  ///< The scene is a store's, and has no file of its own yet.
    bool has_quit_ = false;
};

}  // namespace vs
