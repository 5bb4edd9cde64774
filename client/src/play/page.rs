//! The page's files, and the headers that every answer has.

use http_body_util::Full;
use hyper::body::Bytes;
use hyper::header::{self, HeaderValue};
use hyper::{Response, StatusCode};
use include_dir::{Dir, include_dir};

static PAGE: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/page");
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
    base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'";

pub(crate) type Answer = Response<Full<Bytes>>;

pub(crate) fn answer(status: StatusCode, kind: &'static str, body: impl Into<Bytes>) -> Answer {
    let mut response = Response::new(Full::new(body.into()));
    *response.status_mut() = status;
    for (name, value) in [
        (header::CONTENT_TYPE, kind),
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "same-origin"),
        (header::CACHE_CONTROL, "no-store"),
    ] {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

pub(crate) fn refuse(status: StatusCode, why: &'static str) -> Answer {
    answer(status, "text/plain", why)
}

pub(crate) fn file(path: &str) -> Answer {
    let name = if path == "/" { "index.html" } else { path.trim_start_matches('/') };
    let kind = match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    };
    match PAGE.get_file(name) {
        Some(file) => answer(StatusCode::OK, kind, file.contents()),
        None => refuse(StatusCode::NOT_FOUND, "there is no such file"),
    }
}

/// The front page, marked so that it talks to a gateway.
pub(crate) fn hosted_index() -> Answer {
    let index = PAGE.get_file("index.html").and_then(|file| file.contents_utf8());
    let marked = index.unwrap_or_default().replacen("<html", "<html data-hosted", 1);
    answer(StatusCode::OK, "text/html; charset=utf-8", marked)
}

/// It changes with any of the files.
pub(crate) fn version() -> String {
    fn add(folder: &Dir<'_>, digest: &mut ring::digest::Context) {
        folder.files().for_each(|file| digest.update(file.contents()));
        folder.dirs().for_each(|inner| add(inner, digest));
    }
    let mut digest = ring::digest::Context::new(&ring::digest::SHA256);
    add(&PAGE, &mut digest);
    hex::encode(&digest.finish().as_ref()[..8])
}
