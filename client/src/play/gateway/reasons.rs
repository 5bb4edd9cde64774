//! Why a visitor is turned away, and why a player's connection ends.

use hyper::StatusCode;

/// Each has its label in the metrics, its code, and its words.
macro_rules! reasons {
    ($name:ident with $type:ty { $($variant:ident => $label:literal, $code:expr, $text:literal;)* }) => {
        #[derive(Clone, Copy, PartialEq)]
        pub(super) enum $name { $($variant),* }

        impl $name {
            pub(super) const ALL: &[Self] = &[$(Self::$variant),*];

            pub(super) fn label(self) -> &'static str {
                match self { $(Self::$variant => $label),* }
            }

            pub(super) fn told(self) -> ($type, &'static str) {
                match self { $(Self::$variant => ($code, $text)),* }
            }
        }
    };
}

reasons!(Refusal with StatusCode {
    Full => "full", StatusCode::SERVICE_UNAVAILABLE, "the gateway is full";
    Draining => "draining", StatusCode::SERVICE_UNAVAILABLE, "the gateway is restarting";
    AddressFull => "address_full", StatusCode::TOO_MANY_REQUESTS, "too many connect from your address";
    TooFast => "too_fast", StatusCode::TOO_MANY_REQUESTS, "your address asks too often";
    Origin => "origin", StatusCode::FORBIDDEN, "pages of that site may not connect";
    BadForward => "bad_forward", StatusCode::BAD_REQUEST, "X-Forwarded-For does not end with an address";
});

reasons!(Closing with u16 {
    Left => "left", 1000, "";
    Draining => "draining", 1012, "the gateway is restarting";
    Silent => "silent", 1001, "nothing came for too long";
    NotOpened => "not_opened", 1008, "the first message must be an open that succeeds";
    Flood => "flood", 1008, "you send too much";
    TooLarge => "too_large", 1009, "a message is at most 1 MB";
    NotText => "not_text", 1003, "a message is JSON text";
    Backlog => "backlog", 1008, "you do not read fast enough";
    Panic => "panic", 1011, "the gateway has a fault";
});
