#include "app/window/controls/forms.hpp"

#include <utility>

#include "app/window/controls/widgets.hpp"

namespace vs {

void Forms::ask(Form form) {
    open_ = std::move(form);
}

void Forms::draw() {
    if (!open_ || !ui::begin_form(open_->title.c_str(), true, open_->width)) return;
    // Taken out, as its answer may open the next form.
    std::optional<Form> form = std::exchange(open_, std::nullopt);
    if (form->draw()) {
        ImGui::CloseCurrentPopup();
    } else {
        open_ = std::move(form);
    }
    ImGui::EndPopup();
}

}  // namespace vs
