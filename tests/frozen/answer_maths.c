// Asks every function of numbers, vectors, chance and cameras, with arguments of every size.
#include "answers.h"

#include <string.h>

enum { ROUNDS = 256 };

// Nothing but numbers, so that they are drawn in one loop.
struct arguments {
    idem_fx a, b, c;
    idem_vec2 p[3];
    idem_vec3 v[3];
    idem_rot2 r[2];
    idem_quat q[2];
    idem_pose2 flat[2];
    idem_pose3 pose[2];
};

// Not the library's, which is among what is asked.
static uint64_t draw_bits(uint64_t *state) {
    note(state, 1);
    return *state;
}

static idem_fx draw_number(uint64_t *state, bool is_wild) {
    static const idem_fx edges[] = {
        0,           1,           -1,        IDEM_FX_ONE,   -IDEM_FX_ONE, IDEM_FX_HALF,
        IDEM_FX_MAX, IDEM_FX_MIN, INT64_MIN, -IDEM_FX_HALF, IDEM_FX_PI,   -IDEM_FX_PI};
    uint64_t choice = draw_bits(state);
    if (is_wild && choice % 4 == 0) {
        return edges[choice / 4 % LENGTH_OF(edges)];
    }
    unsigned bits = (unsigned)(is_wild ? 1 + choice / 8 % 63 : 30 + choice / 8 % 7);
    idem_fx size = (idem_fx)(draw_bits(state) >> (64 - bits));
    return choice & 4 ? -size : size;
}

// Even rounds have numbers near 1 and true rotations; odd ones have anything.
static void draw_arguments(struct arguments all[ROUNDS]) {
    uint64_t state = 0;
    for (struct arguments *in = all; in < all + ROUNDS; in++) {
        bool is_wild = (in - all) % 2 == 1;
        idem_fx numbers[sizeof *in / sizeof(idem_fx)];
        for (size_t i = 0; i < LENGTH_OF(numbers); i++) {
            numbers[i] = draw_number(&state, is_wild);
        }
        memcpy(in, numbers, sizeof *in);
        for (size_t i = 0; !is_wild && i < 2; i++) {
            in->r[i] = idem_rot2_from_angle(in->r[i].cos);
            in->q[i] = idem_quat_normalize(in->q[i]);
            in->pose[i].rotation = idem_quat_normalize(in->pose[i].rotation);
        }
    }
}

// Needs `answers` and `all`. The arguments may use `in`.
#define ASK(type, function, ...) \
    do { \
        uint64_t *digest = add_answer(answers, #function, ""); \
        for (const struct arguments *in = all; in < all + ROUNDS; in++) { \
            type result = function(__VA_ARGS__); \
            NOTE_NUMBERS(digest, result); \
        } \
    } while (0)

static void ask_numbers(struct answers *answers, const struct arguments *all) {
    ASK(idem_fx, idem_fx_from_int, in->a);
    ASK(idem_fx, idem_fx_to_int, in->a);
    ASK(idem_fx, idem_fx_sqrt, in->a);
    ASK(idem_fx, idem_fx_negate, in->a);
    ASK(idem_fx, idem_fx_abs, in->a);
    ASK(idem_fx, idem_fx_floor, in->a);
    ASK(idem_fx, idem_fx_ceil, in->a);
    ASK(idem_fx, idem_fx_round, in->a);
    ASK(idem_fx, idem_fx_sin, in->a);
    ASK(idem_fx, idem_fx_cos, in->a);
    ASK(idem_fx, idem_fx_tan, in->a);
    ASK(idem_fx, idem_fx_asin, in->a);
    ASK(idem_fx, idem_fx_acos, in->a);
    ASK(idem_fx, idem_fx_wrap_angle, in->a);
    ASK(idem_fx, idem_fx_exp, in->a);
    ASK(idem_fx, idem_fx_log, in->a);
    ASK(idem_fx, idem_fx_add, in->a, in->b);
    ASK(idem_fx, idem_fx_sub, in->a, in->b);
    ASK(idem_fx, idem_fx_mul, in->a, in->b);
    ASK(idem_fx, idem_fx_div, in->a, in->b);
    ASK(idem_fx, idem_fx_remainder, in->a, in->b);
    ASK(idem_fx, idem_fx_modulo, in->a, in->b);
    ASK(idem_fx, idem_fx_min, in->a, in->b);
    ASK(idem_fx, idem_fx_max, in->a, in->b);
    ASK(idem_fx, idem_fx_atan2, in->a, in->b);
    ASK(idem_fx, idem_fx_mul_div, in->a, in->b, in->c);
    ASK(idem_fx, idem_fx_lerp, in->a, in->b, in->c);
    ASK(idem_fx, idem_fx_clamp, in->a, in->b, in->c);
}

// What idem_vec2 and idem_vec3 share, where `v` names an array of three.
#define ASK_VECTORS(vec, v) \
    ASK(vec, vec##_add, in->v[0], in->v[1]); \
    ASK(vec, vec##_sub, in->v[0], in->v[1]); \
    ASK(vec, vec##_negate, in->v[0]); \
    ASK(vec, vec##_scale, in->v[0], in->a); \
    ASK(vec, vec##_lerp, in->v[0], in->v[1], in->a); \
    ASK(vec, vec##_normalize, in->v[0]); \
    ASK(idem_fx, vec##_dot, in->v[0], in->v[1]); \
    ASK(idem_fx, vec##_length, in->v[0]); \
    ASK(idem_fx, vec##_distance, in->v[0], in->v[1]); \
    ASK(int64_t, vec##_is_within, in->v[0], in->v[1], in->a); \
    ASK(int64_t, vec##_compare_distances, in->v[0], in->v[1], in->v[2])

static void ask_plane(struct answers *answers, const struct arguments *all) {
    ASK_VECTORS(idem_vec2, p);
    ASK(idem_vec2, idem_vec2_left, in->p[0]);
    ASK(idem_fx, idem_vec2_cross, in->p[0], in->p[1]);
    ASK(idem_rot2, idem_rot2_from_angle, in->a);
    ASK(idem_fx, idem_rot2_to_angle, in->r[0]);
    ASK(idem_rot2, idem_rot2_inverse, in->r[0]);
    ASK(idem_rot2, idem_rot2_mul, in->r[0], in->r[1]);
    ASK(idem_vec2, idem_rot2_apply, in->r[0], in->p[0]);
    ASK(idem_pose2, idem_pose2_mul, in->flat[0], in->flat[1]);
    ASK(idem_pose2, idem_pose2_inverse, in->flat[0]);
    ASK(idem_pose2, idem_pose2_interpolate, in->flat[0], in->flat[1], in->a);
    ASK(idem_vec2, idem_pose2_apply, in->flat[0], in->p[0]);
    ASK(idem_vec2, idem_pose2_unapply, in->flat[0], in->p[0]);
}

static void ask_space(struct answers *answers, const struct arguments *all) {
    ASK_VECTORS(idem_vec3, v);
    ASK(idem_vec3, idem_vec3_cross, in->v[0], in->v[1]);
    ASK(idem_quat, idem_quat_normalize, in->q[0]);
    ASK(idem_quat, idem_quat_from_axis_angle, in->v[0], in->a);
    ASK(idem_quat, idem_quat_from_rotation_vector, in->v[0]);
    ASK(idem_vec3, idem_quat_to_rotation_vector, in->q[0]);
    ASK(idem_quat, idem_quat_inverse, in->q[0]);
    ASK(idem_quat, idem_quat_mul, in->q[0], in->q[1]);
    ASK(idem_vec3, idem_quat_apply, in->q[0], in->v[0]);
    ASK(idem_quat, idem_quat_slerp, in->q[0], in->q[1], in->a);
    ASK(idem_pose3, idem_pose3_mul, in->pose[0], in->pose[1]);
    ASK(idem_pose3, idem_pose3_inverse, in->pose[0]);
    ASK(idem_pose3, idem_pose3_interpolate, in->pose[0], in->pose[1], in->a);
    ASK(idem_vec3, idem_pose3_apply, in->pose[0], in->v[0]);
    ASK(idem_vec3, idem_pose3_unapply, in->pose[0], in->v[0]);
}

static void ask_chance(struct answers *answers, const struct arguments *all) {
    idem_random random = idem_random_seeded(1);
    ASK(uint64_t, idem_random_next, &random);
    ASK(uint64_t, idem_random_below, &random, (uint64_t)in->a);
    ASK(int64_t, idem_random_int, &random, in->a, in->b);
    ASK(idem_fx, idem_random_fx, &random, in->a, in->b);
    ASK(idem_fx, idem_random_fraction, &random);
    ASK(idem_vec2, idem_random_direction2, &random);
    ASK(idem_vec3, idem_random_direction3, &random);
    ASK(idem_random, idem_random_seeded, (uint64_t)in->a);
    ASK(idem_fx, idem_noise1, (uint64_t)in->a, in->b);
    ASK(idem_fx, idem_noise2, (uint64_t)in->a, in->p[0]);
    ASK(idem_fx, idem_noise3, (uint64_t)in->a, in->v[0]);
}

static idem_angles shake_offsets(const struct arguments *in) {
    idem_shake shake = idem_shake_seeded((uint64_t)in->a);
    idem_shake_add(&shake, in->b);
    idem_shake_advance(&shake, in->c / 16);
    return idem_shake_offsets(&shake);
}

// Of both texts of a number, and of what they read back as.
static uint64_t text_of_numbers(idem_fx number) {
    uint64_t digest = 0;
    char texts[2][IDEM_FX_TEXT_SIZE];
    size_t lengths[2] = {idem_fx_to_text(number, texts[0]), idem_fx_to_exact_text(number, texts[1])};
    for (size_t i = 0; i < 2; i++) {
        for (size_t at = 0; at < lengths[i]; at++) {
            note(&digest, (unsigned char)texts[i][at]);
        }
        idem_fx read = 0;
        INSIST(idem_fx_from_text(texts[i], lengths[i], &read, &error));
        NOTE_NUMBERS(&digest, read);
    }
    return digest;
}

static void ask_camera(struct answers *answers, const struct arguments *all) {
    ASK(idem_vec3, idem_vec3_swap_yz, in->v[0]);
    ASK(idem_vec3, idem_vec3_to_z_up, in->v[0]);
    ASK(idem_vec3, idem_vec3_to_y_up, in->v[0]);
    ASK(idem_quat, idem_quat_swap_yz, in->q[0]);
    ASK(idem_quat, idem_quat_to_z_up, in->q[0]);
    ASK(idem_quat, idem_quat_to_y_up, in->q[0]);
    ASK(idem_fx, idem_fov_horizontal, in->a, in->b);
    ASK(idem_fx, idem_fov_vertical, in->a, in->b);
    ASK(idem_angles, shake_offsets, in);
}

void answer_maths(struct answers *answers) {
    static struct arguments all[ROUNDS];
    draw_arguments(all);
    ask_numbers(answers, all);
    ASK(uint64_t, text_of_numbers, in->a);
    ask_plane(answers, all);
    ask_space(answers, all);
    ask_chance(answers, all);
    ask_camera(answers, all);
}
