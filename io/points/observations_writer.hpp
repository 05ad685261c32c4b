#pragma once

#include "core/results/moment.hpp"
#include "io/export/outputs.hpp"
#include "io/export/text/text_output.hpp"
#include "scene/scene.hpp"

namespace vs {

/// Writes a folder with a table of points for each camera, its mask, and a scene that reads them.
class ObservationsWriter {
public:
    struct Options {
        bool is_live = false;  ///< As open_text_output() takes it.
        bool has_utc = false;
        Warn tell;
    };

    /// What it would write. Throws an Error if observations cannot stand for this scene's footage.
    static std::vector<std::pair<Path, Output>> files_for(const Scene& scene, const Path& folder);

    /// The scene must have its masks open. Throws an Error at once if the folder cannot be written.
    ObservationsWriter(const Scene& scene, const Path& folder, Options options);

    /// A live run writes in place, so it begins by setting an earlier one's files aside.
    void make_room();
    /// Every moment of the run, in order.
    void add(const Moment& moment);
    /// For a live run. It leaves a folder that opens, with every row so far.
    void flush();
    void commit();

private:
    /// Goes again if it was made here and nothing was written.
    struct Folder {
        Path made;

        explicit Folder(const Path& path);
        ~Folder();
        Folder(const Folder&) = delete;
        Folder& operator=(const Folder&) = delete;
    };
    struct Sheet {
        std::unique_ptr<TextOutput> output;
        glm::ivec2 size{0};  ///< Of its first frame. All its points are given for that.
        double last_s = -INFINITY;
    };

    void begin(std::size_t camera, const Moment& moment);
    void add_frame(std::size_t camera, const Moment& moment, double time_s);
    void write_masks() const;

    Options options_;
    Folder folder_;
    Scene replay_;
    std::vector<Sheet> sheets_;
    bool is_scene_written_ = false;
};

}  // namespace vs
