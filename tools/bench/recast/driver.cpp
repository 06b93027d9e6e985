// Recast and Detour as a child process of `nodegraph-bench`. Lengths are metres, and Y is up.
//
// It reads commands, as words, from standard input, and answers each in whole lines:
//
//   level RADIUS HEIGHT CLIMB SLOPE TILE VERTICES TRIANGLES    no answer; a TILE of 0 means a solo mesh
//   build                                                      SECONDS POLYGONS BYTES
//   points COUNT ANCHORS                                       X Y Z, for each
//   routes ENDS                                                SECONDS STATUS LENGTH, for each two ends
//   crowd SPEED ACCELERATION ENDS                              no answer; an agent for each two ends
//   step FRAMES SECONDS                                        CPU_SECONDS, then X Y Z for each agent, for each frame
//
// A list is its length, then three numbers for each item. A command is read whole before it is answered, so
// neither pipe can fill while the other waits.

#include "crowd.h"

#include <recastnavigation/DetourCommon.h>
#include <recastnavigation/DetourNavMesh.h>
#include <recastnavigation/DetourNavMeshBuilder.h>
#include <recastnavigation/DetourNavMeshQuery.h>
#include <recastnavigation/Recast.h>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cmath>
#include <ctime>
#include <iomanip>
#include <iostream>
#include <memory>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

constexpr float DEMO_RADIUS = 0.6f;
constexpr int SEARCH_NODES = 65535;
// The demo's 256 would cut routes across the terrain short.
constexpr int LONGEST_PATH = 8192;
constexpr int TILE_AND_POLYGON_BITS = 22;
constexpr int MOST_SPANS = 1 << 24;

constexpr unsigned short WALKABLE = 1;
constexpr unsigned short ANCHORED = 2;

using Clock = std::chrono::steady_clock;

double secondsSince(Clock::time_point start) { return std::chrono::duration<double>(Clock::now() - start).count(); }

double threadSeconds() {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec + time.tv_nsec / 1e9;
}

void require(bool holds, const char* step) {
    if (!holds) throw std::runtime_error(std::string(step) + " failed");
}

template <class T> using Owned = std::unique_ptr<T, void (*)(T*)>;

template <class T> Owned<T> own(T* object, void (*release)(T*)) {
    require(object != nullptr, "an allocation");
    return Owned<T>(object, release);
}

template <class T> T read() {
    T value{};
    require(static_cast<bool>(std::cin >> value), "reading a command");
    return value;
}

template <class T> std::vector<T> readTriples() {
    std::vector<T> values(3 * read<size_t>());
    std::generate(values.begin(), values.end(), read<T>);
    return values;
}

// `<<` would take a large share of a crowd's run to format its positions.
void printPoint(const float* at) {
    char line[64], *end = line;
    for (int axis = 0; axis < 3; ++axis) {
        end = std::to_chars(end, std::end(line) - 1, at[axis]).ptr;
        *end++ = axis < 2 ? ' ' : '\n';
    }
    std::cout.write(line, end - line);
}

struct Level {
    float radius = 0, height = 0, climb = 0, slope = 0;
    int tileSize = 0;
    std::vector<float> vertices;
    std::vector<int> triangles;

    // Another agent gets the demo's settings in proportion to its radius.
    float scale() const { return radius / DEMO_RADIUS; }
    int vertexCount() const { return static_cast<int>(vertices.size() / 3); }
};

Level readLevel() {
    return {read<float>(), read<float>(), read<float>(), read<float>(), read<int>(), readTriples<float>(),
            readTriples<int>()};
}

rcConfig demoConfig(const Level& level) {
    rcConfig config{};
    config.cs = level.radius / 2;
    config.ch = 0.2f * level.scale();
    config.walkableSlopeAngle = level.slope;
    config.walkableHeight = static_cast<int>(std::ceil(level.height / config.ch));
    config.walkableClimb = static_cast<int>(std::floor(level.climb / config.ch));
    config.walkableRadius = static_cast<int>(std::ceil(level.radius / config.cs));
    config.maxEdgeLen = 40;
    config.maxSimplificationError = 1.3f;
    config.minRegionArea = 8 * 8;
    config.mergeRegionArea = 20 * 20;
    config.maxVertsPerPoly = 6;
    config.detailSampleDist = 6 * config.cs;
    config.detailSampleMaxError = config.ch;
    rcCalcBounds(level.vertices.data(), level.vertexCount(), config.bmin, config.bmax);
    rcCalcGridSize(config.bmin, config.bmax, config.cs, &config.width, &config.height);
    return config;
}

Owned<rcCompactHeightfield> walkableSpans(rcContext* context, const rcConfig& config, const Level& level,
                                          const std::vector<int>& triangles) {
    const auto solid = own(rcAllocHeightfield(), rcFreeHeightField);
    require(rcCreateHeightfield(context, *solid, config.width, config.height, config.bmin, config.bmax, config.cs,
                                config.ch),
            "rcCreateHeightfield");
    const int count = static_cast<int>(triangles.size() / 3);
    std::vector<unsigned char> areas(count);
    rcMarkWalkableTriangles(context, config.walkableSlopeAngle, level.vertices.data(), level.vertexCount(),
                            triangles.data(), count, areas.data());
    require(rcRasterizeTriangles(context, level.vertices.data(), level.vertexCount(), triangles.data(), areas.data(),
                                 count, *solid, config.walkableClimb),
            "rcRasterizeTriangles");
    rcFilterLowHangingWalkableObstacles(context, config.walkableClimb, *solid);
    rcFilterLedgeSpans(context, config.walkableHeight, config.walkableClimb, *solid);
    rcFilterWalkableLowHeightSpans(context, config.walkableHeight, *solid);

    auto spans = own(rcAllocCompactHeightfield(), rcFreeCompactHeightfield);
    require(rcBuildCompactHeightfield(context, config.walkableHeight, config.walkableClimb, *solid, *spans),
            "rcBuildCompactHeightfield");
    // Recast does not notice, and goes on to find no floor.
    if (spans->spanCount > MOST_SPANS) throw std::runtime_error("the level is too wide for a solo mesh");
    require(rcErodeWalkableArea(context, config.walkableRadius, *spans), "rcErodeWalkableArea");
    return spans;
}

struct Navmesh {
    Owned<dtNavMesh> mesh = own(dtAllocNavMesh(), dtFreeNavMesh);
    int polygons = 0;
    long bytes = 0;
};

void addTile(Navmesh& navmesh, const rcConfig& config, const Level& level, const std::vector<int>& triangles,
             int column, int row) {
    rcContext context(false);
    const auto spans = walkableSpans(&context, config, level, triangles);
    require(rcBuildDistanceField(&context, *spans), "rcBuildDistanceField");
    require(rcBuildRegions(&context, *spans, config.borderSize, config.minRegionArea, config.mergeRegionArea),
            "rcBuildRegions");
    const auto contours = own(rcAllocContourSet(), rcFreeContourSet);
    require(rcBuildContours(&context, *spans, config.maxSimplificationError, config.maxEdgeLen, *contours),
            "rcBuildContours");
    if (contours->nconts == 0) return;
    const auto coarse = own(rcAllocPolyMesh(), rcFreePolyMesh);
    require(rcBuildPolyMesh(&context, *contours, config.maxVertsPerPoly, *coarse), "rcBuildPolyMesh");
    const auto detail = own(rcAllocPolyMeshDetail(), rcFreePolyMeshDetail);
    require(rcBuildPolyMeshDetail(&context, *coarse, *spans, config.detailSampleDist, config.detailSampleMaxError,
                                  *detail),
            "rcBuildPolyMeshDetail");
    std::fill_n(coarse->flags, coarse->npolys, WALKABLE);

    dtNavMeshCreateParams tile{};
    tile.verts = coarse->verts;
    tile.vertCount = coarse->nverts;
    tile.polys = coarse->polys;
    tile.polyAreas = coarse->areas;
    tile.polyFlags = coarse->flags;
    tile.polyCount = coarse->npolys;
    tile.nvp = coarse->nvp;
    tile.detailMeshes = detail->meshes;
    tile.detailVerts = detail->verts;
    tile.detailVertsCount = detail->nverts;
    tile.detailTris = detail->tris;
    tile.detailTriCount = detail->ntris;
    tile.walkableHeight = level.height;
    tile.walkableRadius = level.radius;
    tile.walkableClimb = level.climb;
    tile.tileX = column;
    tile.tileY = row;
    tile.cs = config.cs;
    tile.ch = config.ch;
    tile.buildBvTree = true;
    rcVcopy(tile.bmin, coarse->bmin);
    rcVcopy(tile.bmax, coarse->bmax);

    unsigned char* data = nullptr;
    int size = 0;
    require(dtCreateNavMeshData(&tile, &data, &size), "dtCreateNavMeshData");
    const dtStatus added = level.tileSize == 0 ? navmesh.mesh->init(data, size, DT_TILE_FREE_DATA)
                                               : navmesh.mesh->addTile(data, size, DT_TILE_FREE_DATA, 0, nullptr);
    require(dtStatusSucceed(added), "adding a tile");
    navmesh.polygons += coarse->npolys;
    navmesh.bytes += size;
}

struct TileGrid {
    const float* origin;
    float side, border;
    int columns, rows;
};

// For each tile, row by row, the triangles that may touch it or its border.
std::vector<std::vector<int>> trianglesByTile(const Level& level, const TileGrid& grid) {
    std::vector<std::vector<int>> bins(static_cast<size_t>(grid.columns) * grid.rows);
    for (size_t first = 0; first < level.triangles.size(); first += 3) {
        const int* corners = &level.triangles[first];
        const auto tilesAlong = [&](int axis, int count) {
            const auto at = [&](int corner) { return level.vertices[3 * corners[corner] + axis] - grid.origin[axis]; };
            const auto tileAt = [&](float at) { return std::clamp(static_cast<int>(at / grid.side), 0, count - 1); };
            const auto [least, most] = std::minmax({at(0), at(1), at(2)});
            return std::pair(tileAt(least - grid.border), tileAt(most + grid.border));
        };
        const auto [firstColumn, lastColumn] = tilesAlong(0, grid.columns);
        const auto [firstRow, lastRow] = tilesAlong(2, grid.rows);
        for (int row = firstRow; row <= lastRow; ++row) {
            for (int column = firstColumn; column <= lastColumn; ++column) {
                auto& bin = bins[row * grid.columns + column];
                bin.insert(bin.end(), corners, corners + 3);
            }
        }
    }
    return bins;
}

void addTiles(Navmesh& navmesh, const rcConfig& whole, const Level& level) {
    rcConfig config = whole;
    config.tileSize = level.tileSize;
    config.borderSize = config.walkableRadius + 3;
    config.width = config.height = config.tileSize + 2 * config.borderSize;
    const auto tilesOver = [&](int cells) { return (cells + config.tileSize - 1) / config.tileSize; };
    const TileGrid grid{whole.bmin, config.tileSize * config.cs, config.borderSize * config.cs, tilesOver(whole.width),
                        tilesOver(whole.height)};

    dtNavMeshParams layout{};
    rcVcopy(layout.orig, grid.origin);
    layout.tileWidth = layout.tileHeight = grid.side;
    layout.maxTiles = static_cast<int>(dtNextPow2(grid.columns * grid.rows));
    layout.maxPolys = (1 << TILE_AND_POLYGON_BITS) / layout.maxTiles;
    require(dtStatusSucceed(navmesh.mesh->init(&layout)), "dtNavMesh::init");

    const auto bins = trianglesByTile(level, grid);
    for (int row = 0; row < grid.rows; ++row) {
        for (int column = 0; column < grid.columns; ++column) {
            for (const auto& [axis, index] : {std::pair(0, column), std::pair(2, row)}) {
                config.bmin[axis] = grid.origin[axis] + index * grid.side - grid.border;
                config.bmax[axis] = grid.origin[axis] + (index + 1) * grid.side + grid.border;
            }
            addTile(navmesh, config, level, bins[row * grid.columns + column], column, row);
        }
    }
}

Navmesh buildNavmesh(const Level& level) {
    require(!level.triangles.empty(), "finding any triangle");
    Navmesh navmesh;
    const rcConfig config = demoConfig(level);
    if (level.tileSize == 0) {
        addTile(navmesh, config, level, level.triangles, 0, 0);
    } else {
        addTiles(navmesh, config, level);
    }
    require(navmesh.polygons > 0, "finding any floor");
    return navmesh;
}

// From 0 up to 1, and the same in every run. Detour takes a plain function, so the state is static.
float randomShare() {
    static std::mt19937 generator(1);
    return static_cast<float>(generator() >> 8) / (1 << 24);
}

struct Route {
    const char* status;
    float length;
};

class Finder {
public:
    Finder(Navmesh built, float scale) : navmesh(std::move(built)), reach{2 * scale, 4 * scale, 2 * scale} {
        require(dtStatusSucceed(query->init(navmesh.mesh.get(), SEARCH_NODES)), "dtNavMeshQuery::init");
    }

    // With anchors, only on floor that is connected to one of them.
    void printRandomPoints(int count, const std::vector<float>& anchors) {
        dtQueryFilter wanted;
        if (!anchors.empty()) {
            markConnected(anchors);
            wanted.setIncludeFlags(ANCHORED);
        }
        for (int index = 0; index < count; ++index) {
            dtPolyRef polygon = 0;
            float at[3];
            // A draw fails if it picks a tile that has no wanted polygon.
            for (int tries = 0; dtStatusFailed(query->findRandomPoint(&wanted, randomShare, &polygon, at)); ++tries) {
                require(tries < 1000, "findRandomPoint");
            }
            printPoint(at);
        }
    }

    Route route(const float* from, const float* to) {
        float start[3], goal[3];
        const dtPolyRef first = nearest(from, start), last = nearest(to, goal);
        if (!first) return {"bad_start", 0};
        if (!last) return {"bad_goal", 0};
        int polygons = 0, count = 0;
        const dtStatus found =
            query->findPath(first, last, start, goal, &anyFloor, corridor.data(), &polygons, LONGEST_PATH);
        if (polygons == 0 || corridor[polygons - 1] != last) {
            return {dtStatusDetail(found, DT_OUT_OF_NODES | DT_BUFFER_TOO_SMALL) ? "over_budget" : "unreachable", 0};
        }
        const dtStatus pulled = query->findStraightPath(start, goal, corridor.data(), polygons, corners.data(),
                                                        nullptr, nullptr, &count, LONGEST_PATH);
        require(dtStatusSucceed(pulled), "findStraightPath");
        float length = 0;
        for (int index = 1; index < count; ++index) length += dtVdist(&corners[3 * index - 3], &corners[3 * index]);
        return {"arrived", length};
    }

    // The crowd must not outlive this finder.
    std::unique_ptr<Crowd> startCrowd(const Agent& agent, const std::vector<float>& ends) {
        return std::make_unique<Crowd>(navmesh.mesh.get(), agent, ends, reach);
    }

private:
    dtPolyRef nearest(const float* at, float* onFloor) const {
        dtPolyRef polygon = 0;
        query->findNearestPoly(at, reach, &anyFloor, &polygon, onFloor);
        return polygon;
    }

    void markConnected(const std::vector<float>& anchors) {
        std::vector<dtPolyRef> pending;
        for (size_t first = 0; first < anchors.size(); first += 3) pending.push_back(nearest(&anchors[first], nullptr));
        while (!pending.empty()) {
            const dtPolyRef next = pending.back();
            pending.pop_back();
            const dtMeshTile* tile = nullptr;
            const dtPoly* polygon = nullptr;
            if (dtStatusFailed(navmesh.mesh->getTileAndPolyByRef(next, &tile, &polygon))) continue;
            if (polygon->flags & ANCHORED) continue;
            navmesh.mesh->setPolyFlags(next, WALKABLE | ANCHORED);
            for (auto link = polygon->firstLink; link != DT_NULL_LINK; link = tile->links[link].next) {
                pending.push_back(tile->links[link].ref);
            }
        }
    }

    Navmesh navmesh;
    float reach[3];
    Owned<dtNavMeshQuery> query = own(dtAllocNavMeshQuery(), dtFreeNavMeshQuery);
    dtQueryFilter anyFloor;
    std::vector<dtPolyRef> corridor = std::vector<dtPolyRef>(LONGEST_PATH);
    std::vector<float> corners = std::vector<float>(3 * LONGEST_PATH);
};

// Printing waits for the end, so that it does not cool the caches between routes.
void printRoutes(Finder& finder, const std::vector<float>& ends) {
    std::vector<std::pair<double, Route>> timed(ends.size() / 6);
    for (size_t index = 0; index < timed.size(); ++index) {
        const auto start = Clock::now();
        const Route route = finder.route(&ends[6 * index], &ends[6 * index + 3]);
        timed[index] = {secondsSince(start), route};
    }
    for (const auto& [seconds, route] : timed) {
        std::cout << seconds << ' ' << route.status << ' ' << route.length << '\n';
    }
}

// Printing waits for the end here too.
void printFrames(Crowd& crowd, int count, float seconds) {
    std::vector<std::pair<double, std::vector<float>>> frames(count);
    for (auto& [spent, positions] : frames) {
        const double start = threadSeconds();
        crowd.step(seconds);
        spent = threadSeconds() - start;
        crowd.appendPositions(positions);
    }
    for (const auto& [spent, positions] : frames) {
        std::cout << spent << '\n';
        for (size_t first = 0; first < positions.size(); first += 3) printPoint(&positions[first]);
    }
}

void serve() {
    Level level;
    std::unique_ptr<Finder> finder;
    std::unique_ptr<Crowd> crowd;
    for (std::string command; std::cin >> command; std::cout.flush()) {
        if (command == "level") {
            level = readLevel();
        } else if (command == "build") {
            const auto start = Clock::now();
            Navmesh navmesh = buildNavmesh(level);
            const double seconds = secondsSince(start);
            std::cout << seconds << ' ' << navmesh.polygons << ' ' << navmesh.bytes << '\n';
            crowd.reset();
            finder = std::make_unique<Finder>(std::move(navmesh), level.scale());
        } else if (command == "points" && finder) {
            const int count = read<int>();
            finder->printRandomPoints(count, readTriples<float>());
        } else if (command == "routes" && finder) {
            printRoutes(*finder, readTriples<float>());
        } else if (command == "crowd" && finder) {
            const Agent agent{level.radius, level.height, read<float>(), read<float>()};
            crowd = finder->startCrowd(agent, readTriples<float>());
        } else if (command == "step" && crowd) {
            const int count = read<int>();
            printFrames(*crowd, count, read<float>());
        } else {
            throw std::runtime_error("`" + command + "` is not a command, or needs a `build` or a `crowd` first");
        }
    }
}

}  // namespace

int main() {
    std::ios::sync_with_stdio(false);
    std::cin.tie(nullptr);
    std::cout << std::setprecision(9);
    try {
        serve();
    } catch (const std::exception& error) {
        std::cerr << "recast driver: " << error.what() << '\n';
        return 1;
    }
}
