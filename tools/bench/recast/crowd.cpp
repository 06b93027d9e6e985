#include "crowd.h"

#include <stdexcept>

namespace {

// The demo's "high" quality of avoidance.
constexpr unsigned char QUALITY = 3;
// DetourCrowd's corridors have this fixed length. It plans again as an agent nears the end of one.
constexpr int CORRIDOR_POLYGONS = 256;
// DetourCrowd's own 4,096 would cut searches on a large level short.
constexpr int SEARCH_NODES = 65535;

dtCrowdAgentParams demoParams(const Agent& agent) {
    dtCrowdAgentParams params{};
    params.radius = agent.radius;
    params.height = agent.height;
    params.maxSpeed = agent.speed;
    params.maxAcceleration = agent.acceleration;
    params.collisionQueryRange = 12 * agent.radius;
    params.pathOptimizationRange = 30 * agent.radius;
    params.obstacleAvoidanceType = QUALITY;
    params.updateFlags =
        DT_CROWD_ANTICIPATE_TURNS | DT_CROWD_OPTIMIZE_VIS | DT_CROWD_OPTIMIZE_TOPO | DT_CROWD_OBSTACLE_AVOIDANCE;
    return params;
}

void setDemoAvoidance(dtCrowd& crowd) {
    dtObstacleAvoidanceParams sampling = *crowd.getObstacleAvoidanceParams(QUALITY);
    sampling.velBias = 0.5f;
    sampling.adaptiveDivs = 7;
    sampling.adaptiveRings = 3;
    sampling.adaptiveDepth = 3;
    crowd.setObstacleAvoidanceParams(QUALITY, &sampling);
}

}  // namespace

Crowd::Crowd(dtNavMesh* navmesh, const Agent& agent, const std::vector<float>& ends, const float* reach)
    : count(static_cast<int>(ends.size() / 6)) {
    if (!crowd || !crowd->init(count, agent.radius, navmesh) ||
        !pathQueue().init(CORRIDOR_POLYGONS, SEARCH_NODES, navmesh)) {
        throw std::runtime_error("dtCrowd::init failed");
    }
    setDemoAvoidance(*crowd);
    const auto nearest = [&](const float* at, float* onFloor) {
        dtPolyRef polygon = 0;
        crowd->getNavMeshQuery()->findNearestPoly(at, reach, crowd->getFilter(0), &polygon, onFloor);
        if (!polygon) throw std::runtime_error("an end of a trip is not on the navmesh");
        return polygon;
    };
    const dtCrowdAgentParams params = demoParams(agent);
    for (int index = 0; index < count; ++index) {
        float start[3], goal[3];
        nearest(&ends[6 * index], start);
        const dtPolyRef last = nearest(&ends[6 * index + 3], goal);
        if (crowd->addAgent(start, &params) != index || !crowd->requestMoveTarget(index, last, goal)) {
            throw std::runtime_error("adding an agent failed");
        }
    }
}

void Crowd::step(float seconds) {
    // DetourCrowd's own search budget does not grow with the crowd, so thousands would wait minutes for their paths.
    pathQueue().update(count);
    crowd->update(seconds, nullptr);
}

void Crowd::appendPositions(std::vector<float>& positions) {
    for (int index = 0; index < count; ++index) {
        const float* at = crowd->getAgent(index)->npos;
        positions.insert(positions.end(), at, at + 3);
    }
}

// DetourCrowd has no settings for its searches, and gives out its queue only as const.
dtPathQueue& Crowd::pathQueue() { return *const_cast<dtPathQueue*>(crowd->getPathQueue()); }
