//! The SDK's JSON interface for C. `include/wego.h` is made from this file.
//!
//! No panic crosses it, and a null pointer is refused rather than followed.

#![warn(missing_docs)]

use std::ffi::{CStr, CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::null_mut;
use std::sync::Mutex;

use wego_client::json::{self, Failure, Game, Viewer};

/// One player's connection, or a replay. Any thread may use it, also several at once.
pub struct WegoGame(Mutex<Opened>);

enum Opened {
    Game(Box<Game>),
    Replay(Box<Viewer>),
}

impl Opened {
    fn command(&mut self, text: &str) -> String {
        match self {
            Self::Game(game) => game.command(text),
            Self::Replay(viewer) => viewer.command(text),
        }
    }

    fn poll(&mut self) -> Option<String> {
        if let Self::Game(game) = self { game.poll() } else { None }
    }
}

fn catching_panics<T>(work: impl FnOnce() -> Result<T, Failure>) -> Result<T, Failure> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(panicked()))
}

fn panicked() -> Failure {
    Failure::new("panic", "the library has a fault; close this game and open another")
}

/// JSON escapes any zero byte, so none cuts the string short.
fn into_c_string(json: String) -> *mut c_char {
    CString::new(json).map_or(null_mut(), CString::into_raw)
}

/// # Safety
/// `text` is null, or ends with a zero and outlives the result.
unsafe fn borrow<'a>(text: *const c_char) -> Result<&'a str, Failure> {
    // SAFETY: it is not null, and the caller vouches for the rest.
    let bytes = (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) });
    bytes
        .and_then(|bytes| bytes.to_str().ok())
        .ok_or_else(|| Failure::new("malformed", "the text is null or not UTF-8"))
}

fn with_game<T>(
    game: Option<&WegoGame>,
    work: impl FnOnce(&mut Opened) -> Result<T, Failure>,
) -> Result<T, Failure> {
    let game = game.ok_or_else(|| Failure::new("malformed", "the game is null"))?;
    catching_panics(|| work(&mut *game.0.lock().map_err(|_| panicked())?))
}

/// The version of the JSON that this library speaks.
#[unsafe(no_mangle)]
pub extern "C" fn wego_json_version() -> u32 {
    json::VERSION
}

/// Starts to connect, and returns a game that you must give to `wego_close`.
///
/// On failure it returns null. If `error` is not null, `*error` is then a reply that says why, which
/// you must give to `wego_free`; on success it is null.
///
/// # Safety
/// `options` is a zero-terminated string, which stays yours. `error` is null or can be written.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wego_open(
    options: *const c_char,
    error: *mut *mut c_char,
) -> *mut WegoGame {
    // SAFETY: the caller vouches for both.
    unsafe { hand_over(|| Ok(Opened::Game(Game::open(borrow(options)?)?.into())), error) }
}

/// Opens a replay's file with no server, and returns and fails as `wego_open` does. It waits to play
/// the battle through once. The result takes a replay's questions, and has no events.
///
/// # Safety
/// `path` is a zero-terminated string, which stays yours. `error` is null or can be written.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wego_open_replay(
    path: *const c_char,
    error: *mut *mut c_char,
) -> *mut WegoGame {
    // SAFETY: the caller vouches for both.
    unsafe { hand_over(|| Ok(Opened::Replay(Viewer::open(borrow(path)?.as_ref())?.into())), error) }
}

/// # Safety
/// `error` is null or can be written.
unsafe fn hand_over(
    open: impl FnOnce() -> Result<Opened, Failure>,
    error: *mut *mut c_char,
) -> *mut WegoGame {
    let opened = catching_panics(open);
    if !error.is_null() {
        // SAFETY: it is not null, and the caller vouches for the rest.
        unsafe {
            error
                .write(opened.as_ref().err().map_or(null_mut(), |why| into_c_string(why.to_json())))
        };
    }
    opened.map_or(null_mut(), |game| Box::into_raw(Box::new(WegoGame(Mutex::new(game)))))
}

/// Carries out a command without waiting for the network. It always returns a reply, which you must
/// give to `wego_free`.
///
/// # Safety
/// `game` is open. `command` is a zero-terminated string, which stays yours.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wego_command(
    game: *const WegoGame,
    command: *const c_char,
) -> *mut c_char {
    // SAFETY: the caller vouches for both.
    let (game, command) = unsafe { (game.as_ref(), borrow(command)) };
    into_c_string(
        with_game(game, |game| Ok(game.command(command?))).unwrap_or_else(|why| why.to_json()),
    )
}

/// Returns the next event, which you must give to `wego_free`, or null if there is none. It never
/// waits. After a fault in the library there are no more, and every command says so.
///
/// # Safety
/// `game` is open.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wego_poll(game: *const WegoGame) -> *mut c_char {
    // SAFETY: the caller vouches for it.
    let game = unsafe { game.as_ref() };
    with_game(game, |game| Ok(game.poll())).ok().flatten().map_or(null_mut(), into_c_string)
}

/// Frees a string that this library returned. Null is ignored.
///
/// # Safety
/// `text` came from this library, is unchanged, and is not used again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wego_free(text: *mut c_char) {
    if !text.is_null() {
        // SAFETY: it came from `into_c_string`.
        drop(unsafe { CString::from_raw(text) });
    }
}

/// Says goodbye, which takes up to a second, and frees the game. Null is ignored.
///
/// # Safety
/// `game` came from `wego_open` or `wego_open_replay`, and no thread uses it now or again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wego_close(game: *mut WegoGame) {
    if !game.is_null() {
        // SAFETY: it came from `wego_open` or `wego_open_replay`.
        let game = unsafe { Box::from_raw(game) };
        catch_unwind(AssertUnwindSafe(|| drop(game))).ok();
    }
}

#[cfg(test)]
mod tests;
