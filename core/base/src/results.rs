/// Declares the structs of a public result: camel case in JSON, documented, open to more fields,
/// and with a TypeScript type under the calling crate's `typescript` feature.
#[macro_export]
macro_rules! results {
    ($($item:item)+) => {
        $(
            #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
            #[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
            #[serde(rename_all = "camelCase")]
            #[non_exhaustive]
            #[deny(missing_docs)]
            $item
        )+
    };
}
