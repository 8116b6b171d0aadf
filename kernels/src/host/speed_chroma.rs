//! `speed_chroma`: pending.
