// Volumes in files, in the window.
#pragma once

#include "app/window/panels/panels.hpp"

namespace vs::panels {

/// The File menu's items for opening and exporting one.
void volume_file_items(Workspace& work);
/// Among the sources.
void stored_volume_entry(const SceneEditor& editor);
/// In place of the size, which is the file's.
void stored_volume_rows(SceneEditor& editor);

}  // namespace vs::panels
