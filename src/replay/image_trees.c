// Writing and reading trees of assets, whole or as they differ from those of a base.
#include "replay/image_trees.h"

#include "core/error.h"
#include "replay/list.h"
#include "terrain/chunks.h"

#include <inttypes.h>
#include <string.h>

enum form { FORM_KNOWN, FORM_NEW, FORM_ALTERED };

#define HEAD_SIZE 6 // of an asset that is not known: its type, its count of children and its size
#define TYPE_IDS 256

// Loose terrain derives its boxes or pieces anew for each root, and a root that shares its chunks takes only
// a few dozen bytes. So what a forest derives is bounded by a quarter of limits.bytes or at least this,
// plus so many times what it has read.
#define LEAST_FREE_DERIVED (UINT64_C(256) << 20)
#define DERIVED_A_BYTE 16

// ---- Numbers ----

static uint32_t number_of(const struct forest *forest, const idem_asset *asset) {
    return idm_index_find(&forest->assets, asset);
}

static bool give_number(struct forest *forest, const idem_asset *asset) {
    return idm_index_add(&forest->assets, asset, forest->allocator);
}

void idm_forest_free(struct forest *forest) {
    idm_index_free(&forest->assets, forest->allocator);
}

// ---- Altered bytes ----

// A byte that stays becomes 0. Unlike exclusive or, this leaves no trace of what a byte was, so a crater
// compresses as well in mottled ground as in plain.
static void encode(unsigned char *bytes, size_t size, const idem_asset *like) {
    for (size_t i = 0; i < size && i < like->size; i++) {
        bytes[i] = (unsigned char)(bytes[i] == like->bytes[i] ? 0 : bytes[i] + (bytes[i] < like->bytes[i]));
    }
}

static void decode(unsigned char *bytes, size_t size, const idem_asset *like) {
    for (size_t i = 0; i < size && i < like->size; i++) {
        bytes[i] = (unsigned char)(bytes[i] == 0 ? like->bytes[i] : bytes[i] - (bytes[i] <= like->bytes[i]));
    }
}

// ---- Writing ----

static bool write_form(struct forest *forest, enum form form, uint32_t number, struct buffer *out) {
    unsigned char *at = buffer_extend(out, forest->allocator, form == FORM_NEW ? 1 : 5);
    if (!at) {
        return false;
    }
    at[0] = (unsigned char)form;
    if (form != FORM_NEW) {
        store_u32(at + 1, number - forest->last_named);
        forest->last_named = number;
    }
    return true;
}

// `like` is the asset of the base that it most likely came from, or null.
static bool write_tree(struct forest *forest, const idem_asset *asset, const idem_asset *like,
                       struct buffer *out) {
    uint32_t number = number_of(forest, asset);
    if (number != NO_NUMBER) {
        return write_form(forest, FORM_KNOWN, number, out);
    }
    bool begun = write_form(forest, like ? FORM_ALTERED : FORM_NEW, like ? number_of(forest, like) : 0, out);
    unsigned char *at = begun ? buffer_extend(out, forest->allocator, HEAD_SIZE + asset->size) : NULL;
    if (!at) {
        return false;
    }
    at[0] = (unsigned char)asset->type->id;
    at[1] = (unsigned char)asset->child_count;
    store_u32(at + 2, (uint32_t)asset->size);
    memcpy(at + HEAD_SIZE, asset->bytes, asset->size);
    if (like) {
        encode(at + HEAD_SIZE, asset->size, like);
    }
    for (uint32_t i = 0; i < asset->child_count; i++) {
        if (!write_tree(forest, asset->children[i], like ? idm_child_in_place_of(asset, i, like) : NULL,
                        out)) {
            return false;
        }
    }
    return give_number(forest, asset);
}

bool idm_forest_write(struct forest *forest, const idem_asset *root, struct buffer *out) {
    return write_tree(forest, root, NULL, out);
}

// ---- Reading ----

const struct asset_type *idm_find_asset_type(const struct asset_type *const *types, uint32_t id) {
    while (*types && (*types)->id != id) {
        types++;
    }
    return *types;
}

static idem_status take(struct span *rest, size_t size, const unsigned char **taken, idem_error *error) {
    *taken = span_take(rest, size);
    return *taken ? IDEM_OK : FAIL(error, IDEM_DAMAGED, "a tree of assets is cut short");
}

static idem_status read_named(struct forest *forest, struct span *rest, uint32_t limit,
                              const idem_asset **asset, idem_error *error) {
    const unsigned char *difference;
    TRY(take(rest, 4, &difference, error));
    forest->last_named += load_u32(difference);
    if (forest->last_named >= limit) {
        return FAIL(error, IDEM_DAMAGED, "a tree names asset %" PRIu32 ", which it cannot know",
                    forest->last_named);
    }
    *asset = idm_index_asset(&forest->assets, forest->last_named);
    return IDEM_OK;
}

struct asset_parts {
    const struct asset_type *type;
    struct span bytes;
    const idem_asset *like, *children[ASSET_MAX_CHILDREN];
    uint32_t child_count;
};

// A limit, not damage: an honest world may pass it, and what is derived may vary with the build.
static idem_status limit_derived(struct forest *forest, const idem_asset *made, idem_error *error) {
    forest->bytes_read += HEAD_SIZE + made->size;
    forest->bytes_derived += made->type->dimensions != 0 ? made->derived_size : 0;
    uint64_t allowed = later(LEAST_FREE_DERIVED, forest->limits ? forest->limits->bytes / 4 : 0);
    return forest->bytes_derived <= allowed + DERIVED_A_BYTE * forest->bytes_read
               ? IDEM_OK
               : FAIL(error, IDEM_LIMIT, "limits.bytes is too low for the memory that loose terrain takes");
}

static idem_status keep(struct forest *forest, const idem_asset *made, idem_error *error) {
    TRY(limit_derived(forest, made, error));
    if (number_of(forest, made) != NO_NUMBER) {
        return FAIL(error, IDEM_DAMAGED, "a %s is given twice", made->type->name);
    }
    return give_number(forest, made) ? IDEM_OK : FAIL_MEMORY(error);
}

static idem_status assemble(struct forest *forest, const struct asset_parts *parts, const idem_asset **asset,
                            idem_error *error) {
    struct span bytes = parts->bytes;
    struct buffer decoded = {0};
    if (parts->like && bytes.size > 0) {
        if (!buffer_extend(&decoded, forest->allocator, bytes.size)) {
            return FAIL_MEMORY(error);
        }
        decode(memcpy(decoded.data, bytes.data, bytes.size), bytes.size, parts->like);
        bytes.data = decoded.data;
    }
    idem_asset *made = NULL;
    idem_status status = idm_asset_create_parent(parts->type, bytes.data, bytes.size, parts->children,
                                                 parts->child_count, forest->allocator, &made, error);
    idm_buffer_free(&decoded, forest->allocator);
    TRY(status == IDEM_LIMIT ? IDEM_INVALID : status); // no host's limit: no such asset can exist
    status = keep(forest, made, error);
    *asset = status == IDEM_OK ? made : NULL; // the forest holds it now
    idem_asset_release(made);
    return status;
}

static idem_status read_tree(struct forest *forest, struct span *rest, int depth, const idem_asset **asset,
                             idem_error *error) {
    const unsigned char *form, *head;
    TRY(take(rest, 1, &form, error));
    if (*form == FORM_KNOWN) {
        return read_named(forest, rest, forest->assets.count, asset, error);
    }
    struct asset_parts parts = {0};
    if (*form == FORM_ALTERED) {
        TRY(read_named(forest, rest, forest->base_count, &parts.like, error));
    }
    TRY(take(rest, HEAD_SIZE, &head, error));
    if (*form > FORM_ALTERED || !asset_id_has_children(head[0]) || head[1] > ASSET_MAX_CHILDREN ||
        depth > ASSET_MAX_HEIGHT) {
        return FAIL(error, IDEM_DAMAGED, "a tree of assets is malformed");
    }
    parts.type = idm_find_asset_type(forest->types, head[0]);
    if (!parts.type) {
        return FAIL(error, IDEM_UNSUPPORTED, "an asset is of type %d, which this build lacks", head[0]);
    }
    parts.bytes.size = load_u32(head + 2);
    TRY(take(rest, parts.bytes.size, &parts.bytes.data, error));
    for (; parts.child_count < head[1]; parts.child_count++) {
        TRY(read_tree(forest, rest, depth + 1, &parts.children[parts.child_count], error));
    }
    if (forest->limits) {
        TRY(limit_time(forest->limits, error));
        TRY(idm_limit_terrain(forest->limits, &forest->terrain, head[0], parts.bytes.data, parts.bytes.size,
                              error));
    }
    return assemble(forest, &parts, asset, error);
}

idem_status idm_forest_read(struct forest *forest, struct span *rest, const idem_asset **root,
                            idem_error *error) {
    TRY(read_tree(forest, rest, 0, root, error));
    if ((*root)->type->dimensions == 0) {
        return FAIL(error, IDEM_DAMAGED, "a %s is not geometry", (*root)->type->name);
    }
    return IDEM_OK;
}

// ---- Deltas ----

// A delta only moves bytes, so it reads them as types that check and derive nothing.
struct conversion {
    struct asset_type bare[TYPE_IDS - ASSET_CHUNK];
    const struct asset_type *types[TYPE_IDS - ASSET_CHUNK + 1];
    struct forest with_base, alone;
    struct buffer base_roots, roots;
};

static idem_status derive_nothing(idem_asset *asset, idem_error *error) {
    (void)asset;
    (void)error;
    return IDEM_OK;
}

static idem_status read_run(struct forest *forest, struct span run, struct buffer *roots, idem_error *error) {
    while (run.size > 0) {
        const idem_asset *root;
        TRY(read_tree(forest, &run, 0, &root, error));
        TRY(list_append(roots, forest->allocator, (const void *)&root, sizeof(const idem_asset *), error));
    }
    return IDEM_OK;
}

// An edit moves a root to another slot, but seldom changes its own bytes. Of those with the same, the best is
// one that is gone.
static const idem_asset *likely_origin(const struct conversion *job, const idem_asset *root) {
    const idem_asset *found = NULL;
    for (size_t i = 0; i < LIST_COUNT(job->base_roots, const idem_asset *); i++) {
        const idem_asset *old = LIST_ITEMS(job->base_roots, const idem_asset *)[i];
        if (old->type == root->type && old->size == root->size &&
            memcmp(old->bytes, root->bytes, root->size) == 0) {
            found = old;
            if (number_of(&job->alone, old) == NO_NUMBER) {
                break;
            }
        }
    }
    return found;
}

static idem_status run_conversion(struct conversion *job, bool to_delta, struct span base, struct span input,
                                  struct buffer *out, idem_error *error) {
    TRY(read_run(&job->with_base, base, &job->base_roots, error));
    job->with_base.base_count = job->with_base.assets.count;
    job->with_base.last_named = 0;
    TRY(read_run(to_delta ? &job->alone : &job->with_base, input, &job->roots, error));
    for (size_t i = 0; i < LIST_COUNT(job->roots, const idem_asset *); i++) {
        const idem_asset *root = LIST_ITEMS(job->roots, const idem_asset *)[i];
        bool is_new = to_delta && number_of(&job->with_base, root) == NO_NUMBER;
        if (!write_tree(to_delta ? &job->with_base : &job->alone, root,
                        is_new ? likely_origin(job, root) : NULL, out)) {
            return FAIL_MEMORY(error);
        }
    }
    return IDEM_OK;
}

static idem_status convert(bool to_delta, struct span base, struct span input, struct buffer *out,
                           const idem_allocator *allocator, idem_error *error) {
    struct conversion job = {0};
    for (uint32_t i = 0; i < TYPE_IDS - ASSET_CHUNK; i++) {
        job.bare[i] =
            (struct asset_type){.id = ASSET_CHUNK + i, .name = "part of terrain", .derive = derive_nothing};
        job.types[i] = &job.bare[i];
    }
    job.with_base = job.alone = (struct forest){.allocator = allocator, .types = job.types};
    idem_status status = run_conversion(&job, to_delta, base, input, out, error);
    idm_forest_free(&job.with_base);
    idm_forest_free(&job.alone);
    idm_buffer_free(&job.base_roots, allocator);
    idm_buffer_free(&job.roots, allocator);
    // What would be a bad argument from a caller is damage in a file.
    if (status == IDEM_INVALID) {
        return FAIL(error, IDEM_DAMAGED, "a tree of assets is too deep or too large");
    }
    return status;
}

idem_status idm_trees_delta(struct span base, struct span trees, struct buffer *out,
                            const idem_allocator *allocator, idem_error *error) {
    return convert(true, base, trees, out, allocator, error);
}

idem_status idm_trees_patch(struct span base, struct span delta, struct buffer *out,
                            const idem_allocator *allocator, idem_error *error) {
    return convert(false, base, delta, out, allocator, error);
}
