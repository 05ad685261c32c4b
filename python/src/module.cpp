// voxelscope._core, on which the packages voxelscope and voxel_cuda are written. They check arguments and hold the
// locks. pybind11 is slow to compile, so this file only names things.
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>
#include <glm/matrix.hpp>

#include "core/base/error.hpp"
#include "cuda/backend.hpp"
#include "engine/health/dropped.hpp"
#include "engine/health/watch_log.hpp"
#include "engine/keeping/archive.hpp"
#include "engine/load_scene.hpp"
#include "engine/tools/elevation.hpp"
#include "engine/tools/scene_fuser.hpp"
#include "io/cloud/cloud.hpp"
#include "io/terrain/terrain.hpp"
#include "python/src/interpreter.hpp"
#include "python/src/run.hpp"
#include "python/src/scenes.hpp"
#include "python/src/stored.hpp"
#include "python/src/tools.hpp"
#include "scene/address.hpp"
#include "scene/calibrated.hpp"
#include "scene/heights.hpp"
#include "scene/settings_table.hpp"

namespace py = pybind11;
using namespace pybind11::literals;

namespace vs::python {
namespace {

using Three = std::array<double, 3>;
using Matrix = std::array<Three, 3>;  ///< Row by row.
using Working = py::call_guard<Unlocked>;

glm::dvec3 vector_of(const Three& values) {
    return {values[0], values[1], values[2]};
}

glm::dmat3 matrix_of(const Matrix& rows) {
    return glm::transpose(glm::dmat3(vector_of(rows[0]), vector_of(rows[1]), vector_of(rows[2])));
}

template <int length, class Number>
py::tuple tuple_of(glm::vec<length, Number> vector) {
    py::tuple values(length);
    for (int index = 0; index < length; ++index) values[index] = vector[index];
    return values;
}

/// Names of files, and messages that hold them, need not be UTF-8.
py::str text_of(const std::string& bytes) {
    return py::bytes(bytes).attr("decode")("utf-8", "backslashreplace");
}

py::list texts_of(const std::vector<std::string>& lines) {
    py::list texts;
    for (const std::string& line : lines) texts.append(text_of(line));
    return texts;
}

/// Threads and memory are let go without the interpreter's lock.
template <class Item>
struct ReleaseUnlocked {
    void operator()(Item* item) const {
        const Unlocked unlocked;
        delete item;
    }
};
template <class Item>
using Holder = std::unique_ptr<Item, ReleaseUnlocked<Item>>;

void define_errors(py::module_& module) {
    static PyObject* const error = PyErr_NewExceptionWithDoc(
        "voxelscope.Error", "A fault in a file, a source or the machine.", PyExc_RuntimeError, nullptr);
    module.add_object("Error", error);
    py::register_local_exception_translator([](std::exception_ptr thrown) {
        try {
            std::rethrow_exception(std::move(thrown));
        } catch (const Error& fault) {
            PyErr_SetObject(error, text_of(hide_passwords(fault.what())).ptr());
        } catch (const std::filesystem::filesystem_error& fault) {
            PyErr_SetObject(error, text_of(hide_passwords(fault.what())).ptr());
        } catch (const std::invalid_argument& fault) {
            PyErr_SetObject(PyExc_ValueError, text_of(hide_passwords(fault.what())).ptr());
        }
    });
}

void define_arrays(py::module_& module) {
    py::class_<Array>(module, "Array")
        .def_static("from_buffer", borrow_buffer)
        .def_static("from_capsule", borrow_capsule)
        .def("to_capsule", lend_capsule)
        .def("at", &Array::at)
        .def_property_readonly("address",
                               [](const Array& array) { return reinterpret_cast<std::uintptr_t>(array.data); })
        .def_property_readonly("type", [](const Array& array) { return type_code(array.type); })
        .def_property_readonly("is_aligned", &Array::is_aligned)
        .def_readonly("shape", &Array::shape)
        .def_readonly("strides", &Array::strides)
        .def_readonly("gpu", &Array::gpu);

    py::class_<Device, std::shared_ptr<Device>>(module, "Device")
        .def(py::init([](const std::string& backend, std::optional<int> gpu) {
            const Unlocked unlocked;
            return std::make_shared<Device>(BackendRequest{backend, gpu});
        }))
        .def_property_readonly("gpu", &Device::gpu)
        .def_property_readonly("stream", [](const Device& device) { return device.kernels().stream(); })
        .def_property_readonly("description", [](const Device& device) { return device.choice().explain(); })
        .def("to_host", &Device::to_host, Working())
        .def(
            "copy", [](Device& device, const Array& array) { return device.copy(array, array.type); }, Working());

    module.def(
        "cuda_devices",
        [] {
            std::vector<std::tuple<std::string, int, int, std::size_t>> all;
            for (const cuda::DeviceInfo& info : cuda::list_devices())
                all.emplace_back(info.name, info.major, info.minor, info.memory_bytes);
            return all;
        },
        Working());
}

py::dict describe_settings(const Settings& settings) {
    py::dict all;
    for (const Setting& setting : all_settings()) {
        py::list values;
        for (int index = 0; index < setting.count; ++index) {
            const double value = setting.get(settings, index);
            if (setting.kind == Setting::Kind::choice) {
                values.append(setting.choices[static_cast<std::size_t>(value)]);
            } else if (setting.may_be_automatic() && value == automatic) {
                values.append("auto");
            } else {
                setting.is_whole() ? values.append(static_cast<int>(value)) : values.append(value);
            }
        }
        all[py::str(std::string(setting.table) + "." + setting.key)] =
            setting.count == 1 || py::isinstance<py::str>(values[0]) ? py::object(values[0]) : py::tuple(values);
    }
    return all;
}

py::dict describe_camera(const SceneCamera& described, const Camera& camera) {
    const Pose& pose = camera.pose;
    const Lens& lens = camera.lens;
    const bool is_known = described.calibration.is_known();
    return py::dict(
        "name"_a = text_of(described.name),
        "position"_a = described.has_position ? py::object(tuple_of(pose.position)) : py::none(),
        "rotation"_a = described.has_aim ? py::object(py::make_tuple(tuple_of(pose.axis(0)), tuple_of(pose.axis(1)),
                                                                     tuple_of(pose.axis(2))))
                                         : py::none(),
        "resolution"_a = tuple_of(lens.size),
        "intrinsics"_a = is_known ? py::object(py::make_tuple(lens.focal.x, lens.focal.y, lens.centre.x, lens.centre.y))
                                  : py::none(),
        "lens"_a = described.calibration.kind == LensKind::fisheye ? "fisheye" : "pinhole",
        "distortion"_a = py::tuple(py::cast(described.calibration.distortion)),
        "_optics"_a = is_calibrated(described) ? py::cast(camera)
                                               : py::object(text_of(std::string(calibration_advice(described)))));
}

py::list describe_cameras(const Scene& scene, std::span<const Camera> cameras) {
    py::list all;
    for (std::size_t index = 0; index < cameras.size(); ++index)
        all.append(describe_camera(scene.cameras[index], cameras[index]));
    return all;
}

/// Its bytes, the bytes of a point, each field's name, type, offset and scale, and the position's scale and offset.
py::tuple describe_cloud(Cloud cloud) {
    const CloudLayout& layout = cloud.layout;
    py::list fields;
    for (const CloudField& field : layout.fields)
        fields.append(py::make_tuple(text_of(field.name), type_code(field.slot.type), field.slot.offset, field.scale));
    cloud.bytes.resize(cloud.count * static_cast<std::size_t>(layout.stride));
    return py::make_tuple(Array::of_records(std::move(cloud.bytes)), layout.stride, fields, tuple_of(layout.scale),
                          tuple_of(layout.offset));
}

template <class Work>
auto unlocked(const Work& work) {
    const Unlocked guard;
    return work();
}

/// Runs `work` without the interpreter's lock, and returns what it warned of.
py::list warnings_of(const std::function<void(const Warn&)>& work) {
    Warnings warnings;
    unlocked([&] { work(warnings.sink()); });
    return texts_of(warnings.take());
}

void define_scenes(py::module_& module) {
    py::class_<Camera>(module, "Optics").def("project", project_points, Working()).def("rays", rays_through, Working());

    py::class_<Scene>(module, "Scene")
        .def_static(
            "load",
            [](const std::string& file, const std::vector<std::string>& overrides) {
                return load_scene(file, overrides);
            },
            Working())
        .def_static(
            "parse",
            [](std::string text, const std::string& file, const std::vector<std::string>& overrides) {
                return parse_scene(std::move(text), file, overrides);
            },
            Working())
        .def("without_sources", without_sources)
        .def("save",
             [](const Scene& scene, const std::string& file) {
                 return warnings_of([&](const Warn& tell) { save(scene, file, tell); });
             })
        .def("terrain", terrain_points, Working())
        .def("to_geodetic", to_geodetic, Working())
        .def("settings", [](const Scene& scene) { return describe_settings(*scene.settings); })
        .def("cameras", [](const Scene& scene) { return describe_cameras(scene, nominal_cameras(scene)); })
        .def_property_readonly("text", [](const Scene& scene) { return py::bytes(scene.text); })
        .def_property_readonly("file", [](const Scene& scene) { return py::bytes(scene.file.string()); });
}

py::dict describe_losses(const Moment& moment) {
    py::dict dropped;
    for (const DropCause& cause : drop_causes) dropped[cause.name] = moment.dropped.*cause.count;
    py::list blindness;
    for (const CameraState& state : moment.states) blindness.append(name_of(lapse_of(state.blindness)));
    return py::dict("dropped"_a = dropped, "drop_texts"_a = describe(moment.dropped, *moment.scene->settings),
                    "is_watched"_a = moment.is_watched, "unwatched"_a = moment.unwatched_s, "blindness"_a = blindness);
}

void define_runs(py::module_& module) {
    py::class_<Run, Holder<Run>>(module, "Run")
        .def(py::init([](std::shared_ptr<Device> device, const Scene& scene, bool keeps_history) {
            return unlocked([&] { return new Run(std::move(device), scene, keeps_history); });
        }))
        .def_property_readonly("has_sources", [](Run& run) { return run.engine().aligner().has_sources(); })
        .def_property_readonly("is_live", [](Run& run) { return run.engine().aligner().is_live(); })
        .def_property_readonly("time", [](Run& run) { return run.engine().aligner().time_s(); })
        .def("settings", [](Run& run) { return describe_settings(*run.engine().scene().settings); })
        .def("cameras", [](Run& run) { return describe_cameras(run.engine().scene(), run.engine().rig().cameras); })
        .def("losses", [](Run& run) { return describe_losses(*unlocked([&] { return run.engine().moment(); })); })
        .def("rig_changes",
             [](Run& run) {
                 const MomentPtr moment = unlocked([&] { return run.engine().moment(); });
                 py::list all;
                 if (!moment->rig_changes) return all;
                 for (const RigChange& one : *moment->rig_changes) {
                     all.append(py::make_tuple(one.time_s, one.camera, name_of(one.kind), one.turned_deg, one.delayed_s,
                                               text_of(describe(one))));
                 }
                 return all;
             })
        .def("take_warnings", [](Run& run) { return texts_of(run.warnings().take()); })
        .def(
            "next_time", [](Run& run) { return run.engine().aligner().next_time(); }, Working())
        .def("step", &Run::step, Working())
        .def(
            "seek", [](Run& run, double time_s) { run.seek(time_s, signal_checker()); }, Working())
        .def("push", &Run::push, Working())
        .def("apply", &Run::apply, Working())
        .def("findings",
             [](Run& run, bool concludes) {
                 py::list all;
                 for (const Finding& one : unlocked([&] { return run.findings(concludes); })) {
                     all.append(py::make_tuple(name_of(one.kind), one.camera, text_of(one.text),
                                               one.severity == Finding::Severity::fault));
                 }
                 return all;
             })
        .def("tracks", [](Run& run, bool all) { return Array::of_records(all ? run.all_tracks() : run.tracks()); })
        .def("detections",
             [](Run& run, bool all) { return Array::of_records(all ? run.all_detections() : run.detections()); })
        .def("summary", [](Run& run) { return Array::of_records(run.summary()); })
        .def("volume", &Run::volume, Working())
        .def("picture", &Run::picture, Working())
        .def(
            "render",
            [](Run& run, std::array<int, 2> size, std::optional<std::size_t> through, std::optional<double> heading,
               std::optional<double> tilt, std::optional<double> distance, std::optional<Three> target,
               std::optional<int> track) {
                return run.render({size, through, heading, tilt, distance, target, track});
            },
            Working());

    module.def("write_tracks", [](const std::string& path, const Array& rows, const Scene* scene) {
        return warnings_of([&](const Warn& tell) { write_tracks(path, rows, scene, tell); });
    });
    module.def("read_store", [](const std::string& path, bool with_rejected) {
        StoredTables all;
        unlocked([&] { all = read_store(path, with_rejected); });
        return py::make_tuple(Array::of_records(std::move(all.rows)), Array::of_records(std::move(all.summaries)),
                              all.reviews, all.events, all.approaches, all.watched, all.utc_zero_s, all.partial);
    });
    module.attr("row_bytes") = py::make_tuple(sizeof(TrackRow), sizeof(DetectionRow), sizeof(TrackSummary));
}

void define_archives(py::module_& module) {
    using Two = std::pair<double, double>;
    py::class_<Archive, Holder<Archive>>(module, "Archive")
        .def(py::init([](const Scene& scene, const std::string& store, std::optional<double> stretch_s, bool replaces,
                         py::list& warnings) {
            Holder<Archive> archive;
            warnings += warnings_of([&](const Warn& tell) {
                archive.reset(new Archive(scene, store, {stretch_s, replaces, tell}));
            });
            return archive;
        }))
        .def_property_readonly("signature", &Archive::signature)
        .def_property_readonly("footage",
                               [](Archive& archive) { return Two(archive.footage().from_s, archive.footage().to_s); })
        .def("missing",
             [](Archive& archive) {
                 std::vector<Two> all;
                 for (const Stretch& one : archive.missing()) all.emplace_back(one.from_s, one.to_s);
                 return all;
             })
        .def(
            "take",
            [](Archive& archive, Two stretch, std::string_view bytes) {
                archive.take({stretch.first, stretch.second}, bytes);
            },
            Working())
        .def("count_tracks", [](Archive& archive) { return archive.store().counts().tracks; })
        .def("close", &Archive::close, Working());

    module.def("analyse_stretch",
               [](const Scene& scene, const std::string& signature, Two stretch, const std::string& file,
                  const std::string& backend, std::optional<int> gpu, int threads, const py::function& report) {
                   return warnings_of([&](const Warn& tell) {
                       analyse_stretch(scene, signature, {stretch.first, stretch.second}, file,
                                       {{backend, gpu}, threads, tell, share_reporter(report)});
                   });
               });
}

void define_clouds(py::module_& module) {
    module.def(
        "fuse_arrays",
        [](Device& device, const std::vector<Array>& clouds, const std::vector<Matrix>& rotations,
           const std::vector<Three>& shifts, const std::array<Three, 2>& crop, std::uint32_t most) {
            std::vector<Pose> poses;
            poses.reserve(rotations.size());
            for (const Matrix& rotation : rotations)
                poses.push_back({vector_of(shifts.at(poses.size())), glm::transpose(matrix_of(rotation))});
            FusedArrays fused = fuse_arrays(device, clouds, poses, {vector_of(crop[0]), vector_of(crop[1])}, most);
            return std::pair(std::move(fused.points), std::move(fused.ends));
        },
        Working());
    module.def("fuse_scene", [](Device& device, const Scene& scene, std::int64_t frames) {
        Warnings warnings;
        Cloud all = unlocked([&] {
            const auto check_signals = signal_checker();
            SceneFuser fuser(scene, device.backend(), warnings.sink());
            Cloud joined = fuser.next().value();
            for (std::optional<Cloud> next; fuser.frames() < frames && (next = fuser.next()); check_signals())
                append(joined, *next);
            return joined;
        });
        return py::make_tuple(describe_cloud(std::move(all)), texts_of(warnings.take()));
    });
    module.def("read_cloud",
               [](const std::string& file) { return describe_cloud(unlocked([&] { return read_cloud(file); })); });
    module.def(
        "filter_depth",
        [](Device& device, const Array& depth, const std::optional<Array>& previous, double scale, double offset_m,
           int patch, double threshold_m, double blend) {
            return filter_depth(device, depth, previous, scale, offset_m, {patch, threshold_m, blend});
        },
        Working());
    module.def(
        "rasterise",
        [](Device& device, const Array& vertices, int width, int height) {
            return rasterise(device, vertices, {width, height});
        },
        Working());
    module.def(
        "elevation",
        [](Device& device, const std::string& model, const std::string& image, const std::string& heights) {
            const Elevation elevation(model, image, {.given = heights_named(heights), .key = "heights"});
            const glm::ivec2 size = elevation.image().size();
            return Array::of(elevation.draw(device.backend(), signal_checker()), Scalar::f32, {size.y, size.x});
        },
        Working());
}

void define_rays(py::module_& module) {
    py::class_<RayCamera>(module, "RayCamera")
        .def(py::init([](const Three& position, const Matrix& rotation, double fov) {
            RayCamera camera{vector_of(position), matrix_of(rotation), fov};
            try {
                camera.check();
            } catch (const Error& error) {
                throw std::invalid_argument(error.what());
            }
            return camera;
        }));

    py::class_<Rays, std::shared_ptr<Rays>>(module, "Rays")
        .def(py::init([](std::shared_ptr<Device> device, int side, double voxel, const Three& center) {
            const Unlocked unlocked;
            return std::make_shared<Rays>(std::move(device), Grid{vector_of(center), glm::ivec3(side), voxel});
        }))
        .def(
            "add",
            [](Rays& rays, const RayCamera& camera, const std::optional<Array>& before, const Array& now,
               double threshold, double attenuation) {
                rays.add(camera, before, now, {threshold, attenuation, signal_checker()});
            },
            Working())
        .def("clear", &Rays::clear, Working())
        .def("view", &Rays::view)
        .def("copy_to_host", &Rays::copy_to_host, Working());

    module.def("checked_frames", checked_frames, Working());
    module.def("difference", difference, Working());
    module.def("blurred", blurred, Working());
}

}  // namespace
}  // namespace vs::python

PYBIND11_MODULE(_core, module) {
    using namespace vs::python;
    module.attr("version") = VOXELSCOPE_VERSION;
    module.attr("limits") = py::dict("picture_side"_a = vs::max_picture_side, "grid_side"_a = vs::max_grid_side,
                                     "clouds"_a = vs::max_clouds, "cloud_points"_a = vs::max_cloud_points,
                                     "cloud_fields"_a = vs::max_fused_fields, "depth_patch"_a = vs::max_depth_patch);
    wait_for_work_at_exit();
    define_errors(module);
    define_arrays(module);
    define_scenes(module);
    define_runs(module);
    define_archives(module);
    define_clouds(module);
    define_rays(module);
}
