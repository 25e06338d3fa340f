// Asks a world all that a game's logic could act on, and that its hash does not already fix.
#include "answers.h"

enum { ROOM = 64, SHORT_LIST = 4 };

struct asking {
    uint64_t *digest;
    const idem_world *world;
    bool is_3d;
    idem_fx metre;
    idem_random random;
};

static size_t least(size_t a, size_t b) {
    return a < b ? a : b;
}

static void note_hits(struct asking *asking, const idem_hit *hits, size_t count) {
    note(asking->digest, count);
    for (const idem_hit *hit = hits; hit < hits + least(count, SHORT_LIST); hit++) {
        uint64_t names[] = {hit->body.index,  hit->shape.index, hit->shape.generation, hit->body_owner,
                            hit->shape_owner, hit->material,    hit->feature,          hit->cell};
        NOTE_NUMBERS(asking->digest, names);
        NOTE_NUMBERS(asking->digest, hit->point);
        NOTE_NUMBERS(asking->digest, hit->normal);
        NOTE_NUMBERS(asking->digest, hit->fraction);
        NOTE_NUMBERS(asking->digest, hit->distance);
    }
}

static idem_geometry draw_probe(struct asking *asking) {
    idem_fx size = asking->metre / 4;
    switch (idem_random_below(&asking->random, asking->is_3d ? 4 : 3)) {
    case 0:
        return idem_ball(size);
    case 1:
        return idem_capsule(size, size);
    case 2:
        return asking->is_3d ? idem_box3(idem_vec3_of(size, size / 2, size))
                             : idem_box2(idem_vec2_of(size, size / 2));
    default:
        return idem_cylinder(size, size);
    }
}

// Calls the function of the world's dimension, whose first arguments differ. A query that leaves the world's
// range is refused, which is an answer too.
#define EITHER(in_2d, in_3d) note(asking->digest, (uint64_t)(asking->is_3d ? (in_3d) : (in_2d)))

static void ask_along(struct asking *asking, idem_vec3 from, idem_vec3 to) {
    const idem_world *world = asking->world;
    idem_vec2 a = idem_vec3_xy(from), b = idem_vec3_xy(to);
    idem_geometry probe = draw_probe(asking);
    idem_pose2 flat = {a, IDEM_FX(0.4)};
    idem_pose3 pose = {from, idem_quat_from_rotation_vector(IDEM_VEC3(0.1, 0.2, 0.4))};
    idem_hit hits[SHORT_LIST] = {0};
    size_t count = 0;
    EITHER(idem_ray2_closest(world, a, b, NULL, hits, NULL),
           idem_ray3_closest(world, from, to, NULL, hits, NULL));
    EITHER(idem_sweep2(world, &probe, flat, b, NULL, hits + 1, NULL),
           idem_sweep3(world, &probe, pose, to, NULL, hits + 1, NULL));
    EITHER(idem_point2_closest(world, a, asking->metre, NULL, hits + 2, NULL),
           idem_point3_closest(world, from, asking->metre, NULL, hits + 2, NULL));
    note_hits(asking, hits, 3);
    EITHER(idem_ray2_all(world, a, b, NULL, hits, SHORT_LIST, &count, NULL),
           idem_ray3_all(world, from, to, NULL, hits, SHORT_LIST, &count, NULL));
    note_hits(asking, hits, count);
    EITHER(idem_overlap2(world, &probe, flat, NULL, hits, SHORT_LIST, &count, NULL),
           idem_overlap3(world, &probe, pose, NULL, hits, SHORT_LIST, &count, NULL));
    note_hits(asking, hits, count);
    EITHER(idem_point2_shapes(world, a, NULL, hits, SHORT_LIST, &count, NULL),
           idem_point3_shapes(world, from, NULL, hits, SHORT_LIST, &count, NULL));
    note_hits(asking, hits, count);
}

// From a little way off, through the place and beyond it.
static void ask_around(struct asking *asking, idem_vec3 place) {
    idem_vec3 way = asking->is_3d ? idem_random_direction3(&asking->random)
                                  : idem_vec3_from_xy(idem_random_direction2(&asking->random));
    idem_fx distance = idem_random_fx(&asking->random, 0, 2 * asking->metre);
    ask_along(asking, idem_vec3_sub(place, idem_vec3_scale(way, distance)),
              idem_vec3_add(place, idem_vec3_scale(way, 3 * asking->metre)));
    idem_spring_arm arm = idem_spring_arm_default();
    idem_arm_end end = {0};
    note(asking->digest, (uint64_t)idem_spring_arm_reach(asking->world, &arm, place, way, &end, NULL));
    NOTE_NUMBERS(asking->digest, end.position);
}

static idem_vec3 note_motion_and_mass(struct asking *asking, idem_body body) {
    if (asking->is_3d) {
        idem_body3_def def = idem_body3_def_of(IDEM_STATIC);
        idem_mass3 mass;
        INSIST(idem_body3_read(asking->world, body, &def, &error));
        INSIST(idem_body3_read_mass(asking->world, body, &mass, &error));
        idem_vec3 motion[] = {def.position, def.velocity, def.angular_velocity};
        NOTE_NUMBERS(asking->digest, motion);
        NOTE_NUMBERS(asking->digest, def.rotation);
        NOTE_NUMBERS(asking->digest, mass);
        return def.position;
    }
    idem_body2_def def = idem_body2_def_of(IDEM_STATIC);
    idem_mass2 mass;
    INSIST(idem_body2_read(asking->world, body, &def, &error));
    INSIST(idem_body2_read_mass(asking->world, body, &mass, &error));
    idem_vec2 motion[] = {def.position, def.velocity, {def.angle, def.angular_velocity}};
    NOTE_NUMBERS(asking->digest, motion);
    NOTE_NUMBERS(asking->digest, mass);
    return idem_vec3_from_xy(def.position);
}

static void note_contacts(struct asking *asking, idem_body body) {
    idem_contact contacts[SHORT_LIST];
    size_t count = 0;
    INSIST(idem_body_contacts(asking->world, body, contacts, SHORT_LIST, &count, &error));
    for (const idem_contact *contact = contacts; contact < contacts + least(count, SHORT_LIST); contact++) {
        note(asking->digest, contact->b.shape.index);
        NOTE_NUMBERS(asking->digest, contact->normal);
        for (uint32_t i = 0; i < contact->point_count; i++) {
            NOTE_NUMBERS(asking->digest, contact->points[i]);
            NOTE_NUMBERS(asking->digest, contact->separations[i]);
            NOTE_NUMBERS(asking->digest, contact->forces[i]);
        }
    }
}

static void ask_body(struct asking *asking, idem_body body) {
    ask_around(asking, note_motion_and_mass(asking, body));
    note_contacts(asking, body);
    note(asking->digest, idem_body_is_embedded(asking->world, body));
    if (idem_body_is_character(asking->world, body)) {
        idem_hit floor = {0};
        note(asking->digest,
             (uint64_t)idem_character_probe_floor(asking->world, body, asking->metre, &floor, NULL));
        note_hits(asking, &floor, 1);
    }
}

static void note_joints(struct asking *asking) {
    idem_joint joints[ROOM];
    size_t count = 0;
    INSIST(idem_world_joints(asking->world, joints, ROOM, &count, &error));
    for (size_t i = 0; i < least(count, ROOM); i++) {
        idem_joint_reading reading;
        INSIST(idem_joint_measure(asking->world, joints[i], &reading, &error));
        NOTE_NUMBERS(asking->digest, reading);
    }
}

static void note_events(struct asking *asking) {
    size_t count = 0;
    const idem_event *events = idem_world_events(asking->world, &count);
    for (size_t i = 0; i < count; i++) {
        uint64_t names[] = {events[i].type, events[i].a.body.index, events[i].b.body.index, events[i].zone};
        NOTE_NUMBERS(asking->digest, names);
        NOTE_NUMBERS(asking->digest, events[i].point);
        NOTE_NUMBERS(asking->digest, events[i].normal);
        NOTE_NUMBERS(asking->digest, events[i].speed);
    }
}

void note_queries(uint64_t *digest, const idem_world *world) {
    idem_world_def def = idem_world_def_2d();
    INSIST(idem_world_read(world, &def, &error));
    struct asking asking = {digest, world, def.dimensions == 3, def.units_per_metre, idem_random_seeded(5)};
    idem_body bodies[ROOM];
    size_t count = 0;
    INSIST(idem_world_bodies(world, bodies, ROOM, &count, &error));
    for (size_t i = 0; i < least(count, ROOM); i++) {
        ask_body(&asking, bodies[i]);
    }
    note_joints(&asking);
    note_events(&asking);
}
