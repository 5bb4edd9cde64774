use std::net::UdpSocket;
use std::ptr::null;

use serde_json::{Value, json};

use super::*;

fn take(text: *mut c_char) -> Value {
    // SAFETY: the library has just returned it.
    unsafe {
        let value = serde_json::from_slice(CStr::from_ptr(text).to_bytes()).unwrap();
        wego_free(text);
        value
    }
}

#[test]
fn the_header_is_current() {
    let (folder, mut made) = (std::path::Path::new(env!("CARGO_MANIFEST_DIR")), Vec::new());
    let config = cbindgen::Config::from_file(folder.join("cbindgen.toml")).unwrap();
    cbindgen::Builder::new()
        .with_config(config)
        .with_src(folder.join("src/lib.rs"))
        .generate()
        .unwrap()
        .write(&mut made);
    if std::env::var_os("UPDATE_HEADER").is_some() {
        std::fs::write(folder.join("include/wego.h"), &made).unwrap();
    }
    let kept = std::fs::read_to_string(folder.join("include/wego.h")).unwrap();
    assert!(
        kept.lines().eq(String::from_utf8(made).unwrap().lines()),
        "run this test with UPDATE_HEADER=1"
    );
}

#[test]
fn nulls_bad_text_and_panics_become_replies() {
    let silent = UdpSocket::bind("127.0.0.1:0").unwrap();
    let options = json!({ "server": silent.local_addr().unwrap(), "name": "Ann", "profile": "" });
    let (options, mut error) = (CString::new(options.to_string()).unwrap(), null_mut());
    // SAFETY: every pointer is null or valid.
    unsafe {
        for (bad, cause) in [
            (null(), "null"),
            (c"\xff".as_ptr(), "UTF-8"),
            (c"{\"nme\":1}".as_ptr(), "unknown field `nme`"),
        ] {
            assert!(wego_open(bad, &mut error).is_null() && wego_open(bad, null_mut()).is_null());
            assert!(take(error)["text"].as_str().unwrap().contains(cause));
        }
        let game = wego_open(options.as_ptr(), &mut error);
        let code = |game, command| take(wego_command(game, command))["error"].clone();
        let state = c"{\"command\":\"state\",\"v\":1}".as_ptr();
        assert!(error.is_null() && code(game, state).is_null() && wego_poll(null()).is_null());
        assert_eq!(
            [code(null(), state), code(game, null()), code(game, c"[".as_ptr())],
            ["malformed"; 3]
        );
        assert_eq!(code(game, c"{\"command\":\"state\",\"v\":2}".as_ptr()), "wrong_version");
        assert_eq!(
            code(game, c"{\"command\":\"undo\",\"soldiers\":[\"1\"]}".as_ptr()),
            "not_seated"
        );
        assert!(with_game::<()>(game.as_ref(), |_| panic!("on purpose")).is_err());
        assert!(code(game, state) == "panic" && wego_poll(game).is_null());
        wego_close(game);
        wego_close(null_mut());
        wego_free(null_mut());
    }
}
