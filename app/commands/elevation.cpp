#include <algorithm>

#include "app/commands/commands.hpp"
#include "app/terminal.hpp"
#include "core/error.hpp"
#include "core/storage.hpp"
#include "core/world/kernels.hpp"
#include "io/terrain/surface_model.hpp"

namespace vs::commands {
namespace {

struct ElevationOptions {
    std::string model, image, output;
};

std::size_t checked_cells(const RasterFile& file) {
    const std::size_t cells = RasterWindow{.count = file.size()}.cells();
    if (cells > max_raster_pixels) {
        throw Error("{}: its header claims {} x {} cells, and the limit is {} in all; cut it with gdal_translate",
                    file.path().string(), file.size().x, file.size().y, max_raster_pixels);
    }
    return cells;
}

Rpc rpc_of(const RasterFile& image) {
    const Metadata metadata = image.rpc();
    return with_context(image.path().string(), [&] {
        if (metadata.empty())
            throw Error("it has no RPC, neither in the file nor beside it as NAME_RPC.TXT or NAME.RPB");
        return Rpc(metadata);
    });
}

void run(const Common& common, const ElevationOptions& options) {
    const RasterFile model(options.model);
    const RasterFile image(options.image);
    const Rpc rpc = rpc_of(image);
    if (!model.is_on_earth())
        throw Error("{}: it has no geotransform or no coordinate system, so it has no place on the Earth",
                    options.model);
    const std::size_t cells = checked_cells(model);
    const std::size_t pixels = checked_cells(image);
    for (const RasterFile* input : {&model, &image}) {
        std::error_code ignored;
        if (std::ranges::any_of(input->files(),
                                [&](const Path& file) { return equivalent(file, options.output, ignored); }))
            throw Error("cannot write {}: it is an input", options.output);
    }
    OutputFile output(options.output);
    const BackendChoice choice = choose_backend(common.backend);
    Backend& backend = *choice.backend;
    say(choice.explain());
    // Twice, for the host's copy.
    if (const std::size_t needed = 2 * (cells * sizeof(glm::vec3) + pixels * sizeof(float));
        needed > backend.free_bytes()) {
        throw Error("these rasters need {} of memory, but {} has only {} free", describe_bytes(needed),
                    backend.description(), describe_bytes(backend.free_bytes()));
    }

    Buffer store;
    const std::vector<glm::vec3> vertices = project_model(SurfaceModel(model, {.count = model.size()}), rpc);
    const Mesh mesh{send_to<glm::vec3>(backend, vertices, store), model.size()};
    throw_if_stopped();
    const Buffer drawn = backend.allocate(pixels * sizeof(float));
    backend.world().rasterise(mesh, {drawn.as<float>(), image.size()});
    std::vector<float> heights(pixels);
    backend.download(drawn.memory.get(), std::as_writable_bytes(std::span(heights)));
    std::size_t seen = 0;
    for (float& height : heights) {
        seen += std::isnan(height) ? 0 : 1;
        if (std::isnan(height)) height = NAN;  // the usual one: some programs print the rasteriser's as -nan
    }
    write_tiff(output, image.size(), heights, image.rpc());
    throw_if_stopped();
    output.commit();
    if (seen == 0) warn(fmt::format("{} and {} do not overlap, so every pixel is NaN", options.model, options.image));
    say(fmt::format("{} of {} x {} pixels have a height", seen, image.size().x, image.size().y));
}

}  // namespace

Action elevation(Arguments& arguments, Common& common) {
    using Count = Arguments::Count;
    auto options = std::make_shared<ElevationOptions>();
    arguments.text("dsm", options->model, "DSM", "A surface model, in metres above the WGS84 ellipsoid",
                   Count::required);
    arguments.text("image", options->image, "IMAGE", "A satellite image with an RPC", Count::required);
    arguments.text("-o,--output", options->output, "F.tif", "The heights to write, one for each pixel",
                   Count::required);
    add_backend(arguments, common);
    return [=, &common] { run(common, *options); };
}

}  // namespace vs::commands
