//! `cambi`: pending.
