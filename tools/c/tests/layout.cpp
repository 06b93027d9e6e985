// The header from C++: its functions link, and the structs that programs were compiled against stay as they were.
#include <cstddef>

#include "nodegraph.h"

static_assert(sizeof(NgStatus) == 4 && sizeof(NgOutcome) == 4 && sizeof(NgVec2) == 8 && sizeof(NgVec3) == 12, "");
static_assert(offsetof(NgSummary, leg_count) == 4 && offsetof(NgSummary, length) == 8, "");
static_assert(offsetof(NgSummary, cost) == 12 && offsetof(NgSummary, work) == 16, "");
static_assert(offsetof(NgLeg, from) == 4 && offsetof(NgLeg, to) == 16 && offsetof(NgLeg, node) == 28, "");
static_assert(offsetof(NgLeg, cost) == 32 && offsetof(NgLeg, apex) == 36 && offsetof(NgLeg, gate_count) == 40, "");
static_assert(offsetof(NgLeg, tag_count) == 44 && offsetof(NgLeg, gates) == 48, "");
static_assert(offsetof(NgLeg, tags) == 48 + sizeof(void *) && offsetof(NgLeg, action) == 48 + 2 * sizeof(void *), "");
static_assert(offsetof(NgLeg, data) == 48 + 3 * sizeof(void *) && offsetof(NgLeg, entity) == 48 + 4 * sizeof(void *), "");

int main() {
    return ng_abi_version() == NG_ABI_VERSION && ng_graph_warm(nullptr) == NG_STATUS_NULL_POINTER ? 0 : 1;
}
