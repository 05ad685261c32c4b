// Undo and redo.
#pragma once

#include <deque>

#include "scene/landmark.hpp"
#include "scene/scene.hpp"

namespace vs {

/// All that the user edits and saves.
struct Document {
    Scene scene;
    std::vector<Landmark> landmarks;
};

/// Such as "moving north". Empty if they differ only in where and how they were written.
std::string describe_change(const Document& before, const Document& after);

class UndoHistory {
public:
    static constexpr std::size_t most_steps = 200;
    static constexpr std::size_t most_mask_bytes = std::size_t{512} << 20U;

    explicit UndoHistory(Document first = {}) : states_{std::move(first)} {}

    /// Makes a step, if `now` differs from the present state.
    void note(Document now);
    /// After a change, an undo or a redo was refused: `actual` stands in for the present state.
    void amend(Document actual);
    /// After the present state was saved, so that every state can be saved to that file.
    void note_saved(const Scene& saved);

    /// What undo() would take back, and redo() do again. Empty for nothing.
    [[nodiscard]] std::string undoable() const;
    [[nodiscard]] std::string redoable() const;
    /// How many steps lead to the present state, with those that are no longer kept.
    [[nodiscard]] std::size_t place() const { return forgotten_ + present_; }
    const Document& undo();
    const Document& redo();

private:
    [[nodiscard]] std::size_t mask_bytes() const;

    std::deque<Document> states_;
    std::size_t present_ = 0, forgotten_ = 0;
};

}  // namespace vs
