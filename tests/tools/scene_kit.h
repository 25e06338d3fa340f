// Writing scenes and reading the tool's answers, in tests. It all lasts until kit_close.
#ifndef IDEM_TESTS_SCENE_KIT_H
#define IDEM_TESTS_SCENE_KIT_H

#include "run_tool.h"

#include <criterion/criterion.h>
#include <jansson.h>

#define KIT_SUITE(name) TestSuite(name, .init = scratch_open, .fini = kit_close)
#define IN_BOTH_DIMENSIONS(d) for (int d = 2; (d) <= 3; (d)++)

// Its top is at y = 0.
#define KIT_FLOOR \
    "{'name':'floor','type':'static','position':<0,-1,0>,'shapes':[{'type':'box','half_extents':<50,1,50>}]" \
    "}"
#define KIT_CUBE "{'type':'box','half_extents':<0.5,0.5,0.5>}"

void kit_close(void);

// Writes a scene with the given members after "dimensions". In them, ' stands for ", and <x,y,z> for a vector
// that loses its z in 2D.
void kit_scene(const char *name, int dimensions, const char *members);

// Writes "scene.json": a small pile with a repeated impulse, a spawn and a destruction, for 60 ticks.
void kit_eventful(int dimensions);

json_t *kit_json(const char *text);  // one value
json_t *kit_lines(const char *text); // a list of each line's value

// The value at a path such as "3.bodies.b.position.1", which must exist.
json_t *kit_at(json_t *root, const char *path);
double kit_number(json_t *root, const char *path);
const char *kit_string(json_t *root, const char *path);

// Runs a scene and returns its trace's lines.
json_t *kit_trace(int dimensions, const char *members);

// The tool must succeed, with nothing on standard error. KIT_SUMMARY adds --json and parses the answer.
const tool_result *kit_succeeded(const tool_result *result);
#define KIT_SUCCEED(...) kit_succeeded(RUN_TOOL(__VA_ARGS__))
#define KIT_SUMMARY(...) kit_json(KIT_SUCCEED(__VA_ARGS__, "--json")->out)
#define KIT_HASH(...) kit_string(KIT_SUMMARY(__VA_ARGS__), "hash")

// The tool must end with this status, and with these words on standard error.
void kit_failed(const tool_result *result, int status, const char *words);

#endif
