// Drops files on the voxelscope window of $DISPLAY as a file manager does, by the XDND protocol.
//
// usage: drop_files ABSOLUTE-PATH...
#include <X11/Xlib.h>

#include <array>
#include <cctype>
#include <cstdio>
#include <span>
#include <string>

namespace {

std::string uri_list(std::span<char*> paths) {
    constexpr const char* digits = "0123456789ABCDEF";
    std::string list;
    for (const std::string path : paths) {
        list += "file://";
        for (const unsigned char letter : path) {
            const bool is_plain = std::isalnum(letter) != 0 || letter == '/' || letter == '.';
            list += is_plain ? std::string(1, letter) : std::string{'%', digits[letter / 16], digits[letter % 16]};
        }
        list += "\r\n";
    }
    return list;
}

/// Without a window manager, it is a child of the root.
Window find_target(Display* display) {
    Window ignored = 0;
    Window* children = nullptr;
    unsigned count = 0;
    XQueryTree(display, DefaultRootWindow(display), &ignored, &ignored, &children, &count);
    Window target = 0;
    for (const Window child : std::span(children, count)) {
        char* name = nullptr;
        if (XFetchName(display, child, &name) != 0 && std::string(name).ends_with("voxelscope")) target = child;
        XFree(name);
    }
    XFree(children);
    return target;
}

}  // namespace

int main(int count, char** words) {
    Display* display = XOpenDisplay(nullptr);
    const Window target = display != nullptr ? find_target(display) : 0;
    if (target == 0) {
        std::fputs("drop_files: there is no voxelscope window\n", stderr);
        return 1;
    }
    const auto atom = [&](const char* name) { return static_cast<long>(XInternAtom(display, name, False)); };
    const Window source = XCreateSimpleWindow(display, DefaultRootWindow(display), 0, 0, 1, 1, 0, 0, 0);
    const auto send = [&](const char* type, std::array<long, 4> data) {
        XEvent event{.xclient = {.type = ClientMessage, .window = target, .format = 32}};
        event.xclient.message_type = atom(type);
        event.xclient.data.l[0] = static_cast<long>(source);
        std::copy(data.begin(), data.end(), event.xclient.data.l + 1);
        XSendEvent(display, target, False, NoEventMask, &event);
    };
    XSetSelectionOwner(display, atom("XdndSelection"), source, CurrentTime);
    send("XdndEnter", {5L << 24, atom("text/uri-list")});
    send("XdndPosition", {0, 400L << 16 | 300, CurrentTime, atom("XdndActionCopy")});
    const std::string list = uri_list({words + 1, words + count});
    for (XEvent event; XNextEvent(display, &event) == 0;) {
        if (event.type == SelectionRequest) {
            const XSelectionRequestEvent asked = event.xselectionrequest;
            XChangeProperty(display, asked.requestor, asked.property, asked.target, 8, PropModeReplace,
                            reinterpret_cast<const unsigned char*>(list.data()), static_cast<int>(list.size()));
            XEvent reply{.xselection = {SelectionNotify, 0, True, display, asked.requestor, asked.selection,
                                        asked.target, asked.property, asked.time}};
            XSendEvent(display, asked.requestor, False, NoEventMask, &reply);
        } else if (event.type == ClientMessage && static_cast<long>(event.xclient.message_type) == atom("XdndStatus")) {
            send("XdndDrop", {0, CurrentTime});
        } else if (event.type == ClientMessage) {
            break;  // XdndFinished
        }
    }
    XCloseDisplay(display);
    return 0;
}
