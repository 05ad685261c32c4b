#include <fcntl.h>

#include <array>

#include <glm/common.hpp>

#include "core/base/error.hpp"
#include "io/cloud/cloud.hpp"
#include "io/cloud/formats.hpp"

namespace vs {
namespace {

/// Up to here, a float is within an eighth of a millimetre of any coordinate.
constexpr double farthest_float_m = 4096;

/// The points of a file, and how they are made from fused ones.
struct FileLayout {
    CloudLayout layout;
    std::vector<FieldCopy> copies;

    void add(const CloudField& field, std::string name, Scalar type) {
        layout.add(std::move(name), type);
        copies.push_back({field.slot, layout.fields.back().slot});
    }
};

FileLayout layout_for(const CloudLayout& fused, bool is_pcd, Scalar position) {
    FileLayout file;
    for (const CloudField& field : fused.fields) {
        const std::string& name = field.name;
        const Scalar type = field.slot.type;
        if (name == "x" || name == "y" || name == "z") {
            file.add(field, name, position);
        } else if (is_pcd && name == "red") {
            auto offset = static_cast<std::uint16_t>(file.layout.stride);
            file.layout.add("rgb", Scalar::f32);
            for (const char* part : {"blue", "green", "red"})
                file.copies.push_back({fused.find(part)->slot, {offset++, Scalar::u8}});
        } else if (is_pcd) {
            if (name != "green" && name != "blue") file.add(field, name, type);
        } else {
            const bool is_normal = name == "normal_x" || name == "normal_y" || name == "normal_z";
            file.add(field, is_normal ? std::string{'n', name.back()} : name, bytes_of(type) == 8 ? Scalar::f64 : type);
        }
    }
    return file;
}

std::string ply_header(const CloudLayout& layout, std::uint64_t count) {
    constexpr std::array types{"char", "uchar", "short", "ushort", "int", "uint", "", "", "float", "double"};
    std::string header = fmt::format("ply\nformat binary_little_endian 1.0\nelement vertex {}\n", count);
    for (const CloudField& field : layout.fields)
        header += fmt::format("property {} {}\n", types.at(static_cast<std::size_t>(field.slot.type)), field.name);
    return header + "end_header\n";
}

std::string pcd_header(const CloudLayout& layout, std::uint64_t count) {
    constexpr std::string_view letters = "IUIUIUIUFF";
    std::array<std::string, 4> lines;
    for (const CloudField& field : layout.fields) {
        lines[0] += " " + field.name;
        lines[1] += fmt::format(" {}", bytes_of(field.slot.type));
        lines[2] += {' ', letters.at(static_cast<std::size_t>(field.slot.type))};
        lines[3] += " 1";
    }
    return fmt::format(
        "# .PCD v0.7 - Point Cloud Data file format\nVERSION 0.7\nFIELDS{0}\nSIZE{1}\nTYPE{2}\nCOUNT{3}\n"
        "WIDTH {4}\nHEIGHT 1\nVIEWPOINT 0 0 0 1 0 0 0\nPOINTS {4}\nDATA binary\n",
        lines[0], lines[1], lines[2], lines[3], count);
}

bool names_pcd(const Path& file) {
    const std::string extension = extension_of(file);
    if (extension != ".pcd" && extension != ".ply")
        throw Error("cannot write {}: a cloud's name must end in .ply or .pcd", file.string());
    return extension == ".pcd";
}

}  // namespace

CloudWriter::CloudWriter(const Path& file) : path_(file), is_pcd_(names_pcd(file)), file_(file) {
    // Beside the result, where there is room for it. Not every file system has nameless files.
    const int descriptor = open(absolute(file).parent_path().c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
    spool_ = {descriptor >= 0 ? fdopen(descriptor, "w+b") : std::tmpfile(),
              [](std::FILE* spool) { return std::fclose(spool); }};
    if (!spool_) fail();
}

void CloudWriter::fail() const {
    throw Error("cannot write {}: {}", path_.string(), describe_errno(errno));
}

void CloudWriter::add(const Cloud& cloud) {
    layout_ = cloud.layout;
    for (std::size_t index = 0; index < cloud.count; ++index) {
        const auto at = load_as<glm::dvec3>(cloud.point(index));
        bounds_ = {glm::min(bounds_.low, at), glm::max(bounds_.high, at)};
        sum_ += at;
    }
    count_ += cloud.count;
    if (std::fwrite(cloud.bytes.data(), 1, cloud.bytes.size(), spool_.get()) != cloud.bytes.size()) fail();
}

void CloudWriter::commit() {
    const Box floats{glm::dvec3(-farthest_float_m), glm::dvec3(farthest_float_m)};
    const bool fits = count_ == 0 || (floats.contains(bounds_.low) && floats.contains(bounds_.high));
    const auto [layout, copies] = layout_for(layout_, is_pcd_, fits ? Scalar::f32 : Scalar::f64);
    file_.write(is_pcd_ ? pcd_header(layout, count_) : ply_header(layout, count_));

    constexpr std::size_t batch = 1U << 14U;
    const auto from_stride = static_cast<std::size_t>(layout_.stride);
    const auto to_stride = static_cast<std::size_t>(layout.stride);
    std::vector<std::uint8_t> from(batch * from_stride);
    std::vector<std::uint8_t> to(batch * to_stride);
    if (std::fseek(spool_.get(), 0, SEEK_SET) != 0) fail();
    for (std::uint64_t done = 0; done < count_; done += batch) {
        const std::size_t count = std::min(batch, count_ - done);
        if (std::fread(from.data(), from_stride, count, spool_.get()) != count) fail();
        for (std::size_t index = 0; index < count; ++index) {
            for (const FieldCopy& copy : copies) copy_field(copy, &from[index * from_stride], &to[index * to_stride]);
        }
        file_.write(std::as_bytes(std::span(to).first(count * to_stride)));
    }
    file_.commit();
}

}  // namespace vs
