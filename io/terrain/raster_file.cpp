#include "io/terrain/raster_file.hpp"

#include <atomic>
#include <cmath>

#include <glm/mat2x2.hpp>
#include <glm/matrix.hpp>

#include "core/base/error.hpp"
#include "io/terrain/gdal.hpp"

namespace vs {
namespace {

constexpr int max_side = 1'000'000;

void close_dataset(void* dataset) {
    gdal().GDALClose(dataset);
}

double metres_in(std::string_view unit) {
    if (unit == "ft" || unit == "foot" || unit == "feet") return 0.3048;
    return unit == "US survey foot" || unit == "ftUS" ? 1200.0 / 3937 : 1;
}

glm::dmat2 linear_part(const std::array<double, 6>& geotransform) {
    return {geotransform[1], geotransform[4], geotransform[2], geotransform[5]};
}

}  // namespace

RasterFile::RasterFile(Path path) : path_(std::move(path)) {
    // A name such as /vsicurl/... or NETCDF:... means something to GDAL, but is no file.
    std::error_code error;
    const Path real = canonical(path_, error);
    if (error) fail(describe_errno(error.value()));
    if (!is_regular_file(real, error) || real.string().starts_with("/vsi")) fail("it is not a regular file");
    if (!std::unique_ptr<std::FILE, int (*)(std::FILE*)>(std::fopen(real.c_str(), "rbe"), std::fclose))
        fail(describe_errno(errno));

    const Gdal& api = gdal();
    api.CPLErrorReset();
    // Not where a link leads: side files lie beside the name that was given.
    dataset_ = {api.GDALOpenEx(absolute(path_).c_str(), GDAL_OF_RASTER, nullptr, nullptr, nullptr), close_dataset};
    if (!dataset_ && api.CPLGetLastErrorType() != CE_None)
        fail(fmt::format("it is truncated or damaged ({})", api.CPLGetLastErrorMsg()));
    if (!dataset_) fail("it is not a raster in a format that voxelscope reads; gdal_translate can make it a GeoTIFF");
    size_ = {api.GDALGetRasterXSize(dataset_.get()), api.GDALGetRasterYSize(dataset_.get())};
    if (bands() < 1) fail("it has no band");
    if (size_.x > max_side || size_.y > max_side)
        fail(fmt::format("its header claims {} x {} cells, and the limit is {} a side", size_.x, size_.y, max_side));
    has_geotransform_ = api.GDALGetGeoTransform(dataset_.get(), geotransform_.data()) == CE_None &&
                        std::isnormal(glm::determinant(linear_part(geotransform_)));
    // The last cell shows whether the file is whole, before anything is allocated for it.
    static_cast<void>(read(0, {size_ - 1, {1, 1}}));
}

void RasterFile::fail(const std::string& cause) const {
    throw Error("cannot read {}: {}", path_.string(), cause);
}

int RasterFile::bands() const {
    return gdal().GDALGetRasterCount(dataset_.get());
}

bool RasterFile::has_bytes() const {
    return gdal().GDALGetRasterDataType(gdal().GDALGetRasterBand(dataset_.get(), 1)) == GDT_Byte;
}

std::vector<Path> RasterFile::files() const {
    std::vector<Path> paths{path_};
    char** list = gdal().GDALGetFileList(dataset_.get());
    for (char** name = list; name != nullptr && *name != nullptr; ++name) paths.emplace_back(*name);
    gdal().CSLDestroy(list);
    return paths;
}

Metadata RasterFile::rpc() const {
    Metadata metadata;
    gdal().CPLErrorReset();
    for (char** item = gdal().GDALGetMetadata(dataset_.get(), "RPC"); item != nullptr && *item != nullptr; ++item) {
        const std::string_view text = *item;
        if (const std::size_t equals = text.find('='); equals != std::string_view::npos)
            metadata.emplace(text.substr(0, equals), text.substr(equals + 1));
    }
    if (metadata.empty() && gdal().CPLGetLastErrorType() >= CE_Failure)
        fail(fmt::format("its RPC is truncated or damaged ({})", gdal().CPLGetLastErrorMsg()));
    return metadata;
}

std::vector<float> RasterFile::read(int band, const RasterWindow& window) const {
    const Gdal& api = gdal();
    GDALRasterBandH handle = api.GDALGetRasterBand(dataset_.get(), band + 1);
    int has_no_data = 0;
    const auto no_data = static_cast<float>(api.GDALGetRasterNoDataValue(handle, &has_no_data));
    const double unit = metres_in(api.GDALGetRasterUnitType(handle));
    const double scale = unit * api.GDALGetRasterScale(handle, nullptr);
    const double offset = unit * api.GDALGetRasterOffset(handle, nullptr);

    // Whole rows, as GDAL would thin them out from overviews, which a file may keep anywhere.
    const int width = (window.count.x - 1) * window.step + 1;
    std::vector<float> row(static_cast<std::size_t>(width));
    std::vector<float> values;
    values.reserve(window.cells());
    for (int y = 0; y < window.count.y; ++y) {
        if (api.GDALRasterIO(handle, GF_Read, window.first.x, window.first.y + y * window.step, width, 1, row.data(),
                             width, 1, GDT_Float32, 0, 0) != CE_None) {
            fail(fmt::format("it is truncated or damaged ({})", api.CPLGetLastErrorMsg()));
        }
        for (std::size_t x = 0; x < row.size(); x += static_cast<std::size_t>(window.step)) {
            // The lowest float is no-data too, whether or not the file says so.
            const bool is_valid = std::abs(row[x]) < 1e30F && (has_no_data == 0 || row[x] != no_data);
            values.push_back(is_valid ? static_cast<float>(row[x] * scale + offset) : NAN);
        }
    }
    return values;
}

bool RasterFile::is_on_earth() const {
    OGRSpatialReferenceH system = has_geotransform_ ? gdal().GDALGetSpatialRef(dataset_.get()) : nullptr;
    return system != nullptr && (gdal().OSRIsProjected(system) != 0 || gdal().OSRIsGeographic(system) != 0);
}

void RasterFile::transform(std::span<glm::dvec2> places, bool to_wgs84) const {
    if (!has_geotransform_) fail("it has no geotransform, so its cells have no place");
    if (!is_on_earth()) return;
    const Gdal& api = gdal();
    const std::unique_ptr<void, void (*)(void*)> wgs84(api.OSRNewSpatialReference(nullptr), api.OSRRelease);
    api.OSRSetWellKnownGeogCS(wgs84.get(), "WGS84");
    api.OSRSetAxisMappingStrategy(wgs84.get(), OAMS_TRADITIONAL_GIS_ORDER);
    OGRSpatialReferenceH own = api.GDALGetSpatialRef(dataset_.get());
    const std::unique_ptr<void, void (*)(void*)> way(
        api.OCTNewCoordinateTransformation(to_wgs84 ? own : wgs84.get(), to_wgs84 ? wgs84.get() : own),
        api.OCTDestroyCoordinateTransformation);
    if (!way) fail(fmt::format("its coordinate system has no relation to WGS84 ({})", api.CPLGetLastErrorMsg()));
    std::vector<double> x;
    std::vector<double> y;
    std::vector<int> worked(places.size());
    for (const glm::dvec2 place : places) {
        x.push_back(place.x);
        y.push_back(place.y);
    }
    api.OCTTransformEx(way.get(), static_cast<int>(places.size()), x.data(), y.data(), nullptr, worked.data());
    for (std::size_t index = 0; index < places.size(); ++index)
        places[index] = worked[index] != 0 ? glm::dvec2(x[index], y[index]) : glm::dvec2(std::nan(""));
}

void RasterFile::to_map(std::span<glm::dvec2> places) const {
    const glm::dvec2 corner(geotransform_[0], geotransform_[3]);
    for (glm::dvec2& place : places) place = corner + linear_part(geotransform_) * (place + 0.5);
    transform(places, true);
}

void RasterFile::from_map(std::span<glm::dvec2> places) const {
    transform(places, false);
    const glm::dvec2 corner(geotransform_[0], geotransform_[3]);
    const glm::dmat2 inverse = glm::inverse(linear_part(geotransform_));
    for (glm::dvec2& place : places) place = inverse * (place - corner) - 0.5;
}

void write_tiff(OutputFile& file, glm::ivec2 size, std::span<const float> values, const Metadata& rpc) {
    const Gdal& api = gdal();
    static std::atomic<unsigned> serial;
    const std::string name = fmt::format("/vsimem/voxelscope-{}.tif", serial++);
    const std::array<const char*, 5> options{"COMPRESS=DEFLATE", "ZLEVEL=1", "PREDICTOR=3", "BIGTIFF=IF_SAFER"};
    api.CPLErrorReset();
    CPLErr status = CE_Failure;
    if (GDALDatasetH dataset = api.GDALCreate(api.GDALGetDriverByName("GTiff"), name.c_str(), size.x, size.y, 1,
                                              GDT_Float32, const_cast<char**>(options.data()))) {
        for (const auto& [key, value] : rpc) api.GDALSetMetadataItem(dataset, key.c_str(), value.c_str(), "RPC");
        GDALRasterBandH band = api.GDALGetRasterBand(dataset, 1);
        api.GDALSetRasterNoDataValue(band, std::nan(""));
        status = api.GDALRasterIO(band, GF_Write, 0, 0, size.x, size.y, const_cast<float*>(values.data()), size.x,
                                  size.y, GDT_Float32, 0, 0);
        api.GDALClose(dataset);
    }
    const bool failed = status != CE_None || api.CPLGetLastErrorType() >= CE_Failure;
    vsi_l_offset length = 0;
    const std::unique_ptr<void, void (*)(void*)> bytes(api.VSIGetMemFileBuffer(name.c_str(), &length, 1), api.VSIFree);
    if (failed || !bytes) throw Error("cannot make the TIFF: {}", api.CPLGetLastErrorMsg());
    file.write(std::span(static_cast<const std::byte*>(bytes.get()), length));
}

}  // namespace vs
