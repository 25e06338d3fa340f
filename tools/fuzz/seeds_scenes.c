// Cuts a scene into small ones, as seeds: each thing or action, with the things that it names.
#include "fuzz.h"
#include "idem/input.h"
#include "idem/json_exact.h"
#include "idem/scene.h"
#include "idem/walks.h"

enum { MOST_ITEMS = 512 };

struct item {
    const char *list;
    char *text;
    bool is_needed;
};

// Compact, and with its numbers as they were written.
static char *text_of(const json_t *value) {
    static const char number_mark[] = "\"\\u0000";
    char *text = must_have(json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY));
    for (char *at; (at = strstr(text, number_mark));) {
        memmove(at, at + strlen(number_mark), strlen(at + strlen(number_mark)) + 1);
        at = strchr(at, '"');
        memmove(at, at + 1, strlen(at));
    }
    return text;
}

static bool uses_name_from(const char *user, const char *giver) {
    static const char key[] = "\"name\":";
    for (const char *name = giver; (name = strstr(name, key));) {
        name += strlen(key);
        if (has_bytes(lend_text(user), lend(name, 1 + strcspn(name + 1, "\"")))) {
            return true;
        }
    }
    return false;
}

static void need(struct item *items, size_t count, struct item *item) {
    item->is_needed = true;
    for (struct item *other = items; other < items + count; other++) {
        bool may_give = strcmp(other->list, "actions") != 0 || other < item;
        if (!other->is_needed && may_give && uses_name_from(item->text, other->text)) {
            need(items, count, other);
        }
    }
}

static void add_needed(const char *settings, struct item *items, size_t count) {
    buffer text = {0};
    const char *list = NULL;
    buffer_append(&text, settings, strlen(settings) - 1);
    for (struct item *item = items; item < items + count; item++) {
        if (item->is_needed && item->list != list) {
            buffer_format(&text, "%s,\"%s\":[%s", list ? "]" : "", item->list, item->text);
            list = item->list;
        } else if (item->is_needed) {
            buffer_format(&text, ",%s", item->text);
        }
        item->is_needed = false;
    }
    buffer_add(&text, "]}");
    add_seed(&scene_target, lend(text.bytes, text.size));
    buffer_free(&text);
}

void seed_scenes(const char *scene_path) {
    buffer file = {0};
    failure problem = {0};
    EXPECT(read_whole_file(scene_path, &file, &problem), problem.message);
    json_t *root = exact_parse(scene_path, file.bytes, file.size, &problem), *settings = json_object(),
           *value;
    struct item items[MOST_ITEMS];
    size_t count = 0;
    const char *key;
    json_object_foreach(root, key, value) {
        if (!json_is_object(json_array_get(value, 0)) && strcmp(key, "ignored") != 0) {
            json_object_set(settings, key, value);
            continue;
        }
        for (size_t i = 0; i < json_array_size(value) && count < MOST_ITEMS; i++) {
            if (strcmp(key, "actions") == 0) {
                json_object_set_new(json_array_get(value, i), "tick", json_integer(1));
            }
            items[count++] = (struct item){key, text_of(json_array_get(value, i)), false};
        }
    }
    char *start = text_of(settings);
    for (size_t i = 0; i < count; i++) {
        need(items, count, &items[i]);
        add_needed(start, items, count);
    }
    for (size_t i = 0; i < count; i++) {
        free(items[i].text);
    }
    free(start);
    json_decref(settings);
    json_decref(root);
    buffer_free(&file);
}

struct scene_play scene_play_begin(const char *path) {
    failure problem = {0};
    scene *loaded = scene_load(path, &problem);
    idem_world *world = loaded ? scene_create_world(loaded, IDEM_LANES_BEST, &problem) : NULL;
    EXPECT(world, problem.message);
    return (struct scene_play){loaded, world, scene_ticks(loaded)};
}

void scene_play_commands(struct scene_play *play) {
    failure problem = {0};
    EXPECT(scene_run_actions(play->scene, play->world, NULL, &problem) &&
               move_characters(play->world, "", &problem),
           problem.message);
}

void scene_play_end(struct scene_play *play) {
    idem_world_destroy(play->world);
    scene_free(play->scene);
}
