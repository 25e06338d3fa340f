// The functions that have a twin in the other dimension. It is included once for each value of D.
#define PASTE_THREE(a, b, c) a##b##c
#define EXPAND_THREE(a, b, c) PASTE_THREE(a, b, c)
#define TWIN(before, after) EXPAND_THREE(before, D, after)

// These expand their kind before it is pasted.
#define TWIN_SPOILER(kind, type) SPOILER(kind, type)
#define TWIN_MEMBERS(kind, ...) MEMBERS(kind, __VA_ARGS__)
#define TWIN_ARG(kind, name, ...) ARG(kind, name, __VA_ARGS__)

#if D == 2
#define PICK(flat, solid) flat
#else
#define PICK(flat, solid) solid
#endif

#define VEC TWIN(vec, )
#define ANY_VEC TWIN(any_vec, )
#define SOME_VECTOR ((TWIN(idem_vec, )){.x = ONE, .y = ONE})
#define VECTOR(name) TWIN_ARG(VEC, name, SOME_VECTOR)
#define ANY_VECTOR(name) TWIN_ARG(ANY_VEC, name, SOME_VECTOR)
#define AXIAL(name) PICK(FX(name, ONE), VECTOR(name))
#define ANY_AXIAL(name) PICK(ARG(any_fx, name, ONE), ANY_VECTOR(name))
#define POSE(name) TWIN_ARG(TWIN(pose, ), name, TWIN(idem_pose, _at)(SOME_VECTOR))
#define TURN PICK(MEMBER(any_fx, angle), MEMBER(quat, rotation))
#define JOINT_DEF(kind, a) TWIN(idem_joint, _def_of)(IDEM_JOINT_##kind, a, stage.live.body)
#define POINTS PICK(ARRAY(vec2, points, triangle, 3), ARRAY(vec3, points, corners, 3))

TWIN_SPOILER(TWIN(body_def, ), TWIN(idem_body, _def)) {
    MEMBERS(enum, type, locks), TWIN_MEMBERS(VEC, position, velocity), TURN;
    PICK(MEMBER(fx, angular_velocity), MEMBER(vec3, angular_velocity));
    MEMBERS(amount, linear_damping, angular_damping), MEMBER(fx, gravity_scale);
    SIZE_OF(v);
}

TWIN_SPOILER(TWIN(mass, ), TWIN(idem_mass, )) {
    MEMBER(amount, mass), TWIN_MEMBERS(VEC, centre);
    PICK(MEMBER(amount, gyration), (MEMBER(vec3, gyration), MEMBER(quat, axes)));
}

TWIN_SPOILER(TWIN(shape_def, ), TWIN(idem_shape, _def)) {
    MEMBER(geometry, geometry), TWIN_MEMBERS(VEC, offset, surface_velocity), TURN;
    MEMBER(amount, density), MEMBER(material, material), TWIN_MEMBERS(ANY_VEC, one_way);
    SIZE_OF(v);
}

TWIN_SPOILER(TWIN(joint_bodies, ), TWIN(idem_joint, _def)) {
    spoil_body_or_none(&v->a, "a is"), spoil_body(&v->b, "b is");
    SIZE_OF(v);
}

TWIN_SPOILER(TWIN(joint_settings, ), TWIN(idem_joint, _def)) {
    MEMBER(enum, kind), TWIN_MEMBERS(TWIN(pose, ), frame_a, frame_b), MEMBERS(drive, linear, angular);
    MEMBERS(strength, break_force, break_torque);
#if D == 3
    MEMBER(fx, steering), MEMBER(amount, swing_limit), MEMBER(quat, target_rotation);
#endif
    SIZE_OF(v);
}

static void TWIN(body_calls, )(void) {
    TWIN(idem_body, _def) def = TWIN(idem_body, _def_of)(IDEM_DYNAMIC);
    TWIN(idem_mass, ) mass = {ONE, .gyration = PICK(ONE, IDEM_VEC3(1, 1, 1))};
    PICK((void)0, mass.axes = IDEM_QUAT_IDENTITY);
    INIT(TWIN(idem_body, _def_init), TWIN(idem_body, _def), (idem_body_type)99);
    CALL(TWIN(idem_world, _set_gravity), TWIN_WORLD, VECTOR(gravity));
    MAKE(TWIN(idem_body, _create), TWIN_WORLD, IN(TWIN(body_def, ), def, def));
    CALL(TWIN(idem_body, _read), ANY_TWIN_WORLD, BODY, DEF_TO_FILL(def, def), ERROR);
    CALL(TWIN(idem_body, _read_pose), ANY_TWIN_WORLD, BODY, OUT(TWIN(idem_pose, ), pose), ERROR);
    CALL(TWIN(idem_body, _read_velocity), ANY_TWIN_WORLD, BODY, OPTIONAL_OUT(TWIN(idem_vec, ), velocity),
         OPTIONAL_OUT(PICK(idem_fx, idem_vec3), spin), ERROR);
    CALL(TWIN(idem_body, _poses), ANY_TWIN_WORLD, ARRAY(body, bodies, &stage.live.body, 1), COUNT(count, 1),
         OUT(TWIN(idem_pose, ), poses), ERROR);
    CALL(TWIN(idem_body, _read_mass), ANY_TWIN_WORLD, BODY, OUT(TWIN(idem_mass, ), mass), ERROR);
    CALL(TWIN(idem_body, _set_mass), TWIN_WORLD, BODY, OPTIONAL(TWIN(mass, ), mass, mass));
    CALL(TWIN(idem_body, _set_pose), TWIN_WORLD, BODY, POSE(pose));
    CALL(TWIN(idem_body, _set_target), TWIN_WORLD, ARG(body, body, stage.live.lift), POSE(target));
    CALL(TWIN(idem_body, _set_velocity), TWIN_WORLD, BODY, VECTOR(velocity));
    CALL(TWIN(idem_body, _set_angular_velocity), TWIN_WORLD, BODY, AXIAL(spin | angular_velocity));
    CALL(TWIN(idem_body, _apply_impulse), TWIN_WORLD, BODY, ANY_VECTOR(impulse),
         OPTIONAL(VEC, point, SOME_VECTOR));
    CALL(TWIN(idem_body, _apply_force), TWIN_WORLD, BODY, ANY_VECTOR(force),
         OPTIONAL(VEC, point, SOME_VECTOR));
    CALL(TWIN(idem_body, _apply_angular_impulse), TWIN_WORLD, BODY, ANY_AXIAL(angular_impulse));
    CALL(TWIN(idem_body, _apply_torque), TWIN_WORLD, BODY, ANY_AXIAL(torque));
    CALL(TWIN(idem_ragdoll, _poses), TWIN_WORLD, RAGDOLL, LIST(TWIN(idem_pose, ), poses), ERROR);
#if D == 2
    CALL(idem_character2_set_angle, TWIN_WORLD, CHARACTER, ARG(any_fx, angle, ONE));
#else
    CALL(idem_character3_set_rotation, TWIN_WORLD, CHARACTER, ARG(quat, rotation, IDEM_QUAT_IDENTITY));
    CALL(idem_body3_set_gyroscopic, TWIN_WORLD, BODY, false);
#endif
}

static void TWIN(shape_calls, )(void) {
    TWIN(idem_shape, _def) def = TWIN(idem_shape, _def_of)(idem_ball(ONE));
    INIT(TWIN(idem_shape, _def_init), TWIN(idem_shape, _def));
    MAKE(TWIN(idem_shape, _create), TWIN_WORLD, BODY, IN(TWIN(shape_def, ), def, def));
    CALL(TWIN(idem_shape, _read), ANY_TWIN_WORLD, SHAPE, DEF_TO_FILL(def, def), ERROR);
    CALL(TWIN(idem_shape, _set_surface_velocity), TWIN_WORLD, SHAPE, VECTOR(velocity | surface_velocity));
    CALL(TWIN(idem_shape, _set_one_way), TWIN_WORLD, SHAPE, ANY_VECTOR(side | one_way));
    CALL(TWIN(idem_terrain, _carve), TWIN_WORLD, TERRAIN, GEOMETRY(brush), POSE(pose), EDIT_RESULT);
    CALL(TWIN(idem_terrain, _fill), TWIN_WORLD, TERRAIN, GEOMETRY(brush), POSE(pose), MATERIAL, EDIT_RESULT);
#if D == 2
    CALL(idem_terrain2_carve_polygon, TWIN_WORLD, TERRAIN, ARRAY(vec2, corners, triangle, 3), COUNT(count, 3),
         EDIT_RESULT);
    CALL(idem_terrain2_fill_polygon, TWIN_WORLD, TERRAIN, ARRAY(vec2, corners, triangle, 3), COUNT(count, 3),
         MATERIAL, EDIT_RESULT);
#endif
}

static void TWIN(query_calls, )(void) {
    CALL(TWIN(idem_ray, _closest), TWIN_WORLD, VECTOR(from), VECTOR(to), QUERY, HIT, ERROR);
    CALL(TWIN(idem_ray, _any), TWIN_WORLD, VECTOR(from), VECTOR(to), QUERY, OUT(bool, blocked), ERROR);
    CALL(TWIN(idem_ray, _all), TWIN_WORLD, VECTOR(from), VECTOR(to), QUERY, HITS, ERROR);
    CALL(TWIN(idem_sweep, ), TWIN_WORLD, GEOMETRY(geometry), POSE(from), VECTOR(to), QUERY, HIT, ERROR);
    CALL(TWIN(idem_overlap, ), TWIN_WORLD, GEOMETRY(geometry), POSE(pose), QUERY, HITS, ERROR);
    CALL(TWIN(idem_point, _shapes), TWIN_WORLD, VECTOR(point), QUERY, HITS, ERROR);
    CALL(TWIN(idem_point, _closest), TWIN_WORLD, VECTOR(point), ARG(strength, within, ONE), QUERY, HIT,
         ERROR);
}

static void TWIN(joint_and_rod_calls, )(void) {
    TWIN(idem_joint, _def) wheel = JOINT_DEF(WHEEL, stage.live.lift);
    TWIN(idem_joint, _def) distance = JOINT_DEF(DISTANCE, stage.live.lift);
    TWIN(idem_joint, _def) hinge = JOINT_DEF(HINGE, IDEM_NULL(idem_body));
    INIT(TWIN(idem_joint, _def_init), TWIN(idem_joint, _def), (idem_joint_kind)99);
    CALL(TWIN(idem_joint, _def_place), ANY_TWIN_WORLD, IN(TWIN(joint_bodies, ), def, wheel), POSE(frame),
         ERROR);
    CALL(TWIN(idem_joint, _def_span), ANY_TWIN_WORLD, IN(TWIN(joint_bodies, ), def, distance),
         VECTOR(anchor_a), VECTOR(anchor_b), ERROR);
    MAKE(TWIN(idem_joint, _create), TWIN_WORLD, IN(TWIN(joint_bodies, ), def, wheel));
    MAKE(TWIN(idem_joint, _create), TWIN_WORLD, IN(TWIN(joint_settings, ), def, wheel));
    CALL(TWIN(idem_joint, _set), TWIN_WORLD, JOINT(hinge), IN(TWIN(joint_settings, ), def, hinge));
    CALL(TWIN(idem_joint, _set_target), TWIN_WORLD, JOINT(drag), VECTOR(point));
    CALL(TWIN(idem_joint, _read), ANY_TWIN_WORLD, JOINT(hinge), DEF_TO_FILL(def, hinge), ERROR);
    MAKE(TWIN(idem_rod, _create), TWIN_WORLD, IN(rod_def, def, idem_rod_def_default()), POINTS,
         COUNT(count, 3));
    CALL(TWIN(idem_rod, _pin), TWIN_WORLD, ROD, U32(point, 1), VECTOR(position));
    CALL(TWIN(idem_rod, _tie), TWIN_WORLD, ROD, U32(point, 1), BODY, VECTOR(anchor));
    CALL(TWIN(idem_rod, _set_velocity), TWIN_WORLD, ROD, U32(point, 1), VECTOR(velocity));
}

static void TWIN(twin_calls, )(void) {
    TWIN(body_calls, )();
    TWIN(shape_calls, )();
    TWIN(query_calls, )();
    TWIN(joint_and_rod_calls, )();
}

#undef PICK
#undef D
