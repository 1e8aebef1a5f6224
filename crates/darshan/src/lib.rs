//! Reading and writing Darshan logs.
