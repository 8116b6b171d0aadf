//! `speed_temporal`: pending.
