//! `ciede`: pending.
