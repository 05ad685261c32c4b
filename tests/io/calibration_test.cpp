#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <glm/geometric.hpp>
#include <glm/matrix.hpp>

#include "core/base/text.hpp"
#include "engine/load_scene.hpp"
#include "io/calibration/import.hpp"
#include "io/export/save_scene.hpp"
#include "tests/support/places.hpp"
#include "tests/support/property.hpp"
#include "tests/support/scratch.hpp"

namespace vs::test {
namespace {

using Words = std::vector<std::string>;

glm::dvec2 pixel_of(const SceneCamera& camera, glm::dvec3 point) {
    const Camera placed{camera.pose, make_lens(camera.calibration, nominal_size(camera.calibration))};
    return placed.project(point).value_or(glm::vec2(NAN));
}

std::string matrix(const char* key, const char* data) {
    return fmt::format("{}: !!opencv-matrix\n   rows: 3\n   cols: 3\n   dt: d\n   data: [ {} ]\n", key, data);
}

const char* const k = "500., 0., 320., 0., 510., 240., 0., 0., 1.";
const std::string opencv = "%YAML:1.0\n---\nimage_width: 640\nimage_height: 480\n" + matrix("camera_matrix", k);
const std::string xml = R"(<?xml version="1.0"?><opencv_storage><cameraResolution>640 480</cameraResolution>
<cameraMatrix type_id="opencv-matrix"><rows>3</rows><data>500. 0. 320. 0. 510. 240. 0. 0. 1.</data></cameraMatrix>
<dist_coeffs><data>0.1 0. 0. 0. 0.</data></dist_coeffs></opencv_storage>)";
const std::string anipose = R"([cam_0]
size = [640.0, 480]
matrix = [[500, 0, 320], [0, 510, 240], [0, 0, 1]]
distortions = [0.1, 0, 0, 0]
rotation = [0, 0, 0]
translation = [0, 0, 0]
)";
const std::string nerf =
    R"({"fl_x": 9, "fl_y": 510, "cx": 320.5, "cy": 240.5, "w": 640, "h": 480, "k1": 0.1, "frames": [
{"file_path": "a", "fl_x": 500, "transform_matrix": [[2, 0, 0, 0], [0, -2, 0, 0], [0, 0, -2, 0], [0, 0, 0, 1]]}]})";
const std::string ros_message =
    "header:\n  frame_id: eye\nheight: 480\nwidth: 640\ndistortion_model: \"plumb_bob\"\nD: [0.1, 0, 0, 0, 0]\n"
    "K: [500, 0, 320, 0, 510, 240, 0, 0, 1]\nR: [0, 1, 0, -1, 0, 0, 0, 0, 1]\n---\nheader:\n";

std::string kalibr(const char* name, const char* model, const char* intrinsics, const char* distortion,
                   const char* coefficients) {
    return fmt::format(
        "{}:\n  camera_model: {}\n  intrinsics: [{}]\n  distortion_model: {}\n  distortion_coeffs: [{}]\n"
        "  resolution: [640, 480]\n",
        name, model, intrinsics, distortion, coefficients);
}

std::string braid_camera(const std::string& name, const std::string& rows, const std::string& more = "") {
    return fmt::format(
        "<single_camera_calibration><cam_id>{}</cam_id><calibration_matrix>{}</calibration_matrix>"
        "<resolution>640 480</resolution><non_linear_parameters><fc1>500</fc1><fc2>510</fc2><cc1>320</cc1>"
        "<cc2>240</cc2><k1>0.1</k1><k2>0</k2><p1>0</p1><p2>0</p2><alpha_c>0</alpha_c>{}</non_linear_parameters>"
        "</single_camera_calibration>\n",
        name, rows, more);
}

/// One lens, with k1 = 0.1, as each tool writes it.
const Words spellings{
    opencv + matrix("distortion_coefficients", "0.1, 0., 0., 0., 0."),
    xml,
    anipose,
    nerf,
    "// edited\n{\"camera_model\": \"opencv \", " + nerf.substr(1),
    kalibr("cam0", "pinhole", "500, 510, 320, 240", "radtan", "0.1, 0, 0, 0"),
    "# a comment\n7 OPENCV 640 480 500 510 320.5 240.5 0.1 0 0 0\n",
    ros_message,
    "[cameras.0]\ncam_id = 0\nrotation_count = 1\n" + anipose.substr(anipose.find("size")),
    "<multi_camera_reconstructor>" + braid_camera("a", "500 0 320 0; 0 510 240 0; 0 0 1 0") +
        "</multi_camera_reconstructor>",
    R"({"K": [[500, 0, 321], [0, 510, 241], [0, 0, 1]], "ImageSize": [480, 640], "RadialDistortion": [0.1, 0]})",
    R"({"IntrinsicMatrix": [[500, 0, 0], [0, 510, 0], [321, 241, 1]], "ImageSize": [480, 640],
        "RadialDistortion": [0.1, 0, 0], "TangentialDistortion": [0, 0]})",
    std::string(
        "base: &b\n  camera_model: pinhole\n\t\nlens: &l [500, 510, 320, 240]\ncam0:\n  <<: *b\n  intrinsics: *l\n"
        "  distortion_model: radtan\t# edited\n  distortion_coeffs: [0.1, 0, 0, 0]\n  resolution: [640, 480]\n"),
    opencv + "...\n---\n" + matrix("distortion_coefficients", "0.1, 0., 0., 0., 0."),
    R"({"imageSize": {"height": 480, "width": 640}, // by OpenCV
        "mtx": [[500, 0, 320], [0, 510, 240], [0, 0, 1]], "dist": [[0.1, 0, 0, 0, 0]]})",
};

class Importing : public testing::Test {
protected:
    Import read(const std::string& text, const ImportOptions& options = {}) {
        return import_calibration(scratch.put("any.dat", text), options);
    }
    SceneCamera first(const std::string& text, const ImportOptions& options = {}) {
        return read(text, options).scene.cameras[0];
    }
    std::string notes(const std::string& text) { return fmt::format("{}", fmt::join(read(text).notes, "\n")); }
    std::string fault(const std::string& text) {
        return error_of([&] { read(text); });
    }
    Scratch scratch;
};

TEST_F(Importing, EveryFormatIsKnownByItsContentHoweverItWasSaved) {
    for (const std::string& text : spellings) {
        std::string crlf = "\xEF\xBB\xBF", wide = "\xFF\xFE";
        for (const char letter : text) {
            crlf += letter == '\n' ? "\r\n" : std::string{letter};
            wide += {letter, '\0'};
        }
        for (const std::string& saved : {text, crlf, wide}) {
            const SceneCamera camera = first(saved);
            // The radius squared is 0.25, so the lens magnifies by 1.025.
            EXPECT_LT(glm::distance(pixel_of(camera, {0.8, 0.6, 2}), {320 + 200 * 1.025, 240 + 153 * 1.025}), 1e-3)
                << text;
            EXPECT_EQ(camera.calibration.resolution, glm::ivec2(640, 480)) << text;
        }
    }
}

TEST_F(Importing, EachFormatsFisheyeIsOne) {
    const std::string four = opencv + matrix("distortion_coefficients", "0.1, 0., 0., 0.");
    std::string flagged = nerf;
    flagged.insert(1, R"("is_fisheye": true, )");
    std::vector<SceneCamera> cameras{first(four, {.fisheye = true})};
    for (const std::string& text :
         {four + "fisheye_model: 1\n", four + "distortion_model: equidistant\n", anipose + "fisheye = true\n", flagged,
          kalibr("cam0", "pinhole", "500, 510, 320, 240", "equidistant", "0.1, 0, 0, 0"),
          std::string("1 SIMPLE_RADIAL_FISHEYE 640 480 500 320.5 240.5 0.1")}) {
        cameras.push_back(first(text));
    }
    for (const SceneCamera& camera : cameras)
        EXPECT_NEAR(pixel_of(camera, {std::tan(0.5), 0, 1}).x, 320 + 250 * 1.025, 1e-3) << camera.name;
    EXPECT_TRUE(has_text(read(four).notes[0], "--fisheye"));
}

TEST_F(Importing, OtherLensModelsBecomeTheNearestFisheye) {
    // At 45 degrees, (x, z) is (s, s).
    const double s = std::sqrt(0.5);
    const std::vector<std::pair<std::string, double>> radii{
        {kalibr("cam0", "omni", "1, 300, 300, 320, 240", "none", ""), std::tan(std::atan(1) / 2)},
        {kalibr("cam0", "omni", "1, 300, 300, 320, 240", "radtan", "-0.05, 0, 0, 0"), 0.414214 * (1 - 0.05 * 0.171573)},
        {kalibr("cam0", "ds", "-0.2, 0.6, 300, 300, 320, 240", "none", ""),
         s / (0.6 * std::hypot(s, s - 0.2) + 0.4 * (s - 0.2))},
        {kalibr("cam0", "eucm", "0.6, 1.1, 300, 300, 320, 240", "none", ""), s / (0.6 * std::sqrt(1.05) + 0.4 * s)},
        {kalibr("cam0", "pinhole", "300, 300, 320, 240", "fov", "0.9"), std::atan(2 * std::tan(0.45)) / 0.9},
        {"1 SIMPLE_DIVISION 640 480 300 320.5 240.5 -0.2", (std::sqrt(1.8) - 1) / 0.4},
        {"1 THIN_PRISM_FISHEYE 640 480 300 300 320.5 240.5 0 0 0 0 0.01 0 0 0",
         std::atan(1) + 0.01 * std::pow(std::atan(1), 7)},
    };
    for (const auto& [text, radius] : radii) {
        const Import found = read(text);
        EXPECT_NEAR(pixel_of(found.scene.cameras[0], {1, 0, 1}).x, 320 + 300 * radius, 0.05) << text;
        EXPECT_TRUE(has_text(found.notes[0], "a fisheye was fitted"));
    }
    EXPECT_TRUE(
        has_text(fault(kalibr("cam0", "omni", "1, 600, 600, 320, 240", "radtan", "0, 0, 0.05, 0")), "pixels off"));
}

TEST_F(Importing, AFittedFisheyeHoldsBehindTheCamera) {
    const SceneCamera camera = first(kalibr("cam0", "ds", "-0.2, 0.6, 140, 140, 320, 240", "none", ""));
    const glm::dvec3 ray(std::sin(1.85), 0, std::cos(1.85));
    const double radius = ray.x / (0.6 * std::hypot(ray.x, ray.z - 0.2) + 0.4 * (ray.z - 0.2));
    EXPECT_NEAR(pixel_of(camera, ray).x, 320 + 140 * radius, 0.5);
}

TEST_F(Importing, CaliscopesCamerasComeInOrderAndThoseLeftOutAreNamed) {
    const std::string lens =
        "size = [640, 480]\nmatrix = [[500, 0, 320], [0, 510, 240], [0, 0, 1]]\n"
        "distortions = [0, 0, 0, 0, 0]\nexposure = \"null\"\nrotation_count = -1\n";
    const std::string pose = "translation = [-2, 0, 2]\nrotation = [[0, 0, 1], [0, 1, 0], [-1, 0, 0]]\n";
    // In camera_array.toml, and in the config.toml before it.
    for (const char* table : {"cameras.", "cam_"}) {
        const std::string text = fmt::format(
            "[{0}10]\n{1}{2}[{0}2]\n{1}{2}[{0}3]\n{1}rotation = \"null\"\n[{0}4]\ncam_id = 4\nsize = [640, 480]\n"
            "[{0}5]\n{1}{2}ignore = true\n",
            table, lens, pose);
        const Import found = read(text);
        EXPECT_EQ(found.format, "Caliscope");
        ASSERT_EQ(found.scene.cameras.size(), 2U);
        EXPECT_EQ(found.scene.cameras[1].name, "cam_10");
        EXPECT_EQ(pixel_of(found.scene.cameras[0], {0, 1, 2}), glm::dvec2(320, 240 + 255));
        for (const char* name : {"cam_3", "cam_4", "cam_5"})
            EXPECT_TRUE(has_text(notes(text), std::string(name) + " is left out"));
        EXPECT_EQ(found.notes.size(), 3U) << notes(text);
    }
    EXPECT_FALSE(read("[cameras.0]\n" + lens + "[cameras.1]\n" + lens).has_poses);
    EXPECT_TRUE(has_text(fault("[cameras.0]\n" + lens + "rotation = [0, 0, 0]"), "cameras.0: translation is missing"));
    scratch.put("work/camera_array.toml", "[cameras.0]\n" + lens + pose);
    EXPECT_EQ(import_calibration(scratch / "work").format, "Caliscope");
}

TEST_F(Importing, BraidsCamerasGiveItsPixelsWhenItsTwoMatricesDisagree) {
    const std::vector<Pose> poses{{{0.5, -5, 0}, rotation_of({5, 3, 40})}, {{-5, 0, 0.5}, rotation_of({90, -4, 0})}};
    for (const double handedness : {1, -1}) {
        for (const double factor : {1.0, -0.02}) {
            std::string text;
            std::vector<std::array<glm::dvec4, 3>> matrices;
            for (const Pose& pose : poses) {
                const auto row = [&](int axis) {
                    return glm::dvec4(pose.axis(axis) * glm::dvec3(1, handedness, 1), pose.to_camera({0, 0, 0})[axis]);
                };
                // Each matrix may have any factor.
                const double own = matrices.empty() ? 1 : factor;
                const auto& p =
                    matrices.emplace_back(std::array{own * (515.0 * row(0) + 2.0 * row(1) + 335.0 * row(2)),
                                                     own * (523.0 * row(1) + 228.0 * row(2)), own * row(2)});
                std::string rows;
                for (const glm::dvec4& r : p) rows += fmt::format("{} {} {} {}; ", r.x, r.y, r.z, r.w);
                text += braid_camera(fmt::format("Basler-{}", matrices.size()), rows, "<k3>0.02</k3><cc1p>318</cc1p>");
            }
            text = fmt::format("<multi_camera_reconstructor>{}<water>1.333</water></multi_camera_reconstructor>", text);
            const Import found = read(text);
            EXPECT_EQ(found.scene.cameras[1].name, "Basler-2");
            EXPECT_TRUE(has_text(found.notes.back(), "refraction"));
            EXPECT_EQ(found.notes[0].starts_with("Its coordinates are left-handed"), handedness < 0);
            for (std::size_t index = 0; index < poses.size(); ++index) {
                for (const glm::dvec3 point : {glm::dvec3(0), {1.5, 1, -1}, {-1, -1.2, 1.3}}) {
                    const auto at = [&](int row) {
                        return glm::dot(matrices[index][row], glm::dvec4(point.x, handedness * point.y, point.z, 1));
                    };
                    const glm::dvec2 n((at(0) / at(2) - 318) / 500, (at(1) / at(2) - 240) / 510);
                    const double r2 = glm::dot(n, n);
                    const glm::dvec2 pixel =
                        n * (1 + 0.1 * r2 + 0.02 * r2 * r2 * r2) * glm::dvec2(500, 510) + glm::dvec2(320, 240);
                    EXPECT_LT(glm::distance(pixel_of(found.scene.cameras[index], point), pixel), 0.05);
                }
            }
        }
    }
}

TEST_F(Importing, MatlabsStereoPairMultipliesFromTheRight) {
    const Import found = read(fmt::format(
        R"({{"CameraParameters1": {0}, "CameraParameters2": {0}, "TranslationOfCamera2": [-2, 0, 2],
             "RotationOfCamera2": [[0, 0, -1], [0, 1, 0], [1, 0, 0]]}})",
        R"({"K": [[500, 0, 321], [0, 510, 241], [0, 0, 1]], "RadialDistortion": [0, 0], "ImageSize": []})"));
    EXPECT_EQ(found.scene.cameras.at(1).pose.position, glm::dvec3(2, 0, 2));
    EXPECT_EQ(pixel_of(found.scene.cameras[1], {0, 0, 2}), glm::dvec2(320, 240));
}

TEST_F(Importing, NoEntryAndNoKeyIsDroppedWithoutAWord) {
    const std::string cam0 = kalibr("cam0", "pinhole", "500, 510, 320, 240", "none", "");
    const std::string cam1 = replaced(cam0, "cam0", "cam1") + "  T_cn_cnm1: [1, 0, 0, 1, 0, 1, 0, 0, 0, 0, 1, 0]\n";
    for (const std::string key : {"camera_model", "intrinsics", "distortion_model", "resolution", "T_cn_cnm1"})
        EXPECT_TRUE(has_text(fault(cam0 + replaced(cam1, key, "other")), "cam1: " + key + " is missing"));
    EXPECT_TRUE(has_text(fault(replaced(cam0, "camera_model", "other")), "cam0: camera_model is missing"));
    for (const std::string key : {"matrix", "distortions", "rotation", "translation"}) {
        EXPECT_TRUE(has_text(fault(anipose + replaced(replaced(anipose, "cam_0", "cam_1"), key, "other")),
                             "cam_1: " + key + " is missing"));
    }
    EXPECT_TRUE(has_text(fault(anipose + "fisheye = 'maybe'"), "fisheye must be true or false"));
    EXPECT_TRUE(has_text(fault("1 PINHOLE 640 480 5 5 3 2\n1 PINHOLE 640 480 6 6 3 2\n"), "camera 1 is given twice"));

    const std::string lens = fmt::format("K: [{}], D: [0, 0, 0, 0, 0]", k);
    const std::string pose = "R: [0, 0, 0], T: [1, 0, 0]";
    const std::vector<std::pair<std::string, std::string>> named{
        {cam0 + replaced(cam1, "cam1", "cam2"), "The camera before cam2 is missing"},
        {anipose + "fish_eye_lens = true", "\"fish_eye_lens\""},
        {replaced(nerf, "\"k1\"", "\"k_one\""), "\"k_one\""},
        {opencv + matrix("lens_distortion", "0.1, 0, 0, 0"), "\"lens_distortion\""},
        {opencv + "image_width: 800\n", "\"image_width\" (the earlier of two)"},
        {fmt::format("a: {{{0}}}\nb: {{{0}, {1}}}\nc: {{{1}}}\n", lens, pose), "not used: \"c\""},
        {fmt::format("a: {{{0}}}\nb: {{{0}, {1}}}\nc: {{{0}}}\n", lens, pose), "c is left out"},
    };
    for (const auto& [text, note] : named) EXPECT_TRUE(has_text(notes(text), note));
    for (const std::string& text : {opencv, xml, anipose, nerf, ros_message, cam0 + cam1})
        EXPECT_FALSE(has_text(notes(text), "not used")) << notes(text);

    const Scene shifted = read(cam0 + "  timeshift_cam_imu: 0.25\n" + cam1 + "  timeshift_cam_imu: 0.75\n").scene;
    EXPECT_EQ(shifted.cameras[1].time_offset_s, 0.5);
    scratch.put("images.txt", "1 1 0 0 0 0 0 0 3 a.jpg\n2 1 0 0 0 0 0 0 3 b c.jpg\n");
    EXPECT_EQ(import_calibration(scratch.put("cameras.txt", "3 PINHOLE 64 48 5 5 3 2")).scene.cameras.size(), 2U);
}

TEST_F(Importing, EitherFileOfAStereoPairFindsTheOther) {
    scratch.put("intrinsics.yml", "%YAML:1.0\n" + matrix("M2", k) + matrix("M1", k));
    EXPECT_FALSE(import_calibration(scratch / "intrinsics.yml").has_poses);
    // R1 and R2 are for rectified pictures.
    const char* quarter = "0, 0, 1, 0, 1, 0, -1, 0, 0";
    scratch.put("extrinsics.yml",
                "%YAML:1.0\n" + matrix("R", quarter) + matrix("R1", quarter) + matrix("T", "-2, 0, 2"));
    for (const char* name : {"intrinsics.yml", "extrinsics.yml", "."}) {
        const Import found = import_calibration(scratch / name, {.scale = 10});
        ASSERT_EQ(found.scene.cameras.size(), 2U);
        EXPECT_TRUE(found.has_poses && found.scene.cameras[0].pose == Pose{});
        EXPECT_EQ(found.scene.cameras[1].name, "2");
        EXPECT_EQ(found.scene.cameras[1].pose.position, glm::dvec3(20, 0, 20));
        EXPECT_EQ(pixel_of(found.scene.cameras[1], {0, 0, 20}), glm::dvec2(320, 240));
    }
}

TEST_F(Importing, AKalibrChainAddsUpInTheOrderOfItsNumbers) {
    const auto camera = [](const char* name, const char* transform) {
        return kalibr(name, "pinhole", "500, 510, 320, 240", "none", "") + transform + "\n";
    };
    const char* link = "  T_cn_cnm1: [[0, 0, 1, -2], [0, 1, 0, 0], [-1, 0, 0, 2], [0, 0, 0, 1]]";
    const Scene chain = read(camera("cam0", "") + camera("cam10", link) + camera("cam2", link)).scene;
    EXPECT_EQ(chain.cameras[2].name, "cam10");
    EXPECT_EQ(chain.cameras[2].pose.position, glm::dvec3(0, 0, 4));
    EXPECT_EQ(chain.cameras[2].pose.axis(2), glm::dvec3(0, 0, -1));

    const Scene on_imu = read(camera("cam0", "  T_cam_imu: [[0, 0, 1, -2], [0, 1, 0, 0], [-1, 0, 0, 2]]") +
                              camera("cam1", "  T_imu_cam: [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 1]]"))
                             .scene;
    EXPECT_EQ(on_imu.cameras[1].pose.position, glm::dvec3(-1, 0, 2));
    EXPECT_EQ(on_imu.cameras[1].pose.axis(2), glm::dvec3(1, 0, 0));
}

TEST_F(Importing, ANameThatIsNotUtf8StillSaves) {
    scratch.put("images.txt", "1 1 0 0 0 0 0 0 3 caf\xE9.jpg\n\n");
    const Scene scene = import_calibration(scratch.put("cameras.txt", "3 SIMPLE_PINHOLE 640 480 500 320 240\n")).scene;
    EXPECT_EQ(save_scene(scene, scratch / "s.toml").cameras[0].name, "café.jpg");
}

TEST_F(Importing, ALargeColmapModelIsThinnedOrChosenFrom) {
    std::string images;
    for (int image = 300; image >= 0; --image)
        images += fmt::format("{0} 1 0 0 0 {0} 0 0 3 shot {0}.jpg\n{1}\n", image, image % 2 == 0 ? "" : "1 2 -1");
    scratch.put("sparse/0/images.txt", images);
    scratch.put("sparse/0/cameras.txt", "3 SIMPLE_PINHOLE 640 480 500 320 240\n");
    const std::vector<SceneCamera> thinned = import_calibration(scratch.path()).scene.cameras;
    ASSERT_EQ(thinned.size(), 127U);
    EXPECT_EQ((Words{thinned[0].name, thinned[63].name, thinned[126].name}),
              (Words{"shot 0.jpg", "shot 150.jpg", "shot 300.jpg"}));
    const Scene chosen = import_calibration(scratch / "sparse/0/images.txt", {.cameras = {"shot 7.jpg"}}).scene;
    ASSERT_EQ(chosen.cameras.size(), 1U);
    EXPECT_EQ(chosen.cameras[0].pose.position, glm::dvec3(-7, 0, 0));
}

TEST_F(Importing, ABinaryModelThatIsCutOffOrClaimsTooMuchIsRefused) {
    const auto bytes = [](auto... values) {
        return (std::string(reinterpret_cast<const char*>(&values), sizeof values) + ...);
    };
    scratch.put("cameras.bin", bytes(1L, 3, 0, 640L, 480L, 500.0, 320.0, 240.0));
    const std::string image = bytes(1L, 9, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 5.0, 3, 'a', '\0');
    const auto with = [&](const std::string& images) { return import_calibration(scratch.put("images.bin", images)); };
    const std::string whole = image + bytes(1L, 1.0, 2.0, -1L);
    EXPECT_EQ(pixel_of(with(whole).scene.cameras[0], {1, 0, 0}), glm::dvec2(419.5, 239.5));
    for (std::size_t size = 0; size < whole.size(); ++size)
        EXPECT_TRUE(has_text(error_of([&] { with(whole.substr(0, size)); }), "images.bin: it ends too early"));
    EXPECT_TRUE(has_text(error_of([&] { with(image + bytes(1L << 61)); }), "ends too early"));
}

/// A column for each camera, which has skew. Pixels count from 1, and with `height`, v runs upward.
std::string dlt_of(std::span<const Pose> poses, std::optional<double> height, const char* separator = ",") {
    std::vector<std::vector<double>> rows(11);
    for (const Pose& pose : poses) {
        const auto row = [&](int axis) { return glm::dvec4(pose.axis(axis), pose.to_camera({0, 0, 0})[axis]); };
        const glm::dvec4 v = 900.0 * row(1) + 501.0 * row(2);
        const std::array<glm::dvec4, 3> p{800.0 * row(0) + 12.0 * row(1) + 601.0 * row(2),
                                          height ? (*height + 1) * row(2) - v : v, row(2)};
        for (int at = 0; at < 11; ++at) rows[at].push_back(p[at / 4][at % 4] / p[2].w);
    }
    std::string text;
    for (const std::vector<double>& row : rows) text += fmt::format("{}\n", fmt::join(row, separator));
    return text;
}

TEST_F(Importing, DltCamerasComeBackWhereverTheOriginIsAndWhicheverWayVRuns) {
    for_all([&] {
        const glm::dvec3 target = any_in_cube(any_int(0, 1) == 0 ? 0.1 : 30);
        std::vector<Pose> poses;
        for (int camera = any_int(2, 4); camera > 0; --camera) {
            const glm::dmat3 turn =
                rotation_of({70.0 * camera + any_between(0, 20), any_between(-40, 40), any_between(-180, 180)});
            poses.push_back({target - glm::dvec3(0, 0, any_between(3, 9)) * turn, turn});
        }
        const bool is_up = any_int(0, 1) == 1;
        const Import found = read(dlt_of(poses, is_up ? std::optional(1000) : std::nullopt), {glm::ivec2(1200, 1000)});
        RC_ASSERT(found.notes.size() == (is_up ? 1U : 0U));
        for (std::size_t index = 0; index < poses.size(); ++index) {
            const glm::dvec3 point = poses[index].position + glm::dvec3(1, 1, 4) * poses[index].camera_from_world;
            RC_ASSERT(glm::distance(pixel_of(found.scene.cameras[index], point), {803, 725}) < 1e-3);
        }
    });
}

TEST_F(Importing, DltReadsAsASpreadsheetSavesItAndAsksForASizeOnlyIfMirrored) {
    const std::vector<Pose> poses{{{0.5, -5, 0}, rotation_of({})}, {{-5, 0, 0.5}, rotation_of({90, 0, 0})}};
    const Scene plain = read(dlt_of(poses, {})).scene;
    EXPECT_EQ(plain.cameras[1].name, "column 2");
    std::string european = dlt_of(poses, {}, ";");
    std::ranges::replace(european, '.', ',');
    for (const std::string& text : {european, dlt_of(poses, {}, "\t"), "cam 1,cam 2\n\n" + dlt_of(poses, {}) + ",\n",
                                    dlt_of(poses, {}) + "1,1\n"}) {
        EXPECT_TRUE(read(text).scene.cameras == plain.cameras) << text;
    }
    const auto centre = [&](double first_pixel) {
        return first(dlt_of(poses, {}), {.first_pixel = first_pixel}).calibration.intrinsics.value().centre;
    };
    EXPECT_LT(glm::distance(centre(1), {600, 500}) + glm::distance(centre(0), {601, 501}), 1e-9);
    EXPECT_THROW(read(dlt_of(poses, 1000)), NeedsSize);
    EXPECT_TRUE(read(dlt_of(poses, 1000), {.v_runs_up = false}).has_poses);
    EXPECT_TRUE(has_text(fault(dlt_of(poses, {}) + "x"), "have 11 rows, and it has 12"));
    EXPECT_TRUE(
        has_text(fault("1,NaN\n" + dlt_of(poses, {}).substr(dlt_of(poses, {}).find('\n'))), "row 1 holds \"NaN\""));
}

TEST_F(Importing, DltCamerasKeepTheirNumbersBesideOneThatWasNotCalibrated) {
    const std::vector<Pose> poses{{{0.5, -5, 0}, rotation_of({})}, {{-5, 0, 0.5}, rotation_of({90, 0, 0})}};
    for (const char* gap : {",,", ", ,", ";;", "\t\t", ",NaN,", " nan ", ",0,", ",\"\","}) {
        const Import found = read(dlt_of(poses, {}, gap));
        ASSERT_EQ(found.scene.cameras.size(), 2U) << gap;
        EXPECT_EQ(found.scene.cameras[1].name, "column 3") << gap;
        EXPECT_LT(glm::distance(found.scene.cameras[1].pose.position, poses[1].position), 1e-9) << gap;
        EXPECT_TRUE(has_text(found.notes[0], "no camera in column 2")) << gap;
    }
    for (const char* spacing : {",\t", "   ", " ; "})
        EXPECT_EQ(read(dlt_of(poses, {}, spacing)).scene.cameras.at(1).name, "column 2") << spacing;
    std::string slipped = dlt_of(poses, {});
    EXPECT_TRUE(has_text(fault(slipped.insert(slipped.find(','), ",")), "row 1 holds \"\" in column 2"));
}

TEST_F(Importing, LandmarksAreNotTakenForDltCoefficients) {
    for (const char* camera : {"north", "Left", "1"}) {
        std::string rows = "camera,u,v,x,y,z\n";
        for (int count = 1; count <= 13; ++count) {
            rows += fmt::format("{},{},7,{},2,3\n", camera, count * count, 100 / count);
            EXPECT_THROW(read(rows), NotACalibration) << rows;
        }
    }
}

TEST_F(Importing, WhatIsNoCalibrationIsToldFromABrokenOne) {
    for (const std::string& text :
         {std::string(), std::string("\0\0\0 ftyp", 8), std::string("a: [b"), std::string("{}"),
          std::string("[[camera]]\ndistortion = []"), std::string("x,y\n1,2\n")}) {
        EXPECT_THROW(read(text), NotACalibration) << text;
    }
    const std::vector<std::pair<std::string, std::string>> cases{
        {opencv + "a: [b", "bad YAML"},
        {xml.substr(0, 150), "line 2: bad XML"},
        {nerf.substr(0, 170), "bad JSON"},
        {anipose + "=", "line 7: bad TOML"},
        {matrix("camera_matrix", "1, 2"), "camera_matrix must have 9 numbers, not 2"},
        {matrix("camera_matrix", "500, 0, 0, 0, 500, 0, 320, 240, 1"), "is it transposed?"},
        {matrix("camera_matrix", "0, 0, 0, 0, 0, 0, 0, 0, 1"), "focal lengths must be in pixels"},
        {opencv + matrix("D", ".Nan"), "D holds \".Nan\""},
        {opencv + "distortion_model: odd", "\"odd\" is none of"},
        {"1 PINHOLE 640 480 500 320 240", "line 1: PINHOLE has 4 parameters, not 3"},
    };
    for (const auto& [text, cause] : cases) {
        EXPECT_TRUE(has_text(fault(text), cause));
        EXPECT_TRUE(has_text(fault(text), "any.dat: "));
    }
    EXPECT_TRUE(has_text(error_of([&] { import_calibration(scratch / "x"); }), "x: no such file"));
}

TEST_F(Importing, NestingAndAliasesAreLimited) {
    const std::string deep(100'000, '[');
    std::string elements, laughs = "a0: &a0 [1, 1]\n";
    for (int level = 0; level < 100'000; ++level) elements += "<a>";
    for (int level = 1; level < 30; ++level) laughs += fmt::format("a{0}: &a{0} [*a{1}, *a{1}]\n", level, level - 1);
    const Words texts{opencv + "a: " + deep,
                      anipose + "a = " + deep,
                      "<camera_matrix>" + elements,
                      "{\"camera_matrix\": " + deep + std::string(100'000, ']') + "}",
                      opencv + laughs,
                      opencv + "a: &a [*a]"};
    for (const std::string& text : texts) {
        EXPECT_TRUE(has_text(fault(text), "any.dat: "));
    }
}

TEST_F(Importing, WhatWouldFillTheMemoryIsRefusedAtALimit) {
    const auto times = [](int count, const std::string& text) {
        std::string all;
        while (count-- > 0) all += text;
        return all;
    };
    std::string keys;
    for (int key = 0; key <= 10'000; ++key) keys += fmt::format("a{}: 1\n", key);
    const std::string ones = times(2'000'000, "1,");
    const std::vector<std::pair<std::string, std::string>> cases{
        {opencv + "a: &a " + std::string(900'000, 'x') + "\nb: [" + times(20'000, "*a,") + "]", "more than 32 MiB"},
        {opencv + "a: [" + ones + "1]", "more than 2000000 values"},
        {opencv + keys, "more than 10000 keys"},
        {opencv + times(200, "---\n"), "more than 100 documents"},
        {"{\"camera_matrix\": [" + ones + "1]}", "more than 2000000 values"},
        {"<camera_matrix>" + replaced(ones, ",", " ") + "1</camera_matrix>", "more than 2000000 values"},
        {"<camera_matrix>" + times(1'000'000, "<a/>") + "</camera_matrix>", "more than 1000000 tags"},
        {anipose + "a = [" + ones + "]", "line 7: there are more than 500000 values"},
    };
    for (const auto& [text, cause] : cases) EXPECT_TRUE(has_text(fault(text), cause));
}

TEST_F(Importing, MutatedFilesAreRefusedByNameOrGiveASceneThatSaves) {
    const Words pieces{"", "\n", "\"", "[", "]", "{", ":", ",", "-", "0", "1e308", "<", "nan", " 1 ", "#"};
    Words texts = spellings;
    texts.push_back(dlt_of(std::vector<Pose>{{{0.5, -5, 0}, rotation_of({10, 20, 30})}}, {}));
    texts.push_back(kalibr("cam0", "ds", "-0.2, 0.6, 300, 300, 320, 240", "none", ""));
    for_all([&] {
        std::string text = texts[any_int(0, static_cast<int>(texts.size()) - 1)];
        text.replace(any_int(0, static_cast<int>(text.size())), any_int(0, 4),
                     pieces[any_int(0, static_cast<int>(pieces.size()) - 1)]);
        const std::string error = error_of([&] { save_scene(read(text).scene, "/dev/null", PoseForm::matrix); });
        RC_ASSERT(error == "no error" || error.starts_with((scratch / "any.dat: ").string()));
    });
}

class RecordedCalibrations : public testing::TestWithParam<std::string> {};

TEST_P(RecordedCalibrations, GiveThePixelsThatTheirToolsDo) {
    const std::string& format = GetParam();
    const std::optional<Path> folder = recorded_data("calibration/" + format);
    if (!folder) GTEST_SKIP() << "VOXELSCOPE_DATA has no calibration files";
    const Scratch scratch;
    const std::string table = read_file(*folder / "expected.csv", 1 << 20);
    const std::vector<std::string_view> rows = split(table, "\r\n");
    ASSERT_GT(rows.size(), 6U);
    std::string file;
    Scene scene;
    for (const std::string_view row : std::span(rows).subspan(1)) {
        const std::vector<std::string_view> cells = split(row, ",");
        if (std::exchange(file, cells[0]) != cells[0]) {
            const ImportOptions options{format == "dlt" ? std::optional(glm::ivec2(2592, 2048)) : std::nullopt};
            const Import found = import_calibration(*folder / file, options);
            const bool names_keys = !found.notes.empty() && found.notes.back().find("not used") != std::string::npos;
            // These have keys that their tools do not write.
            EXPECT_EQ(names_keys, file.starts_with("stereo") || file.starts_with("euroc") || file.starts_with("plant"))
                << file;
            save_scene(found.scene, scratch / "s.toml", PoseForm::matrix);
            scene = load_scene(scratch / "s.toml");
        }
        const auto number = [&](std::size_t at) { return number_in(cells[at]).value_or(NAN); };
        glm::dvec2 expected(number(5), number(6));
        if (format == "dlt") expected = {expected.x - 1, 2048 - expected.y};
        if (format == "colmap" || format == "nerfstudio") expected -= 0.5;
        const glm::dvec2 pixel =
            pixel_of(scene.cameras[scene.camera_named(cells[1])], {number(2), number(3), number(4)});
        EXPECT_LT(glm::distance(pixel, expected), 0.001) << row;
    }
}

INSTANTIATE_TEST_SUITE_P(Importing, RecordedCalibrations,
                         testing::Values("opencv", "ros", "kalibr", "colmap", "toml", "nerfstudio", "dlt"),
                         [](const auto& one) { return one.param; });

}  // namespace
}  // namespace vs::test
