// The report as Chromium shows and prints it, and a review's words in maps.
#include "engine/tools/report.hpp"

#include <random>
#include <sstream>

#include <fmt/format.h>

#include "bench/store/store_bench.hpp"
#include "core/base/error.hpp"
#include "engine/tools/export_store.hpp"
#include "io/export/markup.hpp"
#include "store/reviews.hpp"
#include "tests/store/flights.hpp"
#include "tests/support/process.hpp"

namespace vs::test {
namespace {

const std::string hostile = "</title><b id=x>\"'&amp; {{tracks}} $[name] ]]> 北";
/// 2030-01-01 21:30:00 UTC.
constexpr double evening_s = 1'893'533'400;

class Report : public WithStore {
protected:
    void SetUp() override {
        static const bool has_tools =
            Process({"sh", "-c", "command -v chromium && command -v pdftotext"}).finish().status == 0;
        if (!has_tools) GTEST_SKIP() << "needs chromium and poppler-utils";
    }

    /// Three hours. Tracks 1 and 2 pass the zone in the first, 3 misses it by 15 m in the second, and 4 is rejected.
    void watch_a_night() {
        Scene scene = parse_scene("format = 2\nsite.origin = [52, 9, 60]\n", file, {}, IfEmpty::allow);
        scene.zones = {{hostile, {0, 0, 30}, 5}};
        writer->begin_live();
        Batch batch = batch_of({{1, 0, 40}, {2, 0, 40, 3}, {3, 0, 40, 20}, {4, 0, 40}});
        for (StoredPoint& stored : batch.points) {
            stored.point.time_s += stored.point.id == 3 ? 2000 : 0;
            stored.point.span_m = stored.point.id == 1 ? 0.3F : 0;
            stored.utc_zero_s = evening_s;
        }
        for (Crop& crop : batch.crops) crop.pixels.fill(static_cast<std::uint8_t>(50 * crop.id));
        batch.setups = {{0, "scene", std::make_shared<Scene>(scene), true, {}, evening_s}};
        batch.effort = {{0, 3600, 3, 0, true},
                        {3600, 5400, 2, 0, true},
                        {5400, 6000, 1, 2, false},
                        {6000, 6300, 1, 0, false},
                        {7200, 10'800, 3, 0, true}};
        writer->write(batch);
        Reviews reviews(store);
        reviews.judge(4, Judgement::rejected);
        reviews.judge(1, Judgement::kept);
        reviews.label(1, hostile);
        reviews.annotate(1, "one\n" + hostile);
    }

    /// It can reach no host and no service.
    [[nodiscard]] Outcome chromium(const Words& more) const {
        Words words{"chromium",
                    "--headless",
                    "--no-sandbox",
                    "--disable-gpu",
                    "--disable-background-networking",
                    "--disable-component-update",
                    "--no-proxy-server",
                    "--host-resolver-rules=MAP * ~NOTFOUND",
                    "--user-data-dir=" + (folder / "profile").string()};
        words.insert(words.end(), more.begin(), more.end());
        return Process(words, {{"HOME=" + folder.path().string(),
                                "DBUS_SYSTEM_BUS_ADDRESS=disabled:", "DBUS_SESSION_BUS_ADDRESS=disabled:"}})
            .finish();
    }

    /// The value of each expression, in a page that has the report in a frame.
    [[nodiscard]] Words ask(const Words& expressions) const {
        std::string script = R"(<meta charset=utf-8><iframe src=r.html width=900 height=600></iframe><script>
            onload = () => {
                const page = frames[0].document, all = query => [...page.querySelectorAll(query)];
                const texts = query => all(query).map(one => one.textContent).join('|');
                const grey = image => {
                    const canvas = document.createElement('canvas').getContext('2d');
                    canvas.drawImage(image, 0, 0);
                    return canvas.getImageData(5, 5, 1, 1).data[0];
                };
                const bytes = value => [...new TextEncoder().encode(value)].join(' ');
                document.body.textContent = 'answers:' + [)";
        for (const std::string& expression : expressions) script += expression + ",";
        const Path asking = folder.put("ask.html", script + "].map(bytes).join(',') + ';'; };</script>");
        const Outcome outcome = chromium({"--allow-file-access-from-files", "--dump-dom", "file://" + asking.string()});
        const std::size_t start = outcome.out.find("<body>answers:");
        if (start == std::string::npos) throw std::runtime_error("no answer: " + outcome.out + outcome.err);
        Words answers(1);
        std::istringstream numbers(outcome.out.substr(outcome.out.find(':', start) + 1));
        for (int letter = 0; (numbers >> std::ws).peek() != ';';) {
            if (numbers.peek() == ',') {
                numbers.get();
                answers.emplace_back();
            } else if (numbers >> letter) {
                answers.back() += static_cast<char>(letter);
            } else {
                break;
            }
        }
        return answers;
    }

    /// Each pair is an expression and its value.
    void expect(const std::vector<std::pair<std::string, std::string>>& pairs) const {
        Words expressions;
        for (const auto& [expression, value] : pairs) expressions.push_back(expression);
        const Words answers = ask(expressions);
        ASSERT_EQ(answers.size(), pairs.size());
        for (std::size_t at = 0; at < pairs.size(); ++at) EXPECT_EQ(answers[at], pairs[at].second) << pairs[at].first;
    }

    Path page = folder / "r.html";
};

TEST_F(Report, ANightHasItsFiguresAndItsWordsStayText) {
    watch_a_night();
    const Outcome outcome = run_voxelscope({"report", file, "-o", page, "--title", hostile, "--utc-offset", "2"});
    ASSERT_EQ(outcome.status, 0) << outcome;
    EXPECT_TRUE(has_text(outcome.err, "3 tracks, and 1 rejected left out"));
    expect({
        {"page.title + texts('h1, .label, .note')", fmt::format("{0}{0}|{0}|one\n{0}", hostile)},
        {"texts('#map .name')", hostile + "|" + hostile},
        {"all('#x, script, link, .caution, #track-4').length", "0"},
        {"all('[src], [href]').every(one => /^(#|data:)/.test(one.getAttribute('src') ?? one.getAttribute('href')))",
         "true"},
        {"all('[href]').every(one => page.querySelector(one.getAttribute('href')))", "true"},
        {"texts('.totals b')", "3|2 h 30 min|1|2|1"},
        {"texts('#effort table:first-of-type td:nth-child(3)')",
         "2 h 00 min|30 min 00 s|10 min 00 s|5 min 00 s|15 min 00 s"},
        {"texts('#counts td')",
         "2030-01-01 23:00|2|30 min 00 s|4.0|2030-01-02 00:00|1|1 h 00 min|1.0|"
         "2030-01-02 01:00|0|30 min 00 s|0|2030-01-02 02:00|0|30 min 00 s|0"},
        {"texts('#flights .bar')",
         "30 to 30.5 m: 3 tracks|30 to 30.5 m: 100 %|10 to 10.1 m/s: 3 tracks|towards 90°: 3 tracks|"
         "0.3 to 0.305 m: 1 track"},
        {"texts('#zones table:first-of-type td')", hostile + "|2|2|1.8 s|15.0"},
        // Track 1 flies through the middle of the zone for four times its width, and 3 lies four radii to the north.
        {"((zone, one, three) => [one.width / zone.width, (one.y - three.y) / zone.height, (zone.y - one.y) / "
         "zone.height].map(share => share.toFixed(1)))(...['.zone', '[href=\"#track-1\"] path', "
         "'[href=\"#track-3\"] path'].map(query => all('#map ' + query)[0].getBBox()))",
         "4.0,2.0,-0.5"},
        {"all('article img').map(image => image.naturalWidth + ':' + grey(image))", "264:50,264:100,264:150"},
        {"page.documentElement.scrollWidth <= page.documentElement.clientWidth", "true"},
    });

    const Path pdf = folder / "r.pdf";
    ASSERT_EQ(chromium({"--no-pdf-header-footer", "--print-to-pdf=" + pdf.string(), "file://" + page.string()}).status,
              0);
    const std::string printed = Process({"pdftotext", pdf, "-"}).finish().out;
    for (const char* words :
         {"Effort", "Counts by hour", "Directions", "From the side", "Passes", "Track 3", "<b id=x>"})
        EXPECT_TRUE(has_text(printed, words));
    EXPECT_LE(std::ranges::count(printed, '\f'), 6);
}

TEST_F(Report, AnExcerptHasOnlyItsOwnTracksAndEffort) {
    watch_a_night();
    const Outcome outcome =
        run_voxelscope({"report", file, "-o", page, "--from", "2030-01-01T23:00+01:00", "--to", "12600"});
    EXPECT_TRUE(has_text(outcome.err, "1 track\n"));
    expect({{"texts('.totals b')", "1|2 h 00 min|0|1|0"},
            {"texts('#effort table:first-of-type tr:last-child td')", "Not running|2|45 min 00 s|25.0 %"},
            {"texts('#zones table:first-of-type td')", hostile + "|0|0|0 s|15.0"},
            {"texts('#flights figure:nth-child(2) small')", "From all 41 positions."}});
    for (const char* end : {"2030-01-02", "2030-01-02 00:00:00", "2030-01-01T22:00Z"})
        EXPECT_TRUE(has_text(run_voxelscope({"report", file, "-o", page, "--to", end, "--utc-offset", "2"}).err,
                             "2 tracks, and 1"));
    EXPECT_TRUE(has_text(run_voxelscope({"report", file, "-o", page, "--from", "20000"}).err, "nothing of the time"));
    EXPECT_EQ(run_voxelscope({"report", file, "-o", page, "--from", "dusk"}).status, 2);
}

TEST_F(Report, AFilteredOneSaysSoAndNamesTheCamerasOfItsTracksTime) {
    watch_a_night();
    // The first camera was removed during the night.
    for (const auto& [time_s, names] : {std::pair(0.0, Words{"early", "late"}), {1000.0, Words{"late"}}}) {
        auto scene = std::make_shared<Scene>();
        RigState rig;
        for (const std::string& name : names) scene->cameras.push_back({name});
        rig.cameras.resize(names.size());
        rig.clocks.resize(names.size());
        writer->write({.setups = {{time_s, "edit", scene, false, rig}}});
    }
    EXPECT_EQ(store.camera_names(2000), Words{"late"});
    write_report(store, page, {.filter = {.speed = {5, INFINITY}, .zone = hostile, .verdict = Judgement::kept}}, {});
    expect({{"texts('.totals b').replace(/\\|.*min/, '')", "1|1|0|1"},
            {"texts('.caution')",
             "The report is filtered. It has only the tracks with a mean speed of at least 5 m/s; "
             "a pass through the zone " +
                 hostile + "; the verdict kept."},
            {"texts('#flights figure:nth-child(2) small')", "From all 41 positions."},
            {"texts('.films bdi')", "early"}});
}

TEST_F(Report, APartialAnalysisSaysSoEvenWithoutTracks) {
    writer->begin({.footage = {"a"}, .expected_end_s = 100, .period_s = 0.1});
    writer->write({.effort = {{0, 21, 2, 0, true}}});
    const Outcome outcome = run_voxelscope({"report", file, "-o", page});
    EXPECT_TRUE(has_text(outcome.err, "warning: only part of the footage was analysed"));
    expect({{"texts('.caution')", "Note that only part of the footage was analysed: 21.0 s of 100.0 s."},
            {"texts('#effort table:last-of-type td')", "Not analysed|0:00:21.0|0:01:40.0|1 min 19 s"},
            {"texts('#tracks p')", "There are no tracks."}});
}

TEST_F(Report, ManyTracksAreAllCountedButNotAllListed) {
    bench::make_store(folder / "large.db", 1500);
    TrackStore large(folder / "large.db");
    Reviews(large).label(1499, "late");
    large.database().run("UPDATE track SET speed = 3000 WHERE id = 7");
    write_report(large, page, {.most_filmed = 20}, {});
    expect({{"all('.totals b')[0].textContent", "1,500"},
            {"all('#counts td:nth-child(2)').reduce((sum, cell) => sum + +cell.textContent, 0)", "1500"},
            {"[all('article').length, all('#tracks tbody tr').length, all('#map .flight').length]", "20,1000,0"},
            {"all('#map path.level0').map(area => area.getBBox().width > 100)", "true,true"},
            {"texts('#flights figure:nth-child(3) small').split('to ')[1]", "3,000. The chart leaves out 1 stray. "},
            {"all('#flights figure:nth-child(3) .bar').length > 10", "true"},
            {"texts('article#track-1499 .label')", "late"},
            {"all('[href]').every(one => page.querySelector(one.getAttribute('href')))", "true"}});
}

using ReportFile = WithStore;

TEST_F(ReportFile, ItReplacesOnlyAReportAndAnInterruptedOneNothing) {
    const Path page = folder.put("r.html", "<p>mine</p>");
    EXPECT_TRUE(has_text(run_voxelscope({"report", file, "-o", page}).err, "is kept as"));
    EXPECT_EQ(folder.get("r.1.html"), "<p>mine</p>");
    analyse({{1, 0, 40}});
    EXPECT_EQ(run_voxelscope({"report", file, "-o", page}).status, 0);
    EXPECT_FALSE(exists(folder / "r.2.html"));
    const std::string whole = folder.get("r.html");
    EXPECT_EQ(error_of([&] { write_report(store, page, {"other"}, {}, [](double) { throw Error("enough"); }); }),
              "enough");
    EXPECT_EQ(folder.get("r.html"), whole);
    EXPECT_TRUE(has_text(run_voxelscope({"report", file, "-o", file}).err, "it is the store"));
    EXPECT_TRUE(has_text(run_voxelscope({"report", file, "-o", folder / "r.pdf"}).err, "name it .html"));
    EXPECT_TRUE(has_text(run_voxelscope({"report", page, "-o", folder / "s.html"}).err, "not a store"));
}

TEST_F(Report, MapsHaveLabelsAndNotesAsText) {
    watch_a_night();
    for (const char* name : {"t.kml", "t.geojson"}) {
        export_tracks(store, folder / name, {}, {});
        const Outcome read = Process({"ogrinfo", "-al", "-q", folder / name}).finish();
        EXPECT_TRUE(has_text(read.out, "label (String) = " + hostile + "\n")) << read;
        EXPECT_TRUE(has_text(read.out, "note (String) = one\n" + hostile + "\n"));
        export_tracks(store, folder / name, {}, [](const std::string& line) { ADD_FAILURE() << line; });
    }
    // What a balloon would take for HTML is escaped twice.
    EXPECT_TRUE(has_text(folder.get("t.kml"), "&#38;#60;b id=x&#38;#62;"));
}

TEST(Markup, AnyBytesBecomeTextThatXmlCanHold) {
    EXPECT_EQ(markup_text(std::string("a\0<\xFF\xED\xA0\x80é", 9)), "a\uFFFD&#60;\uFFFD\uFFFD\uFFFD\uFFFDé");
    std::mt19937 random(1);
    std::string bytes(100'000, '\0');
    for (char& byte : bytes) byte = static_cast<char>(random());
    const Scratch folder;
    const Path file = folder.put("a.xml", fmt::format("<a b='{0}' c=\"{0}\">{0}</a>", markup_text(bytes)));
    const Outcome parsed =
        Process({"python3", "-c", "import sys, xml.etree.ElementTree as x; print(len(x.parse(sys.argv[1]).getroot()))",
                 file})
            .finish();
    EXPECT_EQ(parsed.out, "0\n") << parsed;
}

}  // namespace
}  // namespace vs::test
