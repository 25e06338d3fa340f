// Checks, copies, writes and reads the names of games.
#include "replay/game_name.h"

#include "core/error.h"

bool idm_is_game_name(const char *name) {
    size_t length = 0;
    while (name && length < IDEM_GAME_NAME_SIZE - 1 && name[length] >= ' ' && name[length] <= '~') {
        length++;
    }
    return length > 0 && name[length] == '\0';
}

idem_status idm_require_game_name(const char *name, const char *what, idem_error *error) {
    return idm_is_game_name(name)
               ? IDEM_OK
               : FAIL(error, IDEM_INVALID, "%s does not have 1 to 31 printable ASCII characters", what);
}

void idm_copy_name(char to[IDEM_GAME_NAME_SIZE], const char *name) {
    memset(to, 0, IDEM_GAME_NAME_SIZE);
    memcpy(to, name, strlen(name) + 1);
}

unsigned char *idm_put_name(unsigned char *at, const char *name) {
    idm_copy_name((char *)at, name);
    return at + IDEM_GAME_NAME_SIZE;
}

void idm_take_name(struct wire_reader *reader, char name[IDEM_GAME_NAME_SIZE]) {
    const char *stored = (const char *)take_bytes(reader, IDEM_GAME_NAME_SIZE);
    bool is_valid = idm_is_game_name(stored);
    idm_copy_name(name, is_valid ? stored : "");
    reader->has_failed = !stored || !is_valid || memcmp(name, stored, IDEM_GAME_NAME_SIZE) != 0;
}
