/// Declares an enum whose variants have public names, used alike in JSON and in text.
#[macro_export]
macro_rules! named_enum {
    (
        $(#[$meta:meta])*
        $name:ident { $($(#[$doc:meta])* $variant:ident = $text:literal,)+ }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize)]
        #[derive($crate::strum::Display, $crate::strum::EnumString)]
        #[strum(crate = "cpol_base::strum")]
        pub enum $name {
            $(
                #[doc = concat!("`", $text, "`.")]
                $(#[$doc])*
                #[serde(rename = $text)]
                #[strum(serialize = $text)]
                $variant,
            )+
        }

        // Inherent, so that `cpol-core`'s users need none of strum's traits.
        impl $name {
            /// Every variant.
            pub const ALL: &'static [Self] = &[$(Self::$variant),+];
            /// The name of every variant.
            pub const NAMES: &'static [&'static str] = &[$($text),+];

            /// The name that JSON output uses.
            pub const fn as_str(self) -> &'static str {
                Self::NAMES[self as usize]
            }

            /// The variant with this name.
            pub fn from_name(name: &str) -> Option<Self> {
                name.parse().ok()
            }
        }
    };
}
