//! `float_vif`: pending.
