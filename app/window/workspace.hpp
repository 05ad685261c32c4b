#pragma once

namespace vs {

class AlignmentState;
class Analyser;
class CameraPictures;
class Exports;
class FileDialog;
class Forms;
class Notices;
class Overview;
class Planner;
class Player;
class PlayerState;
class Projector;
class Reviewer;
class SceneEditor;
class SceneFiles;
class Selection;
class TimelineState;
class TrackList;
class ViewState;
class ZoneEditor;
struct Preferences;

/// The parts of the window's state, which Viewer owns. A function that needs few of them takes just those. One that
/// needs more takes this, and reaches only the parts whose headers its file includes.
struct Workspace {
    Player& player;
    const PlayerState& latest;
    CameraPictures& pictures;
    SceneEditor& editor;
    SceneFiles& files;
    ViewState& view;
    Planner& planner;
    AlignmentState& alignment;
    Exports& exports;
    FileDialog& dialog;
    Forms& forms;
    Notices& notices;
    Preferences& preferences;
    TrackList& list;
    Selection& selection;
    Reviewer& reviewer;
    Analyser& analyser;
    Overview& overview;
    Projector& projector;
    ZoneEditor& zones;
    TimelineState& timeline;
};

}  // namespace vs
