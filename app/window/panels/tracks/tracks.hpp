// The parts of the tab Tracks. Each draws into the current ImGui window.
#pragma once

#include "app/window/controls/widgets.hpp"
#include "app/window/workspace.hpp"

namespace vs::panels {

void track_table(Workspace& work, float height);
/// The button, and the form that it opens.
void track_filter(TrackList& list);
void zone_rows(Workspace& work);

// For the selected track.
void track_details(Workspace& work);
void review_buttons(Workspace& work);
void film_strips(Workspace& work);
// These open a form.
void ask_for_label(Workspace& work);
void ask_for_note(Workspace& work);
void ask_to_join(Workspace& work);

}  // namespace vs::panels
