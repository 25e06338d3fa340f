// Walks the characters' course with Jolt's CharacterVirtual. What is not set here keeps Jolt's default.
#include "bench/walkers.h"

#include <Jolt/Jolt.h>

#include <Jolt/Core/JobSystemSingleThreaded.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Character/CharacterVirtual.h>
#include <Jolt/Physics/Collision/BroadPhase/BroadPhaseLayerInterfaceTable.h>
#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/Collision/Shape/CapsuleShape.h>
#include <Jolt/Physics/Collision/Shape/MeshShape.h>
#include <Jolt/Physics/PhysicsSystem.h>

#include <vector>

void bench_start_jolt(); // in jolt.cpp

namespace {

using namespace JPH;

constexpr float tick_seconds = 1.0f / BENCH_TICK_RATE;

// All bodies are static, and on one layer.
struct Crowd {
    BroadPhaseLayerInterfaceTable layers{1, 1};
    ObjectVsBroadPhaseLayerFilter any_broad_layer;
    ObjectLayerPairFilter any_pair;
    TempAllocatorImpl scratch{16 << 20};
    JobSystemSingleThreaded jobs{cMaxPhysicsJobs};
    PhysicsSystem system;
    CharacterVirtual::ExtendedUpdateSettings update;
    std::vector<Ref<CharacterVirtual>> walkers;
};

Vec3 narrow(bench_vec v) {
    return Vec3(float(v.x), float(v.y), float(v.z));
}

void add_static(PhysicsSystem &system, const Shape *shape, bench_vec position) {
    BodyCreationSettings def(shape, RVec3(narrow(position)), Quat::sIdentity(), EMotionType::Static, 0);
    BodyID body = system.GetBodyInterfaceNoLock().CreateAndAddBody(def, EActivation::DontActivate);
    bench_require(!body.IsInvalid(), "Jolt refused a body");
}

void add_ground(PhysicsSystem &system, const bench_ground &ground) {
    VertexList vertices;
    IndexedTriangleList triangles;
    for (size_t i = 0; i < ground.point_count; i++) {
        vertices.emplace_back(float(ground.points[i].x), float(ground.points[i].y),
                              float(ground.points[i].z));
    }
    for (size_t i = 0; i < 3 * ground.triangle_count; i += 3) {
        triangles.emplace_back(ground.corners[i], ground.corners[i + 1], ground.corners[i + 2], 0);
    }
    Shape::ShapeResult mesh = MeshShapeSettings(vertices, triangles).Create();
    bench_require(mesh.IsValid(), "Jolt refused the ground");
    add_static(system, mesh.Get(), {0, 0, 0});
}

void *create(const bench_course *course, idem_lanes) {
    bench_start_jolt();
    Crowd *crowd = new Crowd;
    PhysicsSystem &system = crowd->system;
    system.Init(uint(course->steps.body_count + 1), 0, 1024, 1024, crowd->layers, crowd->any_broad_layer,
                crowd->any_pair);
    add_ground(system, course->ground);
    for (size_t i = 0; i < course->steps.body_count; i++) {
        const bench_body &box = course->steps.bodies[i];
        add_static(system, new BoxShape(narrow(box.half_extents)), box.position);
    }
    system.OptimizeBroadPhase();

    CharacterVirtualSettings settings;
    settings.mShape = new CapsuleShape(float(WALKER_HALF_LENGTH), float(WALKER_RADIUS));
    settings.mSupportingVolume = Plane(Vec3::sAxisY(), float(WALKER_HALF_LENGTH)); // its lower half ball
    settings.mMaxSlopeAngle = float(WALKER_SLOPE_LIMIT);
    settings.mCharacterPadding = float(WALKER_SKIN);
    crowd->update.mWalkStairsStepUp = Vec3(0, float(WALKER_STEP_HEIGHT), 0);
    crowd->update.mStickToFloorStepDown = Vec3(0, float(-WALKER_SNAP_DISTANCE), 0);
    for (bench_vec start : course->starts) {
        crowd->walkers.emplace_back(
            new CharacterVirtual(&settings, RVec3(narrow(start)), Quat::sIdentity(), &system));
    }
    return crowd;
}

bool is_on_floor(const CharacterVirtual &walker) {
    return walker.GetGroundState() == CharacterVirtual::EGroundState::OnGround;
}

bench_walker move(void *context, size_t index, bench_vec walk) {
    Crowd *crowd = static_cast<Crowd *>(context);
    CharacterVirtual &walker = *crowd->walkers[index];
    const Vec3 gravity(0, float(-BENCH_GRAVITY), 0);
    walk.y = is_on_floor(walker) ? 0 : walker.GetLinearVelocity().GetY();
    walker.SetLinearVelocity(narrow(walk) + gravity * tick_seconds);
    walker.ExtendedUpdate(tick_seconds, gravity, crowd->update, {}, {}, {}, {}, crowd->scratch);
    RVec3 at = walker.GetPosition();
    return {{at.GetX(), at.GetY(), at.GetZ()}, is_on_floor(walker)};
}

void step(void *context) {
    Crowd *crowd = static_cast<Crowd *>(context);
    EPhysicsUpdateError error = crowd->system.Update(tick_seconds, 1, &crowd->scratch, &crowd->jobs);
    bench_require(error == EPhysicsUpdateError::None, "Jolt's step failed");
}

void destroy(void *context) {
    delete static_cast<Crowd *>(context);
}

} // namespace

const bench_walkers bench_jolt_walkers = {create, move, step, destroy};
