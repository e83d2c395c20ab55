//! How a pin says what a public type holds and implements.

use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::panic::{RefUnwindSafe, UnwindSafe};

use serde::Serialize;
use serde::de::DeserializeOwned;

pub(crate) fn is_plain<T: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + 'static>() {}
pub(crate) fn is_data<T: Clone + Debug + PartialEq + Serialize + DeserializeOwned>() {}
pub(crate) fn is_name<T: Copy + Ord + Hash + Display>() {}

/// Each struct, with the type of each of its fields.
macro_rules! structs {
    ($($name:ty { $($field:ident: $type:ty),+ $(,)? })+) => {$(
        is_plain::<$name>();
        is_data::<$name>();
        $(let _: fn($name) -> $type = |it| it.$field;)+
    )+};
}

/// Each enum, with its variants in order and their names in JSON.
macro_rules! names {
    ($($name:ident { $($variant:ident = $text:literal),+ $(,)? })+) => {$(
        is_plain::<$name>();
        is_data::<$name>();
        is_name::<$name>();
        const _: (&[$name], &[&str], &str) = ($name::ALL, $name::NAMES, $name::ALL[0].as_str());
        assert!([$($name::$variant),+].is_sorted());
        for (variant, text) in [$(($name::$variant, $text)),+] {
            assert_eq!((variant.as_str(), $name::from_name(text)), (text, Some(variant)));
            assert_eq!(serde_json::json!(variant), text);
            assert_eq!(variant.to_string(), text);
            assert!($name::ALL.contains(&variant) && $name::NAMES.contains(&text));
        }
    )+};
}

pub(crate) use {names, structs};
