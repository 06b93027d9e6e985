// DetourCrowd, with the settings that the crowd tool of Recast's demo starts with.

#pragma once

#include <recastnavigation/DetourCrowd.h>

#include <memory>
#include <vector>

struct Agent {
    float radius, height, speed, acceleration;
};

class Crowd {
public:
    // `ends` holds a start and a goal for each agent. Each is moved to the nearest floor within `reach`.
    Crowd(dtNavMesh* navmesh, const Agent& agent, const std::vector<float>& ends, const float* reach);

    void step(float seconds);

    // Appends X, Y and Z for each agent.
    void appendPositions(std::vector<float>& positions);

private:
    dtPathQueue& pathQueue();

    std::unique_ptr<dtCrowd, void (*)(dtCrowd*)> crowd{dtAllocCrowd(), dtFreeCrowd};
    int count;
};
