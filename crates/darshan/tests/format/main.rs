//! Logs put together byte by byte: every version, byte order and compression, and what a reader must survive.

mod build;
mod damage;
mod variants;
