//! `adm`: pending.
