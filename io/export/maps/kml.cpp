// KML 2.2, whose altitudes are above the EGM96 geoid.
#include <array>

#include <fmt/ranges.h>

#include "core/base/text.hpp"
#include "io/export/maps/map.hpp"
#include "io/export/markup.hpp"

namespace vs {
namespace {

constexpr const char* head = R"(<?xml version="1.0" encoding="UTF-8"?>
<kml xmlns="http://www.opengis.net/kml/2.2">
<Document>
<name>Tracks</name>
<Schema name="track" id="track">
<SimpleField name="track" type="int"/>
<SimpleField name="start_s" type="double"/>
<SimpleField name="end_s" type="double"/>
<SimpleField name="length" type="double"/>
<SimpleField name="speed" type="double"/>
<SimpleField name="error" type="double"/>
)";
constexpr const char* remark_fields = R"(<SimpleField name="label" type="string"/>
<SimpleField name="note" type="string"/>
)";

/// Opacity, blue, green and red. They stand out against aerial pictures.
constexpr std::array colours{"ff00d7ff", "ffffe500", "ffff50ff", "ff2080ff", "ff60ff80", "ffffffff"};

/// Nothing for an empty text.
std::string field(const char* name, const std::string& text) {
    return text.empty() ? "" : fmt::format("<SimpleData name=\"{}\">{}</SimpleData>\n", name, markup_text(text));
}

/// A balloon takes a field's text for HTML. So it shows this in their place, where the text is escaped once more.
std::string description(const MapLine& line, const Remark& remark) {
    if (remark.label.empty() && remark.note.empty()) return {};
    const std::string html = fmt::format("<p><b>Track {}</b> {}</p><p>{}</p><p>{:.1f} m at {:.1f} m/s</p>", line.id,
                                         markup_text(remark.label), replaced(markup_text(remark.note), "\n", "<br>"),
                                         line.length_m, line.speed);
    return fmt::format("<description>{}</description>\n", markup_text(html));
}

std::string placemark(const MapLine& line, const Remark& remark) {
    const std::string described = description(line, remark);
    const char* balloon = described.empty() ? "" : "<BalloonStyle><text>$[description]</text></BalloonStyle>";
    std::vector<std::string> points;
    for (const Geodetic& place : line.places)
        points.push_back(fmt::format("{:.9f},{:.9f},{:.4f}", place.longitude, place.latitude, place.height));
    const std::string span = line.end_utc.empty() ? ""
                                                  : fmt::format("<TimeSpan><begin>{}</begin><end>{}</end></TimeSpan>\n",
                                                                line.start_utc, line.end_utc);
    return fmt::format(R"(<Placemark>
<name>Track {0}</name>
{9}{1}<Style><LineStyle><color>{2}</color><width>3</width></LineStyle>{10}</Style>
<ExtendedData><SchemaData schemaUrl="#track">
<SimpleData name="track">{0}</SimpleData>
<SimpleData name="start_s">{3:.6f}</SimpleData>
<SimpleData name="end_s">{4:.6f}</SimpleData>
<SimpleData name="length">{5:.3f}</SimpleData>
<SimpleData name="speed">{6:.3f}</SimpleData>
<SimpleData name="error">{7:.4f}</SimpleData>
{11}{12}</SchemaData></ExtendedData>
<LineString><altitudeMode>absolute</altitudeMode><coordinates>
{8}
</coordinates></LineString>
</Placemark>
)",
                       line.id, span, colours[static_cast<std::size_t>(line.id) % colours.size()], line.times_s.front(),
                       line.times_s.back(), line.length_m, line.speed, line.error_m, fmt::join(points, "\n"), described,
                       balloon, field("label", remark.label), field("note", remark.note));
}

}  // namespace

MapFormat kml_format(const std::map<int, Remark>& remarks) {
    return {fmt::format("{}{}</Schema>\n", head, remarks.empty() ? "" : remark_fields), "", "</Document>\n</kml>\n",
            [remarks](const MapLine& line) {
                return placemark(line, remarks.contains(line.id) ? remarks.at(line.id) : Remark{});
            }};
}

bool is_kml_of_tracks(std::string_view start) {
    return start.starts_with(head);
}

}  // namespace vs
