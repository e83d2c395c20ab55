//! How far two sequences agree.

pub fn common_prefix<T: PartialEq>(first: &[T], second: &[T]) -> usize {
    // Slices compare far faster than their items do.
    const STRIDE: usize = 64;
    let strides = first.chunks_exact(STRIDE).zip(second.chunks_exact(STRIDE));
    let done = STRIDE * strides.take_while(|(ours, theirs)| ours == theirs).count();
    let rest = first[done..].iter().zip(&second[done..]);
    done + rest.take_while(|(ours, theirs)| ours == theirs).count()
}
