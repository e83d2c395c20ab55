//! The small numbers that stand for names.

/// Declares an id that counts from 0, in the order in which the index first hears each name.
macro_rules! id {
    ($name:ident) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub(super) u32);

        impl $name {
            /// Its place in a table that has a row for each.
            #[inline]
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}

id!(ReplicaId);
id!(PartitionId);
