//! The arithmetic that noises and operators are written in, so that one text serves one value or sixteen.
//!
//! Every operation here is exact or correctly rounded, which is why both forms give the same bits.

use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Neg, Not, Shl, Shr, Sub};

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16, mask32x16, u32x16};

/// A way to compute on some number of values at once.
pub trait Lanes: Copy {
    type Float: Copy
        + Add<Output = Self::Float>
        + Sub<Output = Self::Float>
        + Mul<Output = Self::Float>
        + Div<Output = Self::Float>
        + Neg<Output = Self::Float>
        + Add<f32, Output = Self::Float>
        + Sub<f32, Output = Self::Float>
        + Mul<f32, Output = Self::Float>;
    /// 32 bits, with arithmetic that wraps.
    type Word: Copy
        + Add<Output = Self::Word>
        + BitXor<Output = Self::Word>
        + Add<u32, Output = Self::Word>
        + Mul<u32, Output = Self::Word>
        + BitAnd<u32, Output = Self::Word>
        + Shl<u32, Output = Self::Word>
        + Shr<u32, Output = Self::Word>;
    type Mask: Copy + BitAnd<Output = Self::Mask> + BitOr<Output = Self::Mask> + Not<Output = Self::Mask>;

    fn float(self, value: f32) -> Self::Float;
    fn word(self, value: u32) -> Self::Word;
    fn less(self, a: Self::Float, b: Self::Float) -> Self::Mask;
    fn at_most(self, a: Self::Float, b: Self::Float) -> Self::Mask;
    fn equal(self, a: Self::Float, b: Self::Float) -> Self::Mask;
    fn select(self, mask: Self::Mask, yes: Self::Float, no: Self::Float) -> Self::Float;
    /// `value` where the mask is set, and 0 elsewhere.
    fn word_if(self, mask: Self::Mask, value: u32) -> Self::Word;
    fn abs(self, a: Self::Float) -> Self::Float;
    fn floor(self, a: Self::Float) -> Self::Float;
    fn sqrt(self, a: Self::Float) -> Self::Float;
    /// The greater of `a` and 0. `a` must not be NaN, and the sign of a zero result must not matter.
    fn positive_part(self, a: Self::Float) -> Self::Float;
    /// `a`, held between −1 and 1. It must not be NaN.
    fn within_one(self, a: Self::Float) -> Self::Float;
    /// A whole number that fits `i32`, in two's complement.
    fn to_word(self, whole: Self::Float) -> Self::Word;
    /// The float nearest to a word read as `i32`.
    fn to_float(self, word: Self::Word) -> Self::Float;
    /// `a` with the bits of `bits` flipped.
    fn flip(self, a: Self::Float, bits: Self::Word) -> Self::Float;
    fn with_bits(self, bits: Self::Word) -> Self::Float;

    /// `a` if it is less than `b`, else `b`. That settles NaN and signed zeros, on which hardware disagrees.
    #[inline(always)]
    fn min(self, a: Self::Float, b: Self::Float) -> Self::Float {
        self.select(self.less(a, b), a, b)
    }

    /// `a` if it is greater than `b`, else `b`.
    #[inline(always)]
    fn max(self, a: Self::Float, b: Self::Float) -> Self::Float {
        self.select(self.less(b, a), a, b)
    }

    /// `value` where the mask is set, and +0 elsewhere.
    #[inline(always)]
    fn float_if(self, mask: Self::Mask, value: f32) -> Self::Float {
        self.with_bits(self.word_if(mask, value.to_bits()))
    }

    #[inline(always)]
    fn lerp(self, a: Self::Float, b: Self::Float, t: Self::Float) -> Self::Float {
        a + (b - a) * t
    }
}

/// One value at a time.
#[derive(Clone, Copy)]
pub struct Scalar;

/// [`Scalar`]'s word.
#[derive(Clone, Copy)]
pub struct Word(pub u32);

/// Sixteen values at a time, in as many registers as instruction set `S` needs.
#[derive(Clone, Copy)]
pub struct Vector<S>(pub S);

macro_rules! word_operators {
    ($($trait:ident::$method:ident($a:ident, $b:ident: $operand:ty) = $result:expr;)*) => {$(
        impl $trait<$operand> for Word {
            type Output = Self;

            #[inline(always)]
            fn $method(self, $b: $operand) -> Self {
                let $a = self.0;
                Self($result)
            }
        }
    )*};
}

word_operators! {
    Add::add(a, b: Word) = a.wrapping_add(b.0);
    BitXor::bitxor(a, b: Word) = a ^ b.0;
    Add::add(a, b: u32) = a.wrapping_add(b);
    Mul::mul(a, b: u32) = a.wrapping_mul(b);
    BitAnd::bitand(a, b: u32) = a & b;
    Shl::shl(a, b: u32) = a << b;
    Shr::shr(a, b: u32) = a >> b;
}

/// Gives each operation its scalar and its vector form, side by side.
macro_rules! operations {
    ($simd:ident; $(fn $name:ident($($argument:ident: $type:ty),*) -> $output:ty { $scalar:expr, $vector:expr })*) => {
        impl Lanes for Scalar {
            type Float = f32;
            type Word = Word;
            type Mask = bool;

            $(#[inline(always)] fn $name(self, $($argument: $type),*) -> $output { $scalar })*
        }

        impl<S: Simd> Lanes for Vector<S> {
            type Float = f32x16<S>;
            type Word = u32x16<S>;
            type Mask = mask32x16<S>;

            $(#[inline(always)] fn $name(self, $($argument: $type),*) -> $output { let $simd = self.0; $vector })*
        }
    };
}

operations! {
    simd;
    fn float(value: f32) -> Self::Float { value, simd.splat_f32x16(value) }
    fn word(value: u32) -> Self::Word { Word(value), simd.splat_u32x16(value) }
    fn less(a: Self::Float, b: Self::Float) -> Self::Mask { a < b, simd.simd_lt_f32x16(a, b) }
    fn at_most(a: Self::Float, b: Self::Float) -> Self::Mask { a <= b, simd.simd_le_f32x16(a, b) }
    fn equal(a: Self::Float, b: Self::Float) -> Self::Mask { a == b, simd.simd_eq_f32x16(a, b) }
    fn select(mask: Self::Mask, yes: Self::Float, no: Self::Float) -> Self::Float {
        if mask { yes } else { no },
        simd.select_f32x16(mask, yes, no)
    }
    fn word_if(mask: Self::Mask, value: u32) -> Self::Word {
        Word(if mask { value } else { 0 }),
        mask.to_vector().cast_unsigned() & simd.splat_u32x16(value)
    }
    fn abs(a: Self::Float) -> Self::Float { a.abs(), simd.abs_f32x16(a) }
    fn floor(a: Self::Float) -> Self::Float { a.floor(), simd.floor_f32x16(a) }
    fn sqrt(a: Self::Float) -> Self::Float { a.sqrt(), simd.sqrt_f32x16(a) }
    fn positive_part(a: Self::Float) -> Self::Float { a.max(0.0), a.max(simd.splat_f32x16(0.0)) }
    fn within_one(a: Self::Float) -> Self::Float {
        a.clamp(-1.0, 1.0),
        a.max(simd.splat_f32x16(-1.0)).min(simd.splat_f32x16(1.0))
    }
    fn to_word(whole: Self::Float) -> Self::Word {
        Word(whole as i32 as u32),
        simd.cvt_i32_f32x16(whole).cast_unsigned()
    }
    fn to_float(word: Self::Word) -> Self::Float {
        word.0 as i32 as f32,
        { let signed: i32x16<S> = word.cast_signed(); simd.cvt_f32_i32x16(signed) }
    }
    fn flip(a: Self::Float, bits: Self::Word) -> Self::Float {
        f32::from_bits(a.to_bits() ^ bits.0),
        f32x16::from_bits(simd.xor_u32x16(a.to_bits(), bits))
    }
    fn with_bits(bits: Self::Word) -> Self::Float { f32::from_bits(bits.0), { let _ = simd; f32x16::from_bits(bits) } }
}
