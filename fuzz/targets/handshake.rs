#![no_main]

use std::sync::LazyLock;

use wego_protocol::net::{Limits, fuzzing};

static LIMITS: LazyLock<Limits> = LazyLock::new(wego_fuzz::limits);

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| fuzzing::handshake(&LIMITS, bytes));
