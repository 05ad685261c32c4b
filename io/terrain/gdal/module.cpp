// The only file that calls GDAL. It is not a part of the program, so of the project it can use only what is inline.
#include "io/terrain/gdal/module.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <string>
#include <string_view>

#include <cpl_string.h>
#include <gdal.h>
#include <ogr_srs_api.h>

#include "core/base/error.hpp"

namespace vs {
namespace {

/// These read their pixels from the file itself. Others, such as VRT and WMS, go wherever the file tells them to.
constexpr auto local_drivers = std::to_array<std::string_view>(
    {"GTiff",   "JP2OpenJPEG", "NITF", "PNG",  "JPEG", "PNM",   "AAIGrid", "HFA", "ENVI", "EHdr",   "SRTMHGT",
     "USGSDEM", "DTED",        "XYZ",  "GSAG", "GSBG", "GS7BG", "SAGA",    "RST", "BT",   "netCDF", "MEM"});

using Handle = std::unique_ptr<void, void (*)(void*)>;

[[noreturn]] void fail_as_damaged() {
    throw Error("it is truncated or damaged ({})", CPLGetLastErrorMsg());
}

double metres_in(std::string_view unit) {
    if (unit == "ft" || unit == "foot" || unit == "feet") return 0.3048;
    return unit == "US survey foot" || unit == "ftUS" ? 1200.0 / 3937 : 1;
}

class Dataset final : public GdalDataset {
public:
    explicit Dataset(const Path& file) {
        CPLErrorReset();
        dataset_.reset(GDALOpenEx(file.c_str(), GDAL_OF_RASTER, nullptr, nullptr, nullptr));
        if (!dataset_ && CPLGetLastErrorType() != CE_None) fail_as_damaged();
        if (!dataset_)
            throw Error("it is not a raster in a format that voxelscope reads; gdal_translate can make it a GeoTIFF");
    }

    [[nodiscard]] glm::ivec2 size() const override {
        return {GDALGetRasterXSize(dataset_.get()), GDALGetRasterYSize(dataset_.get())};
    }

    [[nodiscard]] int bands() const override { return GDALGetRasterCount(dataset_.get()); }

    [[nodiscard]] bool has_bytes() const override {
        return GDALGetRasterDataType(GDALGetRasterBand(dataset_.get(), 1)) == GDT_Byte;
    }

    [[nodiscard]] std::vector<Path> files() const override {
        const CPLStringList names(GDALGetFileList(dataset_.get()));
        return {names.List(), names.List() + names.size()};
    }

    [[nodiscard]] Metadata rpc() const override {
        Metadata metadata;
        CPLErrorReset();
        for (CSLConstList item = GDALGetMetadata(dataset_.get(), "RPC"); item != nullptr && *item != nullptr; ++item) {
            const std::string_view text = *item;
            if (const std::size_t equals = text.find('='); equals != std::string_view::npos)
                metadata.emplace(text.substr(0, equals), text.substr(equals + 1));
        }
        if (metadata.empty() && CPLGetLastErrorType() >= CE_Failure)
            throw Error("its RPC is truncated or damaged ({})", CPLGetLastErrorMsg());
        return metadata;
    }

    [[nodiscard]] std::vector<float> read(int band, const RasterWindow& window) const override {
        GDALRasterBandH handle = GDALGetRasterBand(dataset_.get(), band + 1);
        int has_no_data = 0;
        const auto no_data = static_cast<float>(GDALGetRasterNoDataValue(handle, &has_no_data));
        const double unit = metres_in(GDALGetRasterUnitType(handle));
        const double scale = unit * GDALGetRasterScale(handle, nullptr);
        const double offset = unit * GDALGetRasterOffset(handle, nullptr);

        // Whole rows, as GDAL would thin them out from overviews, which a file may keep anywhere.
        const int width = (window.count.x - 1) * window.step + 1;
        std::vector<float> row(static_cast<std::size_t>(width));
        std::vector<float> values;
        values.reserve(window.cells());
        for (int y = 0; y < window.count.y; ++y) {
            if (GDALRasterIO(handle, GF_Read, window.first.x, window.first.y + y * window.step, width, 1, row.data(),
                             width, 1, GDT_Float32, 0, 0) != CE_None) {
                fail_as_damaged();
            }
            for (std::size_t x = 0; x < row.size(); x += static_cast<std::size_t>(window.step)) {
                // The lowest float is no-data too, whether or not the file says so.
                const bool is_valid = std::abs(row[x]) < 1e30F && (has_no_data == 0 || row[x] != no_data);
                values.push_back(is_valid ? static_cast<float>(row[x] * scale + offset) : NAN);
            }
        }
        return values;
    }

    [[nodiscard]] std::optional<Geotransform> geotransform() const override {
        Geotransform found{};
        return GDALGetGeoTransform(dataset_.get(), found.data()) == CE_None ? std::optional(found) : std::nullopt;
    }

    [[nodiscard]] bool has_coordinate_system() const override {
        OGRSpatialReferenceH system = GDALGetSpatialRef(dataset_.get());
        return system != nullptr && (OSRIsProjected(system) != 0 || OSRIsGeographic(system) != 0);
    }

    void transform(std::span<glm::dvec2> places, bool to_wgs84) const override {
        const Handle wgs84(OSRNewSpatialReference(nullptr), OSRRelease);
        OSRSetWellKnownGeogCS(wgs84.get(), "WGS84");
        OSRSetAxisMappingStrategy(wgs84.get(), OAMS_TRADITIONAL_GIS_ORDER);
        OGRSpatialReferenceH own = GDALGetSpatialRef(dataset_.get());
        const Handle way(OCTNewCoordinateTransformation(to_wgs84 ? own : wgs84.get(), to_wgs84 ? wgs84.get() : own),
                         OCTDestroyCoordinateTransformation);
        if (!way) throw Error("its coordinate system has no relation to WGS84 ({})", CPLGetLastErrorMsg());
        std::vector<double> x;
        std::vector<double> y;
        std::vector<int> worked(places.size());
        for (const glm::dvec2 place : places) {
            x.push_back(place.x);
            y.push_back(place.y);
        }
        OCTTransformEx(way.get(), static_cast<int>(places.size()), x.data(), y.data(), nullptr, worked.data());
        for (std::size_t index = 0; index < places.size(); ++index)
            places[index] = worked[index] != 0 ? glm::dvec2(x[index], y[index]) : glm::dvec2(std::nan(""));
    }

private:
    Handle dataset_{nullptr, [](void* dataset) { GDALClose(dataset); }};
};

/// GDAL, kept quiet and off the network.
class LocalGdal final : public Gdal {
public:
    LocalGdal() {
        CPLSetErrorHandler(CPLQuietErrorHandler);
        CPLSetConfigOption("GDAL_DRIVER_PATH", "disable");
        CPLSetConfigOption("GDAL_CACHEMAX", "256");
        OSRSetPROJEnableNetwork(0);
        GDALAllRegister();
        for (int index = GDALGetDriverCount() - 1; index >= 0; --index) {
            GDALDriverH driver = GDALGetDriver(index);
            if (std::ranges::count(local_drivers, GDALGetDriverShortName(driver)) != 0) continue;
            GDALDeregisterDriver(driver);
            GDALDestroyDriver(driver);
        }
    }

    [[nodiscard]] std::unique_ptr<GdalDataset> open(const Path& file) const override {
        return std::make_unique<Dataset>(file);
    }

    void encode_tiff(glm::ivec2 size, std::span<const float> values, const Metadata& rpc,
                     const Writer& write) const override {
        static std::atomic<unsigned> serial;
        const std::string name = fmt::format("/vsimem/voxelscope-{}.tif", serial++);
        const std::array<const char*, 5> options{"COMPRESS=DEFLATE", "ZLEVEL=1", "PREDICTOR=3", "BIGTIFF=IF_SAFER"};
        CPLErrorReset();
        CPLErr status = CE_Failure;
        if (GDALDatasetH dataset = GDALCreate(GDALGetDriverByName("GTiff"), name.c_str(), size.x, size.y, 1,
                                              GDT_Float32, const_cast<char**>(options.data()))) {
            for (const auto& [key, value] : rpc) GDALSetMetadataItem(dataset, key.c_str(), value.c_str(), "RPC");
            GDALRasterBandH band = GDALGetRasterBand(dataset, 1);
            GDALSetRasterNoDataValue(band, std::nan(""));
            status = GDALRasterIO(band, GF_Write, 0, 0, size.x, size.y, const_cast<float*>(values.data()), size.x,
                                  size.y, GDT_Float32, 0, 0);
            GDALClose(dataset);
        }
        const bool failed = status != CE_None || CPLGetLastErrorType() >= CE_Failure;
        vsi_l_offset length = 0;
        const Handle bytes(VSIGetMemFileBuffer(name.c_str(), &length, 1), VSIFree);
        if (failed || !bytes) throw Error("cannot make the TIFF: {}", CPLGetLastErrorMsg());
        write(std::span(static_cast<const std::byte*>(bytes.get()), length));
    }
};

}  // namespace
}  // namespace vs

const vs::Gdal* voxelscope_gdal() {
    static const vs::LocalGdal gdal;
    return &gdal;
}
