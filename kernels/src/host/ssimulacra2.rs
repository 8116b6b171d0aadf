//! `ssimulacra2`: pending.
