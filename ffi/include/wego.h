/* The wego SDK for C. docs/json.md has the commands and events. Made by cbindgen: do not edit. */

#ifndef WEGO_H
#define WEGO_H

#include <stdint.h>

/**
 * One player's connection, or a replay. Any thread may use it, also several at once.
 */
typedef struct WegoGame WegoGame;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

/**
 * The version of the JSON that this library speaks.
 */
uint32_t wego_json_version(void);

/**
 * Starts to connect, and returns a game that you must give to `wego_close`.
 *
 * On failure it returns null. If `error` is not null, `*error` is then a reply that says why, which
 * you must give to `wego_free`; on success it is null.
 *
 * # Safety
 * `options` is a zero-terminated string, which stays yours. `error` is null or can be written.
 */
struct WegoGame *wego_open(const char *options, char **error);

/**
 * Opens a replay's file with no server, and returns and fails as `wego_open` does. It waits to play
 * the battle through once. The result takes a replay's questions, and has no events.
 *
 * # Safety
 * `path` is a zero-terminated string, which stays yours. `error` is null or can be written.
 */
struct WegoGame *wego_open_replay(const char *path, char **error);

/**
 * Carries out a command without waiting for the network. It always returns a reply, which you must
 * give to `wego_free`.
 *
 * # Safety
 * `game` is open. `command` is a zero-terminated string, which stays yours.
 */
char *wego_command(const struct WegoGame *game, const char *command);

/**
 * Returns the next event, which you must give to `wego_free`, or null if there is none. It never
 * waits. After a fault in the library there are no more, and every command says so.
 *
 * # Safety
 * `game` is open.
 */
char *wego_poll(const struct WegoGame *game);

/**
 * Frees a string that this library returned. Null is ignored.
 *
 * # Safety
 * `text` came from this library, is unchanged, and is not used again.
 */
void wego_free(char *text);

/**
 * Says goodbye, which takes up to a second, and frees the game. Null is ignored.
 *
 * # Safety
 * `game` came from `wego_open` or `wego_open_replay`, and no thread uses it now or again.
 */
void wego_close(struct WegoGame *game);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* WEGO_H */
