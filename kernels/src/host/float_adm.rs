//! `float_adm`: pending.
