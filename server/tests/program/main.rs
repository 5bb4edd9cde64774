//! The built program, with real files and real sockets on loopback.

mod commands;
mod hostile;
mod running;
mod sdk;
mod store;
mod swarms;
