// Runs a benchmark scene in Jolt. What is not set here keeps Jolt's default.
#include "bench/engine.h"

#include <Jolt/Jolt.h>

#include <Jolt/Core/Factory.h>
#include <Jolt/Core/JobSystemSingleThreaded.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/Collision/Shape/CapsuleShape.h>
#include <Jolt/Physics/Collision/Shape/SphereShape.h>
#include <Jolt/Physics/PhysicsSystem.h>
#include <Jolt/RegisterTypes.h>

#include <vector>

using namespace JPH;

void bench_start_jolt() {
    bench_require(VerifyJoltVersionID(), "JOLT_FLAGS differs from the definitions that Jolt was built with");
    if (!Factory::sInstance) {
        RegisterDefaultAllocator();
        Factory::sInstance = new Factory;
        RegisterTypes();
    }
}

namespace {

constexpr ObjectLayer fixed_layer = 0, moving_layer = 1;
constexpr uint max_pairs = 65536, max_contacts = 32768;

// Each object layer has a broad phase layer of its own, and static bodies do not meet each other.
struct Layers final : BroadPhaseLayerInterface, ObjectVsBroadPhaseLayerFilter, ObjectLayerPairFilter {
    uint GetNumBroadPhaseLayers() const override {
        return 2;
    }
    BroadPhaseLayer GetBroadPhaseLayer(ObjectLayer layer) const override {
        return BroadPhaseLayer(BroadPhaseLayer::Type(layer));
    }
#if defined(JPH_EXTERNAL_PROFILE) || defined(JPH_PROFILE_ENABLED)
    const char *GetBroadPhaseLayerName(BroadPhaseLayer) const override {
        return "layer";
    }
#endif
    bool ShouldCollide(ObjectLayer a, BroadPhaseLayer b) const override {
        return ShouldCollide(a, ObjectLayer(b.GetValue()));
    }
    bool ShouldCollide(ObjectLayer a, ObjectLayer b) const override {
        return a == moving_layer || b == moving_layer;
    }
};

struct World {
    Layers layers;
    TempAllocatorImpl scratch{64 << 20};
    JobSystemSingleThreaded jobs{cMaxPhysicsJobs};
    PhysicsSystem system;
    std::vector<BodyID> bodies;
};

Vec3 to_vec3(bench_vec v) {
    return Vec3(float(v.x), float(v.y), float(v.z));
}

ConvexShape *shape_of(const bench_body &from) {
    if (from.form == BENCH_BALL) {
        return new SphereShape(float(from.radius));
    }
    if (from.form == BENCH_CAPSULE) {
        return new CapsuleShape(float(from.half_length), float(from.radius));
    }
    return new BoxShape(to_vec3(from.half_extents));
}

BodyID add_body(BodyInterface &bodies, const bench_body &from) {
    Ref<ConvexShape> shape = shape_of(from);
    shape->SetDensity(float(BENCH_DENSITY));
    BodyCreationSettings def(shape, RVec3(to_vec3(from.position)), Quat::sIdentity(),
                             from.is_static ? EMotionType::Static : EMotionType::Dynamic,
                             from.is_static ? fixed_layer : moving_layer);
    def.mFriction = float(BENCH_FRICTION);
    def.mLinearDamping = def.mAngularDamping = 0;
    def.mAllowSleeping = false;
    BodyID body = bodies.CreateAndAddBody(def, EActivation::Activate);
    bench_require(!body.IsInvalid(), "Jolt refused a body");
    return body;
}

void *create(const bench_scene *scene, idem_lanes) {
    bench_start_jolt();
    World *world = new World;
    PhysicsSystem &system = world->system;
    system.Init(uint(scene->body_count), 0, max_pairs, max_contacts, world->layers, world->layers,
                world->layers);
    system.SetGravity(Vec3(0, float(-BENCH_GRAVITY), 0));

    // Jolt has no substeps. A soft step solves and relaxes once in each, so it gets as many sweeps as that.
    PhysicsSettings settings;
    settings.mNumVelocitySteps = 2 * BENCH_SUBSTEPS;
    settings.mAllowSleeping = false;
    system.SetPhysicsSettings(settings);

    for (size_t i = 0; i < scene->body_count; i++) {
        world->bodies.push_back(add_body(system.GetBodyInterfaceNoLock(), scene->bodies[i]));
    }
    system.OptimizeBroadPhase();
    return world;
}

void step(void *context) {
    World *world = static_cast<World *>(context);
    EPhysicsUpdateError error =
        world->system.Update(1.0f / BENCH_TICK_RATE, 1, &world->scratch, &world->jobs);
    bench_require(error == EPhysicsUpdateError::None, "Jolt ran out of room for contacts");
}

bench_pose pose(const void *context, size_t index) {
    const World *world = static_cast<const World *>(context);
    RVec3 at;
    Quat turn;
    world->system.GetBodyInterfaceNoLock().GetPositionAndRotation(world->bodies[index], at, turn);
    return bench_pose3({at.GetX(), at.GetY(), at.GetZ()}, turn.GetX(), turn.GetY(), turn.GetZ(), turn.GetW());
}

void destroy(void *context) {
    delete static_cast<World *>(context);
}

} // namespace

const bench_engine bench_jolt = {"Jolt", create, step, nullptr, pose, destroy};
