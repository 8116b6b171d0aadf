//! `vif`: pending.
